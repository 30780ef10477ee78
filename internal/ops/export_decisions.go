package ops

import (
	"cmp"
	"context"

	"github.com/baton/baton/internal/core/decisions"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// exportDecisions is [Ledger.Export] for the decision log, which is of no task.
func (l *Ledger) exportDecisions(ctx context.Context, opts ExportOptions) (Export, error) {
	if l.opts.Task != "" || opts != (ExportOptions{Format: opts.Format, Private: opts.Private}) {
		return Export{}, ledger.Invalidf("the decision log is whole, and of the whole project; drop all flags but --private and --output")
	}
	l.suggestSync(ctx)
	x := Export{Format: "decisions"}
	err := l.read(ctx, func(o *op) error {
		private := opts.Private && o.seesPrivate()
		log, err := o.decisionLog(private)
		if err == nil && !private {
			x.Withheld, err = o.tx.Count(store.Query{Kinds: []ledger.Kind{ledger.Decision}, Private: true})
		}
		x.Data, x.Entries = log.Markdown()
		return err
	})
	if err != nil {
		return Export{}, err
	}
	return x, nil
}

func (o *op) decisionLog(private bool) (decisions.Log, error) {
	records, err := o.tx.Refold(ledger.Decision, private)
	log := decisions.Log{Records: records, Reasons: map[ledger.Hash]string{}, Tasks: map[ledger.Hash]string{}}
	reason := func(id ledger.Hash) {
		if err == nil {
			log.Reasons[id], err = o.tx.Reason(id)
		}
	}
	for _, r := range records {
		reason(r.Reason)
		for _, c := range r.Challenges {
			reason(c.Reason)
		}
		if id := r.Scope.Task(); id != "" && log.Tasks[id] == "" {
			task, _, taskErr := o.tx.Record(id)
			log.Tasks[id], err = task.Entry.Text, cmp.Or(err, taskErr)
		}
	}
	return log, err
}
