// Package store keeps a ledger and its trail in one SQLite database.
//
// Every use is one transaction, through [Read] or [Write], and holds no lock
// afterwards, so any number of processes can share a store. The events, bodies
// and log heads are the record; all else about the ledger is an index that is
// written only with what [ledger.Fold] returns.
package store

import (
	"context"
	_ "embed" // for the schema
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	databaseFile = "ledger.db"
	lockFile     = "lock"
	memory       = ":memory:"

	// schemaVersion is SQLite's user_version; 0 is a database not yet set up.
	schemaVersion = 1
	// patience is how long a process waits for the others.
	patience = time.Minute

	writing = "_pragma=secure_delete(on)&_pragma=journal_size_limit(0)"
	// unhurried waits for the disk only as far as keeps the database sound.
	unhurried = "_pragma=synchronous(normal)&_pragma=fullfsync(on)"
	// A short process reads a page again from the system's cache more quickly than it gets new memory for it.
	smallCache = "_pragma=cache_size(64)"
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
	return !errors.Is(err, fs.ErrNotExist) || lost(dir)
}

// lost reports whether the database is gone or empty, though the witness says that it was
// written. It must not pass for a new one, in which every effect would be new too. Nor must
// SQLite open it, which would delete its WAL.
func lost(dir string) bool {
	empty := func() bool {
		info, err := os.Stat(filepath.Join(dir, databaseFile))
		return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
	}
	return empty() && len(readWitness(dir)) > 0 && empty() // a first write may have ended meanwhile
}

// Read calls fn with a consistent view of the store in dir. It needs no write
// access and creates nothing: a store that does not exist reads as empty.
func Read(ctx context.Context, dir string, fn func(*Tx) error) error {
	if Exists(dir) {
		err := transact(ctx, dir, fileURI(ctx, dir, "mode=ro&"+smallCache), "", false, fn)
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
	return write(ctx, dir, "_pragma=synchronous(full)&_pragma=fullfsync(on)", func(tx *Tx) error {
		tx.durable = true
		return fn(tx)
	})
}

// write takes the pragmas that say how far a commit waits for the disk.
func write(ctx context.Context, dir, durability string, fn func(*Tx) error) error {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return explain(dir, "write to", err)
	}
	defer unlock()
	uri := fileURI(ctx, dir, "_pragma=journal_mode(wal)&_pragma=cache_size(-16384)&"+writing+"&"+durability)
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
	if _, err := os.Stat(filepath.Join(dir, databaseFile)); errors.Is(err, fs.ErrNotExist) {
		// SQLite gives the WAL the mode of the database, so set that first.
		if err := os.WriteFile(filepath.Join(dir, databaseFile), nil, 0o600); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}
