// Package store keeps a ledger and its trail in one SQLite database.
//
// Every use is one transaction, through [Read] or [Write], and holds no lock
// afterwards, so any number of processes can share a store. The events, bodies
// and log heads are the record; all else about the ledger is an index that is
// written only with what [ledger.Fold] returns.
//
// This package has the queries. Opening, locking and migrating the file is the job of package
// [database]: a store of an older version is migrated on the way in, and one of a newer version is refused.
package store

import (
	"context"

	"github.com/baton/baton/internal/local/store/database"
)

var (
	// ErrReadOnly marks the failure of a write to a store that the process may not write.
	ErrReadOnly = database.ErrReadOnly
	// ErrFull marks a failure for want of space, or of a sound disk.
	ErrFull = database.ErrFull
	// ErrLost marks a store whose database is missing or empty, though it was written to.
	ErrLost = database.ErrLost
)

// Explain says what to do about a failure to write a file in a store's folder.
func Explain(dir string, err error) error { return database.ExplainWrite(dir, err) }

// Exists reports whether anything was ever written to a store in dir.
func Exists(dir string) bool { return database.Exists(dir) }

// Read calls fn with a consistent view of the store in dir. It needs no write
// access, and a store that does not exist reads as empty and is not created.
func Read(ctx context.Context, dir string, fn func(*Tx) error) error {
	return database.Read(ctx, dir, withTx(fn))
}

// Rehearse calls fn on an empty store in memory, and keeps nothing. It shows
// whether a first write would fail, before any file is made for it.
func Rehearse(ctx context.Context, dir string, fn func(*Tx) error) error {
	return database.Rehearse(ctx, dir, withTx(fn))
}

// Preview calls fn on a copy of the store in memory, and keeps nothing. It shows
// a process that may not write what its writes will come to. Its cost grows with
// the size of the store.
func Preview(ctx context.Context, dir string, fn func(*Tx) error) error {
	return database.Preview(ctx, dir, withTx(fn))
}

// Write calls fn in a transaction on the store in dir, which it creates if
// need be. If it returns nil, all that fn did is durable; otherwise none is.
func Write(ctx context.Context, dir string, fn func(*Tx) error) error {
	return database.Write(ctx, dir, withTx(fn))
}

// A Held store stays open for the few transactions of a hook, since opening it costs more
// than any of them. It is not safe for concurrent use.
type Held struct {
	db *database.Held
}

// Hold opens the store in dir, if it can. It takes no lock and creates nothing.
func Hold(ctx context.Context, dir string) *Held { return &Held{db: database.Hold(ctx, dir)} }

// Read is like the function [Read].
func (h *Held) Read(ctx context.Context, fn func(*Tx) error) error {
	return h.db.Read(ctx, withTx(fn))
}

// WriteUnsynced is [Write] for what can be read again from a transcript, and does not wait for the
// disk. A power cut may undo the latest such transactions, each as a whole. Any later
// [Write] makes them durable.
func (h *Held) WriteUnsynced(ctx context.Context, fn func(*Tx) error) error {
	return h.db.WriteUnsynced(ctx, withTx(fn))
}

// Release closes the store.
func (h *Held) Release(ctx context.Context) { h.db.Release(ctx) }
