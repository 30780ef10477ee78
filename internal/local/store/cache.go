package store

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/core/ledger"
)

// This file is for a store that is a server's cache of a project. It holds the
// project's events in the server's order, and nothing else that could be lost.

// A Cursor is a place in the order in which events were stored: the number of
// one, from 1, and its hash. The zero value is the start.
type Cursor struct {
	Seq  int64
	Hash ledger.Hash
}

// WriteCache is [Write], but does not wait for the disk. A power cut may undo the
// latest transactions, each as a whole.
func WriteCache(ctx context.Context, dir string, fn func(*Tx) error) error {
	if lost(dir) { // it starts again
		_ = os.Remove(filepath.Join(dir, witnessFile))
	}
	return write(ctx, dir, unhurried, fn)
}

// Cursor returns the place of the event that was stored last. Events are never
// deleted singly, so their row numbers have no gaps.
func (tx *Tx) Cursor() (c Cursor, err error) {
	_, err = tx.row(`SELECT rowid, hash FROM events ORDER BY rowid DESC LIMIT 1`, nil, &c.Seq, &c.Hash)
	return c, err
}

// Since returns the events that were stored after a cursor, in that order.
func (tx *Tx) Since(c Cursor) ([]ledger.Event, error) {
	rows, err := column[[]byte](tx, `SELECT data FROM events WHERE rowid > ? ORDER BY rowid`, c.Seq)
	events := make([]ledger.Event, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		events[i], err = ledger.ParseEvent(rows[i])
	}
	return events, err
}

// WroteUpTo reports whether head is the last event that this store appended to one of its
// own logs. It knows only once the transaction has appended something.
func (tx *Tx) WroteUpTo(head ledger.Head) bool { return tx.witness[head.Log] == head }

// StoredBody returns a body, or nil if it is erased or never came.
func (tx *Tx) StoredBody(hash ledger.Hash) ([]byte, error) {
	return one[[]byte](tx, `SELECT data FROM bodies WHERE hash = ?`, hash)
}

// Clear empties the ledger.
func (tx *Tx) Clear() error {
	tx.erased = true
	clear(tx.seen)
	_, err := tx.conn.ExecContext(tx.ctx, `DELETE FROM events; DELETE FROM bodies; DELETE FROM logs; DELETE FROM signatures;`+indexes)
	return err
}

// Try calls fn. If that fails, what it did is undone and the transaction can go on.
func (tx *Tx) Try(fn func(*Tx) error) error {
	if err := tx.exec(`SAVEPOINT try`); err != nil {
		return err
	}
	witness := maps.Clone(tx.witness)
	if err := fn(tx); err != nil {
		tx.witness = witness
		return cmp.Or(tx.exec(`ROLLBACK TO try`), tx.exec(`RELEASE try`), err)
	}
	return tx.exec(`RELEASE try`)
}
