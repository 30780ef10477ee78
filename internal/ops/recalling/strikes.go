package recalling

import (
	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/ops/txn"
)

const strikesKey = "strikes"

// Strikes returns what people have struck from the briefs of this clone.
func Strikes(tx *txn.Tx) (list strike.List, err error) {
	err = tx.Store.LocalState(strikesKey, &list)
	return list, err
}

// SetStrikes replaces [Strikes].
func SetStrikes(tx *txn.Tx, list strike.List) error { return tx.Store.SetLocalState(strikesKey, list) }
