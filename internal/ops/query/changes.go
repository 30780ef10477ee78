package query

import (
	"context"
	"fmt"

	"github.com/baton/baton/internal/ops/txn"
)

// A ChangeSummary is a cheap sign of a ledger's state, for a display that keeps itself up to date.
type ChangeSummary struct {
	// Revision changes when the ledger or the saved trail does, but not with the worktree.
	Revision string `json:"revision"`
	// These count what an [Agenda] would list.
	Pending   int `json:"pending"`
	Conflicts int `json:"conflicts"`
	InDoubt   int `json:"in_doubt"`
}

// ChangeSummaryOf returns the ledger's [ChangeSummary]. It reads neither the worktree nor a transcript.
func ChangeSummaryOf(ctx context.Context, l *txn.Ledger) (summary ChangeSummary, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		events, err := tx.Store.Arrivals()
		if err != nil {
			return err
		}
		steps, err := tx.Store.TrailRevision()
		if err != nil {
			return err
		}
		pending, err := CountPending(tx)
		if err != nil {
			return err
		}
		groups, err := conflicts(tx)
		if err != nil {
			return err
		}
		doubtful, err := inDoubt(tx)
		if err != nil {
			return err
		}
		summary = ChangeSummary{
			// An effect comes into doubt with no event, when its process dies.
			Revision:  fmt.Sprintf("%d.%d.%d", events, steps, len(doubtful)),
			Pending:   pending,
			Conflicts: len(groups),
			InDoubt:   len(doubtful),
		}
		return nil
	})
	return summary, err
}
