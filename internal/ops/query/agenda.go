package query

import (
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Pending returns the proposals and the challenged entries of every task, newest first.
func Pending(ctx context.Context, l *txn.Ledger, f view.Filter) (list []view.Entry, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		found, err := pendingRecords(tx, f)
		if err != nil {
			return err
		}
		list, err = view.EntriesOf(tx, found)
		return err
	})
	return list, err
}

// pendingRecords returns the page that f asks for of the entries that wait for review.
func pendingRecords(tx *txn.Tx, f view.Filter) ([]ledger.Record, error) {
	q, err := f.ToQuery()
	if err != nil {
		return nil, err
	}
	q.Pending = true
	q.Live = false
	q = tx.OnlyVisible(q)
	if f.Kind == "" {
		q.Kinds = nil
	}
	return view.PageOf(tx, q, f.After)
}

// CountPending returns how many entries wait for review.
func CountPending(tx *txn.Tx) (int, error) {
	return tx.Store.Count(tx.OnlyVisible(store.Query{Pending: true}))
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

const maxDisputes = 20

// AgendaOf returns what waits for a person. The filter applies to the proposals.
func AgendaOf(ctx context.Context, l *txn.Ledger, f view.Filter) (a Agenda, err error) {
	err = l.Limited(txn.RecentSteps).Read(ctx, func(tx *txn.Tx) error {
		records, err := pendingRecords(tx, f)
		if err != nil {
			return err
		}
		a.Proposals = make([]Proposal, len(records))
		for i, r := range records {
			a.Proposals[i].Entry, err = view.EntryOf(tx, r)
			if err != nil {
				return err
			}
			a.Proposals[i].Occasion, err = occasion(tx, r)
			if err != nil {
				return err
			}
		}
		a.Disputes, err = disputes(tx, nil)
		return err
	})
	return a, err
}

// occasion returns a proposal's [Proposal.Occasion], or nil if this clone does not have it.
func occasion(tx *txn.Tx, r ledger.Record) (*view.Entry, error) {
	if r.Source.Session != "" {
		step, found, err := tx.Store.Step(r.Source.Session, r.Source.Step)
		if err != nil || !found {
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
	if err != nil {
		return nil, err
	}
	if stored.Last.Before(r.Added) { // the turn may still be only in the transcript
		if unsaved, ok := transcriptTurnBefore(tx, author, r.Added); ok {
			turn.Step = unsaved
			found = true
		}
	}
	if !found {
		return nil, nil
	}
	e := view.StepEntry(turn.Step, author.Client)
	if stored.N == 0 {
		e.ID, e.Ref = "", "" // a step has no id until its session is saved
	}
	return &e, nil
}

// transcriptTurnBefore returns the last turn that a session was given by time t. It finds
// none if the transcript cannot be read to its end.
func transcriptTurnBefore(tx *txn.Tx, session trail.Session, t time.Time) (trail.Step, bool) {
	s, err := tx.CatchUp(session)
	if err != nil || s.Behind {
		return trail.Step{}, false
	}
	for _, step := range slices.Backward(s.Steps) {
		if step.Kind == trail.Turn && !step.At.After(t) {
			return step, true
		}
	}
	return trail.Step{}, false
}

// disputes returns the conflicts within scopes, or within any for nil, and all effects in doubt.
func disputes(tx *txn.Tx, scopes []ledger.Scope) (Disputes, error) {
	d := Disputes{Conflicts: [][]view.Entry{}, InDoubt: []view.Effect{}}
	groups, err := conflicts(tx)
	if err != nil {
		return d, err
	}
	inScope := func(r ledger.Record) bool { return scopes == nil || slices.Contains(scopes, r.Scope) }
	for _, group := range groups {
		if len(d.Conflicts) == maxDisputes {
			break
		}
		if !slices.ContainsFunc(group, inScope) {
			continue
		}
		contenders, err := view.EntriesOf(tx, group)
		if err != nil {
			return d, err
		}
		d.Conflicts = append(d.Conflicts, contenders)
	}
	doubtful, err := inDoubt(tx)
	if err != nil {
		return d, err
	}
	for _, r := range doubtful[:min(len(doubtful), maxDisputes)] {
		effect, err := view.EffectOf(tx, r)
		if err != nil {
			return d, err
		}
		d.InDoubt = append(d.InDoubt, effect)
	}
	return d, nil
}

// conflicts returns groups of entries that contend with each other. An entry that is in an
// earlier group starts none of its own.
func conflicts(tx *txn.Tx) ([][]ledger.Record, error) {
	records, err := tx.Store.Records(tx.OnlyVisible(store.Query{InConflict: true}))
	if err != nil {
		return nil, err
	}
	var groups [][]ledger.Record
	listed := map[ledger.Hash]bool{}
	for _, r := range records {
		if listed[r.ID] {
			continue
		}
		others, err := tx.Store.Lookup(r.Conflicts...)
		if err != nil {
			return nil, err
		}
		for _, other := range others {
			listed[other.ID] = true
		}
		groups = append(groups, append(tx.Visible(others), r))
	}
	return groups, nil
}

func inDoubt(tx *txn.Tx) ([]ledger.Record, error) {
	open, err := view.UnsettledEffects(tx)
	return slices.DeleteFunc(open, func(r ledger.Record) bool { return view.EffectState(tx, r) != view.InDoubt }), err
}
