package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file lists what waits for a person.

// Pending returns the proposals and the challenged entries of every task, newest first.
func Pending(ctx context.Context, l *txn.Ledger, f view.Filter) (list []view.Entry, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		found, err := pendingPage(tx, f)
		if err != nil {
			return err
		}
		list, err = view.EntriesOf(tx, found)
		return err
	})
	return list, err
}

func pending(tx *txn.Tx) store.Query { return tx.OnlyVisible(store.Query{Pending: true}) }

func pendingPage(tx *txn.Tx, f view.Filter) ([]ledger.Record, error) {
	q, err := f.ToQuery()
	if err != nil {
		return nil, err
	}
	q.Pending, q.Live = true, false
	q = tx.OnlyVisible(q)
	if f.Kind == "" {
		q.Kinds = nil
	}
	return view.PageOf(tx, q, f.After)
}

// An Agenda is all that waits for a person, in any task.
type Agenda struct {
	Proposals []Proposal `json:"proposals"` // as [Pending] lists them
	Disputes
}

// A Proposal is an entry that waits for a verdict.
type Proposal struct {
	view.Entry
	// Occasion is the step of the trail that it was distilled from, or else the last
	// turn that its session was given before it. Only the clone that wrote it has that.
	Occasion *view.Entry `json:"occasion,omitempty"`
}

// Disputes are what no approval settles. Each list has the newest 20 at most.
type Disputes struct {
	// Conflicts holds groups of live entries that replace the same one; see [entries.Keep].
	Conflicts [][]view.Entry `json:"conflicts"`
	InDoubt   []view.Effect  `json:"in_doubt"`
}

const mostDisputes = 20

// AgendaOf returns what waits for a person. The filter applies to the proposals.
func AgendaOf(ctx context.Context, l *txn.Ledger, f view.Filter) (a Agenda, err error) {
	err = l.Limited(txn.RecentSteps).Read(ctx, func(tx *txn.Tx) error {
		records, err := pendingPage(tx, f)
		a.Proposals = make([]Proposal, len(records))
		for i := 0; i < len(records) && err == nil; i++ {
			if a.Proposals[i].Entry, err = view.EntryOf(tx, records[i]); err == nil {
				a.Proposals[i].Occasion, err = occasion(tx, records[i])
			}
		}
		if err == nil {
			a.Disputes, err = disputes(tx, nil)
		}
		return err
	})
	return a, err
}

func occasion(tx *txn.Tx, r ledger.Record) (*view.Entry, error) {
	if r.Source.Session != "" {
		step, ok, err := tx.Store.Step(r.Source.Session, r.Source.Step)
		if !ok {
			return nil, err
		}
		return new(view.StepEntry(step.Step, step.Client)), nil
	}
	author := trail.Session{Client: r.Actor.Client, ID: r.Actor.Session}
	if author.ID == "" || r.Origin != nil || r.Status != ledger.Proposed {
		return nil, nil
	}
	stored, _, err := tx.Store.Session(author.Key())
	if err != nil {
		return nil, err
	}
	turn, found, err := tx.Store.TurnBefore(stored.N, r.Added)
	if stored.Last.Before(r.Added) && err == nil { // the turn may still be only in the transcript
		if s, unreadable := tx.CatchUp(author); unreadable == nil && !s.Behind {
			for _, step := range s.Steps {
				if step.Kind == trail.Turn && !step.At.After(r.Added) {
					turn.Step, found = step, true
				}
			}
		}
	}
	if !found {
		return nil, err
	}
	e := view.StepEntry(turn.Step, author.Client)
	if stored.N == 0 {
		e.ID, e.Ref = "", "" // a step has no id until its session is saved
	}
	return &e, err
}

// disputes returns the conflicts within scopes, or within any for nil, and all effects in doubt.
func disputes(tx *txn.Tx, scopes []ledger.Scope) (d Disputes, err error) {
	d = Disputes{Conflicts: [][]view.Entry{}, InDoubt: []view.Effect{}}
	groups, err := conflicts(tx)
	for _, group := range groups {
		if err == nil && len(d.Conflicts) < mostDisputes &&
			(scopes == nil || slices.ContainsFunc(group, func(r ledger.Record) bool { return slices.Contains(scopes, r.Scope) })) {
			var entries []view.Entry
			entries, err = view.EntriesOf(tx, group)
			d.Conflicts = append(d.Conflicts, entries)
		}
	}
	if err != nil {
		return d, err
	}
	doubtful, err := inDoubt(tx)
	for i := 0; i < min(len(doubtful), mostDisputes) && err == nil; i++ {
		var e view.Effect
		e, err = view.EffectOf(tx, doubtful[i])
		d.InDoubt = append(d.InDoubt, e)
	}
	return d, err
}

// conflicts returns each contended entry with those that it contends with, unless an
// earlier group has it.
func conflicts(tx *txn.Tx) (groups [][]ledger.Record, err error) {
	records, err := tx.Store.Records(tx.OnlyVisible(store.Query{InConflict: true}))
	listed := map[ledger.Hash]bool{}
	for i := 0; i < len(records) && err == nil; i++ {
		if listed[records[i].ID] {
			continue
		}
		var others []ledger.Record
		others, err = tx.Store.Lookup(records[i].Conflicts...)
		for _, other := range others {
			listed[other.ID] = true
		}
		groups = append(groups, append(tx.Visible(others), records[i]))
	}
	return groups, err
}

func inDoubt(tx *txn.Tx) ([]ledger.Record, error) {
	open, err := view.UnsettledEffects(tx)
	return slices.DeleteFunc(open, func(r ledger.Record) bool { return view.StateOf(tx, r) != view.InDoubt }), err
}

// A ChangeSummary is a cheap sign of a ledger's state, for a display that keeps itself up to date.
type ChangeSummary struct {
	// Revision changes when the ledger or the saved trail does, but not with the worktree.
	Revision string `json:"revision"`
	// These count what an [Agenda] would list.
	Pending   int `json:"pending"`
	Conflicts int `json:"conflicts"`
	InDoubt   int `json:"in_doubt"`
}

// ChangeSummaryOf reads neither the worktree nor a transcript.
func ChangeSummaryOf(ctx context.Context, l *txn.Ledger) (p ChangeSummary, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		events, err1 := tx.Store.Arrivals()
		steps, err2 := tx.Store.TrailRevision()
		pending, err3 := tx.Store.Count(pending(tx))
		conflicts, err4 := conflicts(tx)
		doubtful, err5 := inDoubt(tx)
		// An effect comes into doubt with no event, when its process dies.
		p = ChangeSummary{Revision: fmt.Sprintf("%d.%d.%d", events, steps, len(doubtful)), Pending: pending, Conflicts: len(conflicts), InDoubt: len(doubtful)}
		return cmp.Or(err1, err2, err3, err4, err5)
	})
	return p, err
}
