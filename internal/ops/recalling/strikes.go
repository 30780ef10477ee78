package recalling

import (
	"slices"

	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/ops/txn"
)

const strikesKey = "strikes"

// Strikes returns what people have struck from the briefs of this clone.
func Strikes(tx *txn.Tx) (list strike.List, err error) {
	err = tx.Store.LocalState(strikesKey, &list)
	return list, err
}

// AddStrikes adds to [Strikes].
func AddStrikes(tx *txn.Tx, more strike.List) error {
	list, err := Strikes(tx)
	if err != nil || len(more) == 0 {
		return err
	}
	for _, m := range more {
		if !slices.Contains(list, m) {
			list = append(list, m)
		}
	}
	return tx.Store.SetLocalState(strikesKey, list)
}

// RemoveStrikes undoes those of the rule or the lesson with an id.
func RemoveStrikes(tx *txn.Tx, id string) error {
	list, err := Strikes(tx)
	if err != nil {
		return err
	}
	return tx.Store.SetLocalState(strikesKey, slices.DeleteFunc(list, func(m strike.Mark) bool { return m.Of == id }))
}
