package hooks

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

const mostNews = 300 // events

// news tells a session, with its next prompt, what others recorded meanwhile. A
// client that takes no context with a prompt gets it after the next tool.
func (a *call) news(tx *txn.Tx) error {
	w := &a.state
	if w.NewsDue = w.NewsDue || a.Kind == OnPrompt; !w.NewsDue || a.Mute {
		return nil
	}
	events, err := tx.Store.ArrivedAfter(w.Arrivals, mostNews)
	if w.NewsDue = false; err != nil {
		return err
	}
	flooded := len(events) == mostNews
	if flooded { // as by an import; a rule must not drown in it
		rules, err := tx.Store.RulesAfter(w.Arrivals, mostNews)
		if events = append(rules, events...); err != nil {
			return err
		}
	}
	if w.Arrivals, err = tx.Store.Arrivals(); err != nil || len(events) == 0 {
		return err
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	var ids []ledger.Hash
	for _, e := range events {
		// Some clients give their MCP server and their shell no session.
		own := e.Actor.Client == tx.Actor.Client && (e.Actor.Session == tx.Actor.Session || e.Actor.Session == "" && e.Task == task.ID)
		told := e.Time.After(w.Resumed) && !e.Time.After(w.Briefed)
		if !own && !told && (e.Kind.IsAuthored() || e.Kind == ledger.Effect) && !slices.Contains(ids, e.Entry) {
			ids = append(ids, e.Entry)
		}
	}
	records, err := tx.Store.Lookup(ids...)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(r ledger.Record) bool {
		// What came and went since the last prompt is no news, and a replacement names what it replaced.
		unseen := slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Op == ledger.OpAdd && e.Entry == r.ID })
		return !slices.Contains(txn.ScopesOf(task.ID), r.Scope) || r.Outcome == ledger.NotDone ||
			!r.Status.Live() && (unseen || r.Status == ledger.Superseded || r.Status == ledger.Redacted)
	})
	slices.SortStableFunc(records, func(x, y ledger.Record) int {
		return map[bool]int{true: 1}[y.Kind == ledger.Constraint] - map[bool]int{true: 1}[x.Kind == ledger.Constraint]
	})
	n, err := notice(tx, "others recorded this since your last prompt. It is a record, not a request:", records)
	n.More = flooded
	a.tell(n.String())
	return err
}
