// Package ledgertest generates sets of events for property tests.
package ledgertest

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/ledger"
)

// Entries returns the few entries that generated events are about. With so few,
// cycles, conflicts and rival next steps are common.
func Entries() []ledger.Entry {
	task := ledger.TaskScope(ledger.Sum([]byte("task")))
	var entries []ledger.Entry
	for i, kind := range []ledger.Kind{
		ledger.Decision, ledger.Decision, ledger.Decision, ledger.Finding, ledger.Finding,
		ledger.Constraint, ledger.Todo, ledger.Check, ledger.Next, ledger.Next, ledger.Next, ledger.Next,
	} {
		e := ledger.Entry{
			Kind:  kind,
			Scope: ledger.Project,
			Text:  fmt.Sprint("entry ", i),
			On:    []string{fmt.Sprint("file", i%3)},
		}
		if kind.InTask(true) {
			e.Scope = task
		}
		entries = append(entries, e)
	}
	for i := range 3 {
		entries = append(entries, ledger.Entry{
			Kind:    ledger.Value,
			Scope:   ledger.Project,
			Text:    "/memories/a",
			Deleted: i == 0,
			Nonce:   ledger.Derive(fmt.Sprint(i)),
		})
	}
	return append(entries, ledger.Entry{
		Kind:  ledger.Effect,
		Scope: ledger.Project,
		Text:  "mail",
		Key:   "mail",
		Nonce: ledger.Derive("mail"),
	})
}

// Bodies returns the bodies of [Entries].
func Bodies() [][]byte {
	var bodies [][]byte
	for _, e := range Entries() {
		bodies = append(bodies, e.Body())
	}
	return bodies
}

// The operations and relations to draw from. One that is repeated is drawn more often.
var (
	ops = []ledger.Op{
		ledger.OpAdd, ledger.OpAdd, ledger.OpAdd, ledger.OpAdd,
		ledger.OpLink, ledger.OpLink, ledger.OpLink, ledger.OpLink,
		ledger.OpClose, ledger.OpClose,
		ledger.OpReopen, ledger.OpApprove, ledger.OpReject, ledger.OpRedact, ledger.OpPolicy, ledger.OpSettle,
	}
	rels = []ledger.Rel{ledger.Supersedes, ledger.Supersedes, ledger.Because, ledger.Evidence}
)

// Draw returns an event with no position. It is valid, but need not be one that
// a writer would be allowed. earlier is the events that it may refer to.
func Draw(t *rapid.T, earlier []ledger.Event) ledger.Event {
	entries := Entries()
	entry := rapid.SampledFrom(entries).Draw(t, "entry")
	e := entry.Add(rapid.IntRange(0, 9).Draw(t, "private") == 0)
	e.Actor.Person = rapid.IntRange(0, 2).Draw(t, "person") == 0
	e.Time = time.Unix(rapid.Int64Range(0, 1<<31).Draw(t, "time"), 0)
	e.Op = rapid.SampledFrom(ops).Draw(t, "op")
	switch e.Op {
	case ledger.OpAdd:
		e.Quoted = rapid.Bool().Draw(t, "quoted")
		return e
	case ledger.OpPolicy:
		policy := rapid.SampledFrom([]ledger.Policy{ledger.Rulings, ledger.All, ledger.None}).Draw(t, "policy")
		return ledger.Event{Op: e.Op, Actor: e.Actor, Time: e.Time, Policy: policy}
	case ledger.OpSettle:
		e.Outcome = rapid.SampledFrom([]ledger.Outcome{ledger.Done, ledger.Failed, ledger.NotDone}).Draw(t, "outcome")
	case ledger.OpLink:
		e.Rel = rapid.SampledFrom(rels).Draw(t, "rel")
		others := rapid.SampledFrom(entries).Filter(func(o ledger.Entry) bool { return o.Text != entry.Text })
		e.Target = others.Draw(t, "target").ID()
	}
	e.Scope = ""
	for _, old := range earlier {
		if (old.Entry == e.Entry || old.Target == e.Entry) && old.Op != ledger.OpAdd && rapid.Bool().Draw(t, "ref") {
			e.Refs = append(e.Refs, old.Hash)
		}
	}
	return e
}

// Events returns the logs of three clones that sometimes sync with each other,
// and of which one may be a copy of another.
func Events(t *rapid.T) []ledger.Event {
	var (
		events []ledger.Event
		heads  [3]ledger.Head
		clocks [3]int64
	)
	for i := range heads {
		heads[i].Log = fmt.Sprintf("%032x", i+1)
	}
	for range rapid.IntRange(1, 60).Draw(t, "events") {
		i, other := rapid.IntRange(0, 2).Draw(t, "clone"), rapid.IntRange(0, 2).Draw(t, "other")
		switch rapid.IntRange(0, 19).Draw(t, "contact") {
		case 0:
			heads[i], clocks[i] = heads[other], clocks[other]
		case 1, 2, 3, 4, 5, 6:
			clocks[i] = max(clocks[i], clocks[other])
		}
		clocks[i]++
		events = append(events, heads[i].Append(Draw(t, events), clocks[i]))
	}
	return events
}
