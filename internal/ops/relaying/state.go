package relaying

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file is all that a relay reads or writes in the store's watches table.

func stateKey(task ledger.Hash) string { return "relay " + string(task) }

// loadState returns what earlier relays of a task saved, or a zero state.
func loadState(tx *txn.Tx, task ledger.Hash) (relay.State, error) {
	var state relay.State
	err := tx.Store.LocalState(stateKey(task), &state)
	return state, err
}

func saveState(tx *txn.Tx, task ledger.Hash, state relay.State) error {
	return tx.Store.SetLocalState(stateKey(task), state)
}

// usageFromHooks returns what a session's hooks have reported of its usage.
func usageFromHooks(tx *txn.Tx, s trail.Session) (view.Usage, error) {
	state, err := view.HookKeyOf(s, "").Load(tx)
	return state.Usage, err
}
