package hooks

import (
	"slices"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/arrival"
	"github.com/baton/baton/internal/ops/txn"
)

// giveLeftBrief adds a handoff's brief to the first prompt of a client that could not be started with it.
func (a *call) giveLeftBrief(tx *txn.Tx) error {
	handoff, err := tx.MarkedRecord(tx.Env.Get(txn.HandoffVar))
	if err != nil || handoff.ID == "" {
		return err
	}
	text, err := arrival.LeftBrief(tx, handoff.Ref)
	if err != nil || text == "" {
		return err
	}
	if !slices.Contains(trail.Briefs(a.Prompt), handoff.Ref) {
		a.tell(text)
		a.noteTold(text)
	}
	a.changed = true
	if !a.writing {
		return nil
	}
	return arrival.Deliver(tx, handoff.Ref)
}
