package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
)

// inMemory is the URI of a new, empty database in memory.
const inMemory = ":memory:"

// The options of a file's URI.
const (
	readOnly  = "mode=ro"
	readWrite = "mode=rw" // SQLite falls back to reading only, if it may not write the file
	walMode   = "_pragma=journal_mode(wal)"
	// secureDelete leaves no deleted text in free pages, or in the unused part of the WAL.
	secureDelete = "_pragma=secure_delete(on)&_pragma=journal_size_limit(0)"
	// syncFull makes each commit durable. syncNormal waits for the disk only as far as keeps the database sound.
	syncFull   = "_pragma=synchronous(full)&_pragma=fullfsync(on)"
	syncNormal = "_pragma=synchronous(normal)&_pragma=fullfsync(on)"
	// A short process reads a page again from the system's cache more quickly than it gets new memory for it.
	smallCache = "_pragma=cache_size(64)"
	largeCache = "_pragma=cache_size(-16384)"
)

// fileURI returns the URI of the database in dir. A connection to it waits for others no longer than ctx lasts.
func fileURI(ctx context.Context, dir string, options ...string) string {
	path := filepath.ToSlash(filepath.Join(dir, databaseFile))
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a drive letter
	}
	query := fmt.Sprintf("_pragma=busy_timeout(%d)&_pragma=temp_store(memory)&", busyTimeout(ctx))
	uri := url.URL{Scheme: "file", Path: path, RawQuery: query + strings.Join(options, "&")}
	return uri.String()
}

func writerURI(ctx context.Context, dir, sync string) string {
	return fileURI(ctx, dir, walMode, largeCache, secureDelete, sync)
}

// busyTimeout is in milliseconds. SQLite does not look at the context while it waits.
func busyTimeout(ctx context.Context) int64 {
	if deadline, ok := ctx.Deadline(); ok {
		return max(0, min(longestWait, time.Until(deadline))).Milliseconds()
	}
	return longestWait.Milliseconds()
}

// A connection is an open database, with the statements that were prepared on it.
type connection struct {
	db       *sql.DB
	conn     *sql.Conn
	dir      string
	prepared map[string]*sql.Stmt
	// savingWitness runs in the background, while closing waits for the disk.
	savingWitness sync.WaitGroup
}

func connect(ctx context.Context, dir, uri string) (*connection, error) {
	if lost(dir) {
		return nil, ErrLost
	}
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &connection{db: db, conn: conn, dir: dir, prepared: map[string]*sql.Stmt{}}, nil
}

// close ignores errors. All that closing does is move committed pages out of the WAL, and they are safe there.
func (c *connection) close() {
	for _, stmt := range c.prepared {
		_ = stmt.Close()
	}
	_ = c.conn.Close()
	_ = c.db.Close()
	c.savingWitness.Wait()
}

// read calls fn in a transaction that only reads. It fails with [errNotSetUp] or [errOutdated],
// and does not call fn, if the schema would have to change first.
func (c *connection) read(ctx context.Context, fn func(*Tx) error) error {
	tx := &Tx{connection: c, ctx: ctx}
	if err := tx.Exec(`BEGIN`); err != nil {
		return err
	}
	defer tx.rollback()
	if err := tx.requireReadableSchema(); err != nil {
		return err
	}
	return fn(tx)
}

// change brings the schema up to date and calls fn, in one transaction. What fn has not committed is undone.
func (c *connection) change(ctx context.Context, fn func(*Tx) error) error {
	tx := &Tx{connection: c, ctx: ctx}
	if err := tx.Exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	defer tx.rollback()
	if err := tx.migrate(); err != nil {
		return err
	}
	return fn(tx)
}

// write is [connection.change], and commits if fn succeeds.
func (c *connection) write(ctx context.Context, fn func(*Tx) error) error {
	return c.change(ctx, func(tx *Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		return tx.commit()
	})
}

// persistWAL keeps the WAL's files after the last writer closes. Without them,
// a reader that may not create files could not open the database.
func (c *connection) persistWAL() error {
	return c.conn.Raw(func(driver any) error {
		control, ok := driver.(sqlite.FileControl)
		if !ok {
			return errors.New("the SQLite driver has no file control")
		}
		_, err := control.FileControlPersistWAL("main", 1)
		return err
	})
}

// copyFrom replaces the database with a copy of the one at a URI.
func (c *connection) copyFrom(uri string) error {
	return c.conn.Raw(func(driver any) error {
		restorer, ok := driver.(interface {
			NewRestore(string) (*sqlite.Backup, error)
		})
		if !ok {
			return errors.New("the SQLite driver cannot copy a database")
		}
		copying, err := restorer.NewRestore(uri)
		if err != nil {
			return err
		}
		const allPages = -1
		_, err = copying.Step(allPages)
		return errors.Join(err, copying.Finish())
	})
}
