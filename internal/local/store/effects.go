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

// KeysUsed returns, in order, the hash of each key that has an attempt which may have happened.
func (tx *Tx) KeysUsed() ([]ledger.Hash, error) {
	return column[ledger.Hash](tx, `SELECT DISTINCT state ->> 'key' FROM entries
		WHERE kind = 'effect' AND state ->> 'key' IS NOT NULL AND state ->> 'outcome' IS NOT 'not-done' ORDER BY 1`)
}
