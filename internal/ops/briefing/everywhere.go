package briefing

import (
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
)

// addEverywhere adds the user's entries for all projects, unless the brief is to leave the clone.
// If they cannot be read, the brief says so and is still written.
func addEverywhere(tx *txn.Tx, in *brief.Input, req Request) {
	if req.Shared || req.Exported {
		return
	}
	records, err := everywhere.Records(tx)
	if err != nil {
		in.Unreadable = true
		tx.Note("%v", err)
		return
	}
	resumed := req.Audience == brief.Resumed
	for i, r := range records {
		r.Clock = -int64(i) // before the project's own, since later words win
		switch {
		case resumed && !r.Changed.After(req.Since):
		case r.Status.Live():
			in.Entries = append(in.Entries, brief.Entry{Record: r})
			in.Totals[r.Kind]++
		case resumed && !r.Added.After(req.Since) && r.Status != ledger.Redacted:
			in.Ended = append(in.Ended, brief.Entry{Record: r})
		}
	}
}
