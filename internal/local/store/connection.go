package store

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

	"github.com/baton/baton/internal/core/ledger"
)

// A connection is an open database, with the statements that were prepared on it.
type connection struct {
	db       *sql.DB
	conn     *sql.Conn
	dir      string
	inMemory bool
	prepared map[string]*sql.Stmt
	// witnessing is the saving of the witness, which goes on while closing waits for the disk.
	witnessing sync.WaitGroup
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
	return &connection{db: db, conn: conn, dir: dir, inMemory: uri == memory, prepared: map[string]*sql.Stmt{}}, nil
}

// close only moves committed pages out of the WAL. If that fails they stay there.
func (c *connection) close() {
	for _, stmt := range c.prepared {
		_ = stmt.Close()
	}
	_, _ = c.conn.Close(), c.db.Close()
	c.witnessing.Wait()
}

func fileURI(ctx context.Context, dir, query string) string {
	path := filepath.ToSlash(filepath.Join(dir, databaseFile))
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a drive letter
	}
	query = fmt.Sprintf("_pragma=busy_timeout(%d)&_pragma=temp_store(memory)&%s", busyTimeout(ctx), query)
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String()
}

// busyTimeout is in milliseconds. SQLite does not watch the context while it waits.
func busyTimeout(ctx context.Context) int64 {
	if deadline, ok := ctx.Deadline(); ok {
		return max(0, min(patience, time.Until(deadline))).Milliseconds()
	}
	return patience.Milliseconds()
}

var errNotSetUp = errors.New("the database is not set up")

// transact runs fn on the database at uri, which starts as a copy of the one at
// source if that is given.
func transact(ctx context.Context, dir, uri, source string, write bool, fn func(*Tx) error) error {
	c, err := connect(ctx, dir, uri)
	if err != nil {
		return err
	}
	defer c.close()
	if write && !c.inMemory {
		err = c.conn.Raw(persistWAL)
	} else if source != "" {
		err = c.conn.Raw(func(conn any) error { return copyFrom(conn, source) })
	}
	if err != nil {
		return err
	}
	return c.transact(ctx, write, fn)
}

func (c *connection) transact(ctx context.Context, write bool, fn func(*Tx) error) error {
	tx := &Tx{connection: c, ctx: ctx, seen: map[int64]*ledger.Record{}}
	begin := `BEGIN`
	if write {
		begin = `BEGIN IMMEDIATE`
	}
	if err := tx.exec(begin); err != nil {
		return err
	}
	defer func() { _, _ = c.conn.ExecContext(context.WithoutCancel(ctx), `ROLLBACK`) }() // after a commit there is nothing to undo
	if err := tx.migrate(write); err != nil {
		return err
	}
	if err := fn(tx); err != nil || !write || c.inMemory {
		return err
	}
	if err := tx.exec(`COMMIT`); err != nil {
		return err
	}
	c.witnessing.Go(tx.saveWitness)
	if tx.erased {
		return truncateWAL(ctx, c.conn)
	}
	if tx.durable && tx.grown {
		// Closing does this too, but not while a hook holds the store. If it fails, the WAL has them safe.
		_ = tx.exec(`PRAGMA wal_checkpoint(PASSIVE)`)
	}
	return nil
}

// persistWAL keeps the WAL's files after the last writer closes. Without them,
// a reader that may not create files could not open the database.
func persistWAL(conn any) error {
	control, ok := conn.(sqlite.FileControl)
	if !ok {
		return errors.New("the SQLite driver has no file control")
	}
	_, err := control.FileControlPersistWAL("main", 1)
	return err
}

func copyFrom(conn any, source string) error {
	restorer, ok := conn.(interface {
		NewRestore(string) (*sqlite.Backup, error)
	})
	if !ok {
		return errors.New("the SQLite driver cannot copy a database")
	}
	copying, err := restorer.NewRestore(source)
	if err != nil {
		return err
	}
	_, err = copying.Step(-1)
	return errors.Join(err, copying.Finish())
}

// truncateWAL drops the old page images, which still hold erased text.
func truncateWAL(ctx context.Context, conn *sql.Conn) error {
	var busy, frames, moved int
	err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	if err != nil || busy != 0 {
		return errors.New("the redaction is recorded, but the text may still be in the database's journal; " +
			"free some disk space or let other baton processes end, then run the command again")
	}
	return nil
}

func (tx *Tx) migrate(write bool) error {
	version, err := one[int](tx, `PRAGMA user_version`)
	switch {
	case err != nil:
		return err
	case version > schemaVersion:
		return fmt.Errorf("the ledger in %s has format %d, and this baton knows up to %d; upgrade baton", tx.dir, version, schemaVersion)
	case version == schemaVersion:
		return nil
	case !write:
		return errNotSetUp
	}
	_, err = tx.conn.ExecContext(tx.ctx, fmt.Sprintf("%s%sPRAGMA user_version = %d", schema, indexes, schemaVersion))
	return err
}
