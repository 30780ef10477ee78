package hooks

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
)

// noticeShared makes a session due a new brief if a state that is for it has arrived since its last prompt.
// The sync that a session's start sets off ends after that session has had its first.
func (a *call) noticeShared(tx *txn.Tx) error {
	if !a.state.HasBrief {
		return nil
	}
	arrivals, err := tx.Store.Arrivals()
	if err != nil || arrivals == a.state.Arrivals {
		return err
	}
	events, err := sharesAfter(tx, a.state.Arrivals)
	if err != nil || len(events) == 0 {
		return err
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	states, err := briefing.SharedFor(tx, task)
	arrived := func(r ledger.Record) bool {
		return slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Entry == r.ID })
	}
	a.state.HasBrief = !slices.ContainsFunc(states, arrived)
	return err
}

// sharesAfter returns the events that have added a shared state after a count of arrivals.
func sharesAfter(tx *txn.Tx, arrivals int64) ([]ledger.Event, error) {
	const most = 10_000 // events, as a first sync brings them
	some, err := tx.Store.Count(store.Query{Kinds: []ledger.Kind{ledger.Handoff}, Live: true, Shared: true})
	if err != nil || some == 0 {
		return nil, err
	}
	events, err := tx.Store.ArrivedAfter(arrivals, most)
	return slices.DeleteFunc(events, func(e ledger.Event) bool {
		return e.Op != ledger.OpAdd || e.Kind != ledger.Handoff || e.Private
	}), err
}
