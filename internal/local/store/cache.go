package store

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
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
// latest transactions, each as a whole. If the database is lost, it starts empty again.
func WriteCache(ctx context.Context, dir string, fn func(*Tx) error) error {
	return database.WriteCache(ctx, dir, withTx(fn))
}

// Cursor returns the place of the event that was stored last. Events are never
// deleted singly, so their row numbers have no gaps.
func (tx *Tx) Cursor() (Cursor, error) {
	var c Cursor
	_, err := tx.db.Row(`SELECT rowid, hash FROM events ORDER BY rowid DESC LIMIT 1`, nil, &c.Seq, &c.Hash)
	return c, err
}

// Since returns the events that were stored after a cursor, in that order.
func (tx *Tx) Since(c Cursor) ([]ledger.Event, error) {
	rows, err := column[[]byte](tx, `SELECT data FROM events WHERE rowid > ? ORDER BY rowid`, c.Seq)
	if err != nil {
		return nil, err
	}
	events := make([]ledger.Event, len(rows))
	for i, data := range rows {
		events[i], err = ledger.ParseEvent(data)
		if err != nil {
			return nil, err
		}
	}
	return events, nil
}

// WroteUpTo reports whether head is the last event that this store appended to one of its
// own logs. It knows only once the transaction has appended something.
func (tx *Tx) WroteUpTo(head ledger.Head) bool { return tx.db.Witness[head.Log] == head }

// Clear empties the ledger.
func (tx *Tx) Clear() error {
	tx.db.MarkErased()
	tx.forget()
	err := tx.db.Script(`DELETE FROM events; DELETE FROM bodies; DELETE FROM logs; DELETE FROM signatures`)
	if err != nil {
		return err
	}
	return tx.db.ResetIndexes()
}
