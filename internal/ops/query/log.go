package query

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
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
		records, err := pageOf(tx, q, f)
		if err != nil {
			return err
		}
		list, err = view.EntriesOf(tx, records)
		return err
	})
	return list, err
}

// pageOf is [view.PageOf], but reads on until enough entries have the filter's standing.
func pageOf(tx *txn.Tx, q store.Query, f view.Filter) (page []ledger.Record, err error) {
	q.Evidenced = f.Standing != "" && f.Standing != string(ledger.Unconfirmed)
	for after := f.After; ; {
		records, err := view.PageOf(tx, q, after)
		if err != nil {
			return nil, err
		}
		passed, err := f.WithStanding(tx, records)
		if err != nil {
			return nil, err
		}
		page = append(page, passed...)
		if q.Limit > 0 && len(page) >= q.Limit {
			return page[:q.Limit], nil
		}
		if q.Limit <= 0 || len(records) < q.Limit { // there are no more
			return page, nil
		}
		after = string(records[len(records)-1].ID)
	}
}
