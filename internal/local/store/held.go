package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// mostInWAL is how many bytes a [Held] store leaves there. Each process that opens
// the database reads them all.
const mostInWAL = 512 << 10

// A Held store stays open for the few transactions of a hook, since opening it costs more
// than any of them. It is not safe for concurrent use.
type Held struct {
	dir string
	c   *connection // nil if each transaction must open its own
}

// Hold opens the store in dir, if it can. It takes no lock and creates nothing.
func Hold(ctx context.Context, dir string) *Held {
	h := &Held{dir: dir}
	if !Exists(dir) {
		return h
	}
	// SQLite opens a file for reading only, if it may not write it.
	c, err := connect(ctx, dir, fileURI(ctx, dir, "mode=rw&"+smallCache+"&"+writing+"&"+unhurried))
	if err != nil {
		return h // the first transaction meets the fault again, and explains it
	}
	if c.conn.Raw(persistWAL) != nil || c.transact(ctx, false, func(*Tx) error { return nil }) != nil {
		c.close()
		return h
	}
	h.c = c
	return h
}

// Read is as the function [Read].
func (h *Held) Read(ctx context.Context, fn func(*Tx) error) error {
	if h.c == nil {
		return Read(ctx, h.dir, fn)
	}
	return explain(h.dir, "read", h.transact(ctx, false, fn))
}

// transact takes the connection away meanwhile, so that fn may begin a transaction of its own.
func (h *Held) transact(ctx context.Context, write bool, fn func(*Tx) error) error {
	c := h.c
	h.c = nil
	defer func() { h.c = c }()
	defer c.witnessing.Wait()
	return c.transact(ctx, write, fn)
}

// Jot is [Write] for what can be read again from a transcript, and does not wait for the
// disk. A power cut may undo the latest such transactions, each as a whole. Any later
// [Write] makes them durable.
func (h *Held) Jot(ctx context.Context, fn func(*Tx) error) error {
	if h.c == nil {
		return Write(ctx, h.dir, fn)
	}
	unlock, err := lock(ctx, h.dir)
	if err != nil {
		return explain(h.dir, "write to", err)
	}
	defer unlock()
	if _, err = h.c.conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", busyTimeout(ctx))); err == nil {
		err = h.transact(ctx, true, fn)
	}
	return explain(h.dir, "write to", err)
}

// Release closes the store. The last connection to close would move the WAL into the database
// and wait for the disk twice, unless it may only read; so while the WAL is small, one such goes last.
func (h *Held) Release(ctx context.Context) {
	if h.c == nil {
		return
	}
	if wal, err := os.Stat(filepath.Join(h.dir, databaseFile+"-wal")); err == nil && wal.Size() > 0 && wal.Size() < mostInWAL {
		if last, err := connect(ctx, h.dir, fileURI(ctx, h.dir, "mode=ro")); err == nil {
			defer last.close()
			_, _ = last.conn.ExecContext(ctx, `PRAGMA user_version`) // a connection counts once it has read
		}
	}
	h.c.close()
	h.c = nil
}
