package database

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// maxLeftInWAL is how many bytes a [Held] database leaves in the WAL. Each process that opens
// the database reads them all.
const maxLeftInWAL = 512 << 10

// A Held database stays open for several transactions. It is not safe for concurrent use.
type Held struct {
	dir  string
	c    *connection // nil if each transaction must open its own
	file os.FileInfo // that c has open
}

// Hold opens the database in dir, if it can and the schema is readable. Otherwise each transaction
// goes through [Read] or [Write], which migrate the database or explain the fault.
// Hold keeps no lock and creates nothing.
func Hold(ctx context.Context, dir string) *Held {
	h := &Held{dir: dir}
	opened := opening(ctx, dir)
	defer opened()
	file, err := os.Stat(filepath.Join(dir, databaseFile))
	if err != nil {
		return h
	}
	c, err := connect(ctx, dir, fileURI(ctx, dir, readWrite, smallCache, secureDelete, syncNormal))
	if err != nil {
		return h
	}
	if err := c.persistWAL(); err != nil {
		c.close()
		return h
	}
	if err := c.read(ctx, func(*Tx) error { return nil }); err != nil {
		c.close()
		return h
	}
	h.c, h.file = c, file
	return h
}

// isCurrent reports whether the database is open, and is still the one in the folder. A repair
// puts another in its place. Only a caller that has the lock can rely on the answer.
func (h *Held) isCurrent() bool {
	if h.c == nil {
		return false
	}
	file, err := os.Stat(filepath.Join(h.dir, databaseFile))
	return err == nil && os.SameFile(file, h.file)
}

// Read is like the function [Read].
func (h *Held) Read(ctx context.Context, fn func(*Tx) error) error {
	if !h.isCurrent() {
		return Read(ctx, h.dir, fn)
	}
	err := h.borrow(func(c *connection) error { return c.read(ctx, fn) })
	if errors.Is(err, errOutdated) || errors.Is(err, errNotSetUp) { // an older copy was put back meanwhile
		return Read(ctx, h.dir, fn)
	}
	return explainRead(h.dir, err)
}

// WriteUnsynced is like [Write], but need not wait for the disk.
func (h *Held) WriteUnsynced(ctx context.Context, fn func(*Tx) error) error {
	if h.c == nil {
		return Write(ctx, h.dir, fn)
	}
	unlock, err := lock(ctx, h.dir)
	if err != nil {
		return ExplainWrite(h.dir, err)
	}
	defer unlock()
	if !h.isCurrent() {
		return ExplainWrite(h.dir, writeFile(ctx, h.dir, writerURI(ctx, h.dir, syncNormal), fn))
	}
	err = h.borrow(func(c *connection) error {
		setTimeout := fmt.Sprint("PRAGMA busy_timeout = ", busyTimeout(ctx))
		if _, err := c.conn.ExecContext(ctx, setTimeout); err != nil {
			return err
		}
		return c.write(ctx, fn)
	})
	return ExplainWrite(h.dir, err)
}

// borrow takes the connection away while use runs, so that a transaction begun inside it opens its own.
func (h *Held) borrow(use func(*connection) error) error {
	c := h.c
	h.c = nil
	defer func() { h.c = c }()
	defer c.savingWitness.Wait()
	return use(c)
}

// Release closes the database.
//
// The last connection to close moves the WAL into the database and waits for the disk twice, unless
// it may only read. So while the WAL is small, Release opens a read-only connection and closes that last.
func (h *Held) Release(ctx context.Context) {
	if h.c == nil {
		return
	}
	opened := opening(ctx, h.dir)
	defer opened()
	if h.isCurrent() && h.walIsSmall() {
		if last, err := connect(ctx, h.dir, fileURI(ctx, h.dir, readOnly)); err == nil {
			defer last.close()
			_, _ = last.conn.ExecContext(ctx, `PRAGMA user_version`) // a connection counts once it has read
		}
	}
	h.c.close()
	h.c = nil
}

// walIsSmall reports whether the WAL has anything in it, but little enough to leave there.
func (h *Held) walIsSmall() bool {
	wal, err := os.Stat(filepath.Join(h.dir, walFile))
	if err != nil {
		return false
	}
	return wal.Size() > 0 && wal.Size() < maxLeftInWAL
}
