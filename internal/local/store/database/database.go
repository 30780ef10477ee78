// Package database opens, locks and migrates the SQLite file of a store, and runs transactions on it.
// What the tables mean is the business of package store.
//
// Each transaction begins by checking the version of the schema, so its function sees one that it can use.
package database

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/sys/filelock"
)

// The files in a store's folder.
const (
	databaseFile = "ledger.db"
	walFile      = databaseFile + "-wal"
	shmFile      = databaseFile + "-shm"
	lockFile     = "lock"
	witnessFile  = "heads"
)

const (
	// longestWait is how long a process waits for the others.
	longestWait = time.Minute
	// readerWait is how long a reader waits for its turn to migrate, before it makes do with a copy.
	readerWait = 250 * time.Millisecond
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
	if !missingOrEmpty(dir) || len(ReadWitness(dir)) == 0 {
		return false
	}
	return missingOrEmpty(dir) // look again: a first write may have ended meanwhile
}

func missingOrEmpty(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, databaseFile))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return info.Size() == 0
}

// Read calls fn with a consistent view of the database in dir. It needs no write access, and
// a database that does not exist reads as empty. One that is older than [oldestReadable] is
// migrated: on disk if that can be done now, and otherwise in a copy in memory.
func Read(ctx context.Context, dir string, fn func(*Tx) error) error {
	if !Exists(dir) {
		return Rehearse(ctx, dir, fn)
	}
	err := readFile(ctx, dir, fn)
	if errors.Is(err, errOutdated) {
		err = migrateFile(ctx, dir)
		if err != nil { // the folder is read-only, the disk is full, or a writer is busy
			return Preview(ctx, dir, fn)
		}
		err = readFile(ctx, dir, fn)
	}
	if errors.Is(err, errNotSetUp) {
		return Rehearse(ctx, dir, fn)
	}
	return explainRead(dir, err)
}

func readFile(ctx context.Context, dir string, fn func(*Tx) error) error {
	opened := opening(ctx, dir)
	defer opened()
	c, err := connect(ctx, dir, fileURI(ctx, dir, readOnly, smallCache))
	if err != nil {
		return err
	}
	defer c.close()
	return c.read(ctx, func(tx *Tx) error {
		opened()
		return fn(tx)
	})
}

// opening keeps a repair from swapping the database's files until opened is called. SQLite opens the
// three of them one by one, and must not get old ones with new ones. A writer has the lock for that.
func opening(ctx context.Context, dir string) (opened func()) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	return filelock.ShareFolder(ctx, dir)
}

// migrateFile migrates the database on behalf of a reader. Only the wait for other
// processes is cut short: a migration that has begun goes on until ctx ends.
func migrateFile(ctx context.Context, dir string) error {
	waiting, cancel := context.WithTimeout(ctx, readerWait)
	defer cancel()
	unlock, err := lock(waiting, dir)
	if err != nil {
		return err
	}
	defer unlock()
	return writeFile(ctx, dir, writerURI(waiting, dir, syncFull), func(*Tx) error { return nil })
}

// Rehearse calls fn on an empty database in memory, and keeps nothing.
func Rehearse(ctx context.Context, dir string, fn func(*Tx) error) error {
	c, err := connect(ctx, dir, inMemory)
	if err != nil {
		return err
	}
	defer c.close()
	return c.change(ctx, fn)
}

// Preview calls fn on a migrated copy of the database in memory, and keeps nothing.
func Preview(ctx context.Context, dir string, fn func(*Tx) error) error {
	if !Exists(dir) {
		return Rehearse(ctx, dir, fn)
	}
	c, err := connect(ctx, dir, inMemory)
	if err != nil {
		return explainRead(dir, err)
	}
	defer c.close()
	opened := opening(ctx, dir)
	err = c.copyFrom(fileURI(ctx, dir, readOnly))
	opened()
	if err != nil {
		return explainRead(dir, err)
	}
	return explainRead(dir, c.change(ctx, fn))
}

// Write calls fn in a transaction on the database in dir, which it creates or migrates in that same
// transaction if need be. If it returns nil, all that fn did is durable; otherwise none is.
func Write(ctx context.Context, dir string, fn func(*Tx) error) error {
	return write(ctx, dir, syncFull, func(tx *Tx) error {
		tx.durable = true
		return fn(tx)
	})
}

// WriteCache is [Write] for a database that can be filled again from elsewhere. It does not wait
// for the disk, and starts afresh if the database is lost.
func WriteCache(ctx context.Context, dir string, fn func(*Tx) error) error {
	if lost(dir) {
		_ = os.Remove(filepath.Join(dir, witnessFile)) // if it stays, the write fails with ErrLost
	}
	return write(ctx, dir, syncNormal, fn)
}

// write takes [syncFull] or [syncNormal], which say how long a commit waits for the disk.
func write(ctx context.Context, dir, sync string, fn func(*Tx) error) error {
	unlock, err := lock(ctx, dir)
	if err != nil {
		return ExplainWrite(dir, err)
	}
	defer unlock()
	return ExplainWrite(dir, writeFile(ctx, dir, writerURI(ctx, dir, sync), fn))
}

// writeFile is for a caller that holds the lock.
func writeFile(ctx context.Context, dir, uri string, fn func(*Tx) error) error {
	c, err := connect(ctx, dir, uri)
	if err != nil {
		return err
	}
	defer c.close()
	if err := c.persistWAL(); err != nil {
		return err
	}
	return c.write(ctx, fn)
}

// lock makes writers take turns, which SQLite's own retries do unfairly. It creates
// the folder and an empty database file if they are missing.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := storedir.Make(dir); err != nil {
		return nil, err
	}
	unlock, err = Lock(ctx, dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, databaseFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		// SQLite gives the WAL the mode of the database, so set that first.
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}
