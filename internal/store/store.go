// Package store keeps a ledger and its trail in one SQLite database.
//
// Every use is one transaction, through [Read] or [Write], and holds nothing
// afterwards, so any number of processes can share a store. The events, bodies
// and log heads are the record; all else about the ledger is an index that is
// written only with what [ledger.Fold] returns.
package store

import (
	"context"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"

	"github.com/baton/baton/internal/ledger"
)

const (
	databaseFile = "ledger.db"
	lockFile     = "lock"
	memory       = ":memory:"

	// schemaVersion is SQLite's user_version; 0 is a database not yet set up.
	schemaVersion = 1
	// patience is how long a process waits for the others.
	patience = time.Minute
)

var (
	//go:embed schema.sql
	schema string
	//go:embed indexes.sql
	indexes string
)

// Exists reports whether anything was ever written to a store in dir.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, databaseFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Read calls fn with a consistent view of the store in dir. It needs no write
// access and creates nothing: a store that does not exist reads as empty.
func Read(ctx context.Context, dir string, fn func(*Tx) error) error {
	if Exists(dir) {
		err := transact(ctx, dir, fileURI(ctx, dir, "mode=ro"), "", false, fn)
		if !errors.Is(err, errNotSetUp) {
			return explain(dir, "read", err)
		}
	}
	return Rehearse(ctx, dir, fn)
}

// Rehearse calls fn on an empty store in memory, and keeps nothing. It shows
// whether a first write would fail, before any file is made for it.
func Rehearse(ctx context.Context, dir string, fn func(*Tx) error) error {
	return transact(ctx, dir, memory, "", true, fn)
}

// Preview calls fn on a copy of the store in memory, and keeps nothing. It shows
// a process that may not write what its writes will come to. Its cost goes with
// the size of the store.
func Preview(ctx context.Context, dir string, fn func(*Tx) error) error {
	if !Exists(dir) {
		return Rehearse(ctx, dir, fn)
	}
	return explain(dir, "read", transact(ctx, dir, memory, fileURI(ctx, dir, "mode=ro"), true, fn))
}

// Write calls fn in a transaction on the store in dir, which it creates if
// need be. If it returns nil, all that fn did is durable; otherwise none is.
func Write(ctx context.Context, dir string, fn func(*Tx) error) error {
	return write(ctx, dir, "_pragma=synchronous(full)&_pragma=fullfsync(on)", fn)
}

// write takes the pragmas that say how far a commit waits for the disk.
func write(ctx context.Context, dir, durability string, fn func(*Tx) error) error {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return explain(dir, "write to", err)
	}
	defer unlock()
	uri := fileURI(ctx, dir, "_pragma=journal_mode(wal)&"+durability+
		"&_pragma=secure_delete(on)&_pragma=journal_size_limit(0)&_pragma=cache_size(-16384)&_txlock=immediate")
	return explain(dir, "write to", transact(ctx, dir, uri, "", true, fn))
}

// lock makes writers take turns, which SQLite's own retries do unfairly. It is
// a kernel lock, so a crash cannot leave it held.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	turn := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := turn.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	unlock = func() { _ = turn.Close() }
	if !Exists(dir) {
		// SQLite gives the WAL the mode of the database, so set that first.
		if err := os.WriteFile(filepath.Join(dir, databaseFile), nil, 0o600); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

func fileURI(ctx context.Context, dir, query string) string {
	wait := patience
	if deadline, ok := ctx.Deadline(); ok { // SQLite does not watch the context while it waits
		wait = max(0, min(wait, time.Until(deadline)))
	}
	path := filepath.ToSlash(filepath.Join(dir, databaseFile))
	if !strings.HasPrefix(path, "/") {
		path = "/" + path // a drive letter
	}
	query = fmt.Sprintf("_pragma=busy_timeout(%d)&_pragma=temp_store(memory)&%s", wait.Milliseconds(), query)
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String()
}

var errNotSetUp = errors.New("the database is not set up")

// transact runs fn on the database at uri, which starts as a copy of the one at
// source if that is given.
func transact(ctx context.Context, dir, uri, source string, write bool, fn func(*Tx) error) error {
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	// Closing only moves committed pages out of the WAL. If that fails they stay there.
	defer func() { _ = db.Close() }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	durable := write && uri != memory
	if durable {
		err = conn.Raw(persistWAL)
	} else if source != "" {
		err = conn.Raw(func(conn any) error { return copyFrom(conn, source) })
	}
	if err != nil {
		return err
	}

	sqlTx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = sqlTx.Rollback() }()
	tx := &Tx{ctx: ctx, sql: sqlTx, dir: dir, prepared: map[string]*sql.Stmt{}, seen: map[int64]*ledger.Record{}}
	if err := tx.migrate(write); err != nil {
		return err
	}
	if err := fn(tx); err != nil || !durable {
		return err
	}
	if err := sqlTx.Commit(); err != nil {
		return err
	}
	tx.saveWitness()
	if tx.erased {
		return truncateWAL(ctx, conn)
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
	_, err = tx.sql.ExecContext(tx.ctx, fmt.Sprintf("%s%sPRAGMA user_version = %d", schema, indexes, schemaVersion))
	return err
}
