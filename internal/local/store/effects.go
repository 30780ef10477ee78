package store

import "github.com/baton/baton/internal/core/ledger"

// Attempts returns the attempts at the effect whose key has the given hash, newest first.
func (tx *Tx) Attempts(key ledger.Hash) ([]ledger.Record, error) {
	return tx.records(`kind = 'effect' AND state ->> 'key' = ? ORDER BY clock DESC, id`, key)
}

// Unsettled returns the attempts that have no outcome, newest first.
func (tx *Tx) Unsettled() ([]ledger.Record, error) {
	return tx.records(`kind = 'effect' AND state ->> 'outcome' IS NULL ORDER BY clock DESC, id`)
}
