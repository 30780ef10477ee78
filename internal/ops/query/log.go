package query

import (
	"context"

	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Log returns entries, newest first. With [txn.Options.Task] it returns only that
// task's and the project's. It has no default limit.
func Log(ctx context.Context, l *txn.Ledger, f view.Filter) (list []view.Entry, err error) {
	syncer.SuggestSync(ctx, l)
	err = l.Read(ctx, func(tx *txn.Tx) error {
		q, err := view.TaskQuery(tx, f)
		if err != nil {
			return err
		}
		records, err := view.PageOf(tx, q, f.After)
		if err != nil {
			return err
		}
		list, err = view.EntriesOf(tx, records)
		return err
	})
	return list, err
}
