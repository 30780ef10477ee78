package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// This file lists what waits for a person.

// Pending returns the proposals and the challenged entries of every task, newest first.
func (l *Ledger) Pending(ctx context.Context, f Filter) (list []Entry, err error) {
	err = l.read(ctx, func(o *op) error {
		list, err = o.entries(o.pendingPage(f))
		return err
	})
	return list, err
}

func (o *op) pending() store.Query { return o.onlyVisible(store.Query{Pending: true}) }

func (o *op) pendingPage(f Filter) ([]ledger.Record, error) {
	q, err := f.query()
	if err != nil {
		return nil, err
	}
	q.Pending, q.Live = true, false
	q = o.onlyVisible(q)
	if f.Kind == "" {
		q.Kinds = nil
	}
	return o.page(q, f.After)
}

// An Agenda is all that waits for a person, in any task.
type Agenda struct {
	Proposals []Proposal `json:"proposals"` // as [Ledger.Pending] lists them
	Disputes
}

// A Proposal is an entry that waits for a verdict.
type Proposal struct {
	Entry
	// Occasion is the step of the trail that it was distilled from, or else the last
	// turn that its session was given before it. Only the clone that wrote it has that.
	Occasion *Entry `json:"occasion,omitempty"`
}

// Disputes are what no approval settles. Each list has the newest 20 at most.
type Disputes struct {
	// Conflicts holds groups of live entries that replace the same one; see [Ledger.Keep].
	Conflicts [][]Entry `json:"conflicts"`
	InDoubt   []Effect  `json:"in_doubt"`
}

const mostDisputes = 20

// Agenda returns what waits for a person. The filter applies to the proposals.
func (l *Ledger) Agenda(ctx context.Context, f Filter) (a Agenda, err error) {
	err = l.glancing(recentSteps).read(ctx, func(o *op) error {
		records, err := o.pendingPage(f)
		a.Proposals = make([]Proposal, len(records))
		for i := 0; i < len(records) && err == nil; i++ {
			if a.Proposals[i].Entry, err = o.entry(records[i]); err == nil {
				a.Proposals[i].Occasion, err = o.occasion(records[i])
			}
		}
		if err == nil {
			a.Disputes, err = o.disputes(nil)
		}
		return err
	})
	return a, err
}

func (o *op) occasion(r ledger.Record) (*Entry, error) {
	if r.Source.Session != "" {
		step, ok, err := o.tx.Step(r.Source.Session, r.Source.Step)
		if !ok {
			return nil, err
		}
		return new(stepEntry(step.Step, step.Client)), nil
	}
	author := trail.Session{Client: r.Actor.Client, ID: r.Actor.Session}
	if author.ID == "" || r.Origin != nil || r.Status != ledger.Proposed {
		return nil, nil
	}
	stored, _, err := o.tx.Session(author.Key())
	if err != nil {
		return nil, err
	}
	turn, found, err := o.tx.TurnBefore(stored.N, r.Added)
	if stored.Last.Before(r.Added) && err == nil { // the turn may still be only in the transcript
		if s, unreadable := o.catchUp(author); unreadable == nil && !s.behind {
			for _, step := range s.steps {
				if step.Kind == trail.Turn && !step.At.After(r.Added) {
					turn.Step, found = step, true
				}
			}
		}
	}
	if !found {
		return nil, err
	}
	e := stepEntry(turn.Step, author.Client)
	if stored.N == 0 {
		e.ID, e.Ref = "", "" // a step has no id until its session is saved
	}
	return &e, err
}

// disputes returns the conflicts within scopes, or within any for nil, and all effects in doubt.
func (o *op) disputes(scopes []ledger.Scope) (d Disputes, err error) {
	d = Disputes{Conflicts: [][]Entry{}, InDoubt: []Effect{}}
	groups, err := o.conflicts()
	for _, group := range groups {
		if err == nil && len(d.Conflicts) < mostDisputes &&
			(scopes == nil || slices.ContainsFunc(group, func(r ledger.Record) bool { return slices.Contains(scopes, r.Scope) })) {
			var entries []Entry
			entries, err = o.entries(group, nil)
			d.Conflicts = append(d.Conflicts, entries)
		}
	}
	if err != nil {
		return d, err
	}
	doubtful, err := o.inDoubt()
	for i := 0; i < min(len(doubtful), mostDisputes) && err == nil; i++ {
		var e Effect
		e, err = o.effect(doubtful[i])
		d.InDoubt = append(d.InDoubt, e)
	}
	return d, err
}

// conflicts returns each contended entry with those that it contends with, unless an
// earlier group has it.
func (o *op) conflicts() (groups [][]ledger.Record, err error) {
	records, err := o.tx.Records(o.onlyVisible(store.Query{InConflict: true}))
	listed := map[ledger.Hash]bool{}
	for i := 0; i < len(records) && err == nil; i++ {
		if listed[records[i].ID] {
			continue
		}
		var others []ledger.Record
		others, err = o.tx.Lookup(records[i].Conflicts...)
		for _, other := range others {
			listed[other.ID] = true
		}
		groups = append(groups, append(o.visible(others), records[i]))
	}
	return groups, err
}

func (o *op) inDoubt() ([]ledger.Record, error) {
	open, err := o.unsettled()
	return slices.DeleteFunc(open, func(r ledger.Record) bool { return o.stateOf(r) != inDoubt }), err
}

// A Pulse is a cheap sign of a ledger's state, for a display that keeps itself up to date.
type Pulse struct {
	// Revision changes when the ledger or the saved trail does, but not with the worktree.
	Revision string `json:"revision"`
	// These count what an [Agenda] would list.
	Pending   int `json:"pending"`
	Conflicts int `json:"conflicts"`
	InDoubt   int `json:"in_doubt"`
}

// Pulse reads neither the worktree nor a transcript.
func (l *Ledger) Pulse(ctx context.Context) (p Pulse, err error) {
	err = l.read(ctx, func(o *op) error {
		events, err1 := o.tx.Arrivals()
		steps, err2 := o.tx.TrailRevision()
		pending, err3 := o.tx.Count(o.pending())
		conflicts, err4 := o.conflicts()
		doubtful, err5 := o.inDoubt()
		// An effect comes into doubt with no event, when its process dies.
		p = Pulse{Revision: fmt.Sprintf("%d.%d.%d", events, steps, len(doubtful)), Pending: pending, Conflicts: len(conflicts), InDoubt: len(doubtful)}
		return cmp.Or(err1, err2, err3, err4, err5)
	})
	return p, err
}
