package effects

import (
	"context"

	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// List returns an effect for each key, newest first.
func List(ctx context.Context, l *txn.Ledger) ([]view.Effect, error) {
	var list []view.Effect
	err := l.Read(ctx, func(tx *txn.Tx) error {
		attempts, err := tx.Attempts()
		if err != nil {
			return err
		}
		records, err := view.EffectsByKey(tx, attempts)
		if err != nil {
			return err
		}
		list = make([]view.Effect, len(records))
		for i, r := range records {
			list[i], err = view.EffectOf(tx, r)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return list, err
}
