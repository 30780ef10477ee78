package transfer

import (
	"context"

	"github.com/baton/baton/internal/core/decisions"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// exportDecisions is [ExportTask] for the decision log, which is of no task.
func exportDecisions(ctx context.Context, l *txn.Ledger, opts ExportOptions) (Export, error) {
	if l.Opts.Task != "" || opts != (ExportOptions{Format: opts.Format, Private: opts.Private}) {
		return Export{}, ledger.Invalidf("the decision log is whole, and of the whole project; " +
			"drop all flags but --private and --output")
	}
	syncer.SuggestSync(ctx, l)
	x := Export{Format: "decisions"}
	err := l.Read(ctx, func(tx *txn.Tx) error {
		private := opts.Private && tx.SeesPrivate()
		log, err := decisionLog(tx, private)
		if err != nil {
			return err
		}
		x.Data, x.Entries = log.Markdown()
		if private {
			return nil
		}
		x.Withheld, err = tx.Store.Count(store.Query{Kinds: []ledger.Kind{ledger.Decision}, Private: true})
		return err
	})
	if err != nil {
		return Export{}, err
	}
	return x, nil
}

// decisionLog returns every decision, with the reasons and the names of the tasks that they refer to.
func decisionLog(tx *txn.Tx, private bool) (decisions.Log, error) {
	records, err := tx.Store.Refold(ledger.Decision, private)
	if err != nil {
		return decisions.Log{}, err
	}
	log := decisions.Log{Records: records, Reasons: map[ledger.Hash]string{}, Tasks: map[ledger.Hash]string{}}
	for _, r := range records {
		reasons := []ledger.Hash{r.Reason}
		for _, c := range r.Challenges {
			reasons = append(reasons, c.Reason)
		}
		for _, id := range reasons {
			log.Reasons[id], err = tx.Store.Reason(id)
			if err != nil {
				return decisions.Log{}, err
			}
		}
		if id := r.Scope.Task(); id != "" && log.Tasks[id] == "" {
			task, _, err := tx.Store.Record(id)
			if err != nil {
				return decisions.Log{}, err
			}
			log.Tasks[id] = task.Entry.Text
		}
	}
	return log, nil
}
