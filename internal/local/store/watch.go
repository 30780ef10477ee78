package store

import "github.com/baton/baton/internal/core/ledger"

// This file is for hooks: what they have told each session, and which events are new since then.

// LocalState reads into v what a hook last saved under a key, if anything.
func (tx *Tx) LocalState(key string, v any) error {
	return tx.decodeRow(v, `SELECT data FROM watches WHERE key = ?`, key)
}

// SetLocalState saves plain data under a key.
func (tx *Tx) SetLocalState(key string, v any) error {
	return tx.exec(`INSERT OR REPLACE INTO watches VALUES (?, ?)`, key, encode(v))
}

// Arrivals returns a number that grows with each event that arrives, from anywhere.
func (tx *Tx) Arrivals() (int64, error) {
	return one[int64](tx, `SELECT coalesce(max(rowid), 0) FROM events`)
}

// ArrivedAfter returns the latest of the events that came after [Tx.Arrivals]
// returned n, in order. Keep events and those of values, which would crowd the rest out, are not among them.
func (tx *Tx) ArrivedAfter(n int64, limit int) ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events
		WHERE rowid > ? AND NOT instr(data, '"kind":"value"') AND NOT instr(data, '"op":"keep"')
		ORDER BY rowid DESC LIMIT ?`, n, limit)
}

// RulesAfter is [Tx.ArrivedAfter] for the events of constraints and effects.
func (tx *Tx) RulesAfter(n int64, limit int) ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events
		WHERE rowid > ? AND (instr(data, '"kind":"constraint"') OR instr(data, '"kind":"effect"'))
		AND NOT instr(data, '"op":"keep"')
		ORDER BY rowid DESC LIMIT ?`, n, limit)
}
