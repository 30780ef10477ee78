// Package shared finds the states that people have shared with a branch, and says which are for this worktree.
package shared

import (
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// A Finder looks within one transaction. Its lists have the latest state first.
type Finder struct {
	Ctx   context.Context
	Store *store.Tx
	Tree  worktree.Worktree
	// Stale is the time before which a state counts for a branch only if that still has its commits.
	Stale time.Time
}

// In returns the [Finder] of a transaction.
func In(ctx context.Context, tx *store.Tx, tree worktree.Worktree, stale time.Time) Finder {
	return Finder{Ctx: ctx, Store: tx, Tree: tree, Stale: stale}
}

// lookedAt is how many of a project's latest states are searched for those of a branch.
const lookedAt = 300

// Own returns the states that this clone has shared, of any task.
func (f Finder) Own() ([]ledger.Record, error) { return f.find(store.Query{}, true, anyState) }

// Others returns the states that other clones have shared, of any task.
func (f Finder) Others() ([]ledger.Record, error) { return f.find(store.Query{}, false, anyState) }

// OfTask returns the states of a task that other clones have shared.
func (f Finder) OfTask(task ledger.Hash) ([]ledger.Record, error) {
	if task == "" {
		return nil, nil
	}
	return f.find(store.Query{Scopes: []ledger.Scope{ledger.TaskScope(task)}}, false, anyState)
}

// OfBranch returns the states of unfinished tasks that other clones have shared with the worktree's branch.
func (f Finder) OfBranch() ([]ledger.Record, error) {
	if !f.Tree.InGit() {
		return nil, nil
	}
	var checkout *worktree.Lineage // git is asked only if there is a state to compare
	states, err := f.find(store.Query{Limit: lookedAt}, false, func(r ledger.Record) bool {
		if checkout == nil {
			checkout = new(f.Tree.Lineage(f.Ctx))
		}
		return slices.Contains(checkout.Names, r.Entry.Branch) || checkout.Off && r.Entry.Tip == f.Tree.Commit
	})
	if err != nil {
		return nil, err
	}
	var current []ledger.Record
	for _, r := range states {
		task, _, err := f.Store.Record(r.Scope.Task())
		if err != nil {
			return nil, err
		}
		if task.Status.Live() && f.isCurrent(r) {
			current = append(current, r)
		}
	}
	return current, nil
}

// Task returns the task of the latest of [Finder.OfBranch], or a zero one.
func (f Finder) Task() (ledger.Record, error) {
	states, err := f.OfBranch()
	if err != nil || len(states) == 0 {
		return ledger.Record{}, err
	}
	task, _, err := f.Store.Record(states[0].Scope.Task())
	return task, err
}

// TaskOfTopic is [Finder.Task] for a session that works on a branch. It is zero on a default branch,
// which many unrelated sessions have in common.
func (f Finder) TaskOfTopic(branch string) (ledger.Record, error) {
	task, err := f.Task()
	detached := f.Tree.Branch == "" && (branch == "" || branch == "HEAD")
	if task.ID == "" || detached || branch == f.Tree.Branch && f.Tree.IsTopic(f.Ctx, branch) {
		return task, err
	}
	return ledger.Record{}, err
}

// isCurrent tells a state of this branch from that of an earlier one with the same name.
func (f Finder) isCurrent(r ledger.Record) bool {
	tip := r.Entry.Tip
	if !ledger.IsHex(tip) {
		return r.Added.After(f.Stale)
	}
	if _, behind, known := f.Tree.Distance(f.Ctx, tip); known && behind == 0 {
		return !f.Tree.IsOnTrunk(f.Ctx, tip)
	}
	// Its commits were rebased or are not here yet, unless the branch was begun anew.
	return r.Added.After(f.Stale) && !f.Tree.WasBegunHere(f.Ctx)
}

func anyState(ledger.Record) bool { return true }

func (f Finder) find(q store.Query, own bool, keep func(ledger.Record) bool) ([]ledger.Record, error) {
	q.Kinds = []ledger.Kind{ledger.Handoff}
	q.Live, q.Shared = true, true
	records, err := f.Store.Records(q)
	if err != nil {
		return nil, err
	}
	var states []ledger.Record
	for _, r := range records {
		if !r.Entry.IsShare() || !keep(r) {
			continue
		}
		isOwn, err := f.isOwn(r)
		if err != nil {
			return nil, err
		}
		if isOwn == own {
			states = append(states, r)
		}
	}
	return states, nil
}

func (f Finder) isOwn(r ledger.Record) (bool, error) {
	history, err := f.Store.History(r.ID)
	if err != nil {
		return false, err
	}
	_, own, err := f.Store.LogKey(ledger.AuthorsLog(history))
	return own, err
}
