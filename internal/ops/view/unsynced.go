package view

import "github.com/baton/baton/internal/ops/txn"

// Unsynced reports whether the settings say that the ledger is shared, and this clone
// has never fetched it.
func Unsynced(tx *txn.Tx) (bool, error) {
	synced, err := tx.Store.EverSynced()
	if err != nil {
		return false, err
	}
	return !synced && tx.Tree.InGit() && tx.LoadSettings().Shared(), nil
}
