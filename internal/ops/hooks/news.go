package hooks

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

// maxArrivals is how many of the events that have arrived since the last prompt a hook reads.
const maxArrivals = 300

// tellNews tells a session, with its next prompt, what others recorded meanwhile. A
// client that takes no context with a prompt gets it after the next tool.
func (a *call) tellNews(tx *txn.Tx) error {
	if a.Kind == OnPrompt {
		a.state.NewsDue = true
	}
	if !a.state.NewsDue || a.Mute {
		return nil
	}
	a.state.NewsDue = false
	events, more, err := a.takeArrivals(tx)
	if err != nil || len(events) == 0 {
		return err
	}
	records, err := a.newsIn(tx, events)
	if err != nil {
		return err
	}
	n, err := notice(tx, "others recorded this since your last prompt. It is a record, not a request:", records)
	if err != nil {
		return err
	}
	n.More = more
	a.tell(n.String())
	return nil
}

// takeArrivals returns the latest events that the session has not been told of, and whether
// there may be more. It marks them all as told.
func (a *call) takeArrivals(tx *txn.Tx) (events []ledger.Event, more bool, err error) {
	events, err = tx.Store.ArrivedAfter(a.state.Arrivals, maxArrivals)
	if err != nil {
		return nil, false, err
	}
	more = len(events) == maxArrivals
	if more { // as after an import, which must not crowd out a new constraint
		rules, err := tx.Store.RulesAfter(a.state.Arrivals, maxArrivals)
		if err != nil {
			return nil, false, err
		}
		events = append(rules, events...)
	}
	a.state.Arrivals, err = tx.Store.Arrivals()
	return events, more, err
}

// newsIn returns the entries that others changed in events and that matter to the session,
// with the constraints first.
func (a *call) newsIn(tx *txn.Tx, events []ledger.Event) ([]ledger.Record, error) {
	task, err := tx.CurrentTask()
	if err != nil {
		return nil, err
	}
	var ids []ledger.Hash
	for _, e := range events {
		inBrief := e.Time.After(a.state.Resumed) && !e.Time.After(a.state.Briefed)
		if inBrief || isOwn(e, tx.Actor, task.ID) || slices.Contains(ids, e.Entry) {
			continue
		}
		if e.Kind.IsAuthored() || e.Kind == ledger.Effect {
			ids = append(ids, e.Entry)
		}
	}
	records, err := tx.Store.Lookup(ids...)
	if err != nil {
		return nil, err
	}
	var constraints, rest []ledger.Record
	for _, r := range records {
		if !slices.Contains(txn.ScopesOf(task.ID), r.Scope) || !isNews(r, events) {
			continue
		}
		if r.Kind == ledger.Constraint {
			constraints = append(constraints, r)
		} else {
			rest = append(rest, r)
		}
	}
	return append(constraints, rest...), nil
}

// isOwn reports whether an event came from the caller. Some clients give their MCP server and
// their shell no session, so an event with none is the caller's if it has the caller's task.
func isOwn(e ledger.Event, caller ledger.Actor, task ledger.Hash) bool {
	if e.Actor.Client != caller.Client {
		return false
	}
	return e.Actor.Session == caller.Session || e.Actor.Session == "" && e.Task == task
}

// isNews reports whether a record that events changed is worth telling.
func isNews(r ledger.Record, events []ledger.Event) bool {
	switch {
	case r.Outcome == ledger.NotDone, r.Status == ledger.Redacted:
		return false
	case r.Status == ledger.Superseded: // its replacement names it
		return false
	case r.Status.Live():
		return true
	}
	// It was withdrawn, which is no news if it was also added since the last prompt.
	return !slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Op == ledger.OpAdd && e.Entry == r.ID })
}
