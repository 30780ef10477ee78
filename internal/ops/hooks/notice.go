package hooks

import (
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// noticeLimit is the usual [brief.Notice.Limit].
const noticeLimit = 2500

// notice returns a notice of those records that the caller may see, each once.
// It reuses the slice of records.
func notice(tx *txn.Tx, lead string, records []ledger.Record) (brief.Notice, error) {
	n := brief.Notice{Lead: lead, Now: tx.Now, Limit: noticeLimit}
	seen := map[ledger.Hash]bool{}
	for _, r := range tx.Visible(records) {
		if seen[r.ID] {
			continue
		}
		seen[r.ID] = true
		if r.Kind == ledger.Effect {
			n.Effects = append(n.Effects, brief.Effect{Record: r, Running: view.EffectState(tx, r) == view.Running})
			continue
		}
		e, err := briefing.EntryFor(tx, r, !tx.SeesPrivate())
		if err != nil {
			return n, err
		}
		e.Reason, err = tx.Store.Reason(r.Reason)
		if err != nil {
			return n, err
		}
		n.Entries = append(n.Entries, e)
	}
	return n, nil
}
