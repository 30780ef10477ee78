package syncer

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/ops/txn"
)

// This file says what text a sync must not send.

// withheldEntries returns the set of [store.Tx.Withheld].
func withheldEntries(tx *txn.Tx) (map[ledger.Hash]bool, error) {
	ids, err := tx.Store.Withheld()
	withheld := map[ledger.Hash]bool{}
	for _, id := range ids {
		withheld[id] = true
	}
	return withheld, err
}

// refuseSecrets refuses to send lines whose text holds one of the project's own secrets. Such an entry was
// recorded before the secret was in a .env file. Its id covers its text, so it cannot be masked now.
func refuseSecrets(tx *txn.Tx, lines []snapshot.Line) error {
	known := tx.Secrets.Known()
	holds := func(body []byte) bool { return known.Holds(string(body)) }
	for _, line := range lines {
		if slices.ContainsFunc(line.Bodies, holds) {
			return ledger.Refusedf("nothing was sent, since the %s %s holds a secret of a .env file or of the "+
				"environment; erase it with baton redact %[2]s, and sync again", line.Kind, line.Entry.Short())
		}
	}
	return nil
}
