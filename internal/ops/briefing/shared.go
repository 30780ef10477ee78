package briefing

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/share"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
)

// SharedFor returns the states from other clones that a brief of a task shows, the latest first. On a topic branch
// those of the branch count too, since the reader may have had a task of its own before they arrived.
func SharedFor(tx *txn.Tx, task ledger.Record) ([]ledger.Record, error) {
	const most = 3
	states, err := tx.Shared().OfTask(task.ID)
	if err != nil {
		return nil, err
	}
	ofBranch, err := sharedWithBranch(tx, task)
	if err != nil {
		return nil, err
	}
	states = append(states, ofBranch...)
	slices.SortStableFunc(states, func(a, b ledger.Record) int { return cmp.Compare(b.Clock, a.Clock) })
	return states[:min(len(states), most)], nil
}

// sharedWithBranch returns the states of other tasks that are on the same topic branch as a task.
func sharedWithBranch(tx *txn.Tx, task ledger.Record) ([]ledger.Record, error) {
	branch := tx.Tree.Branch
	if branch != "" && !worktree.MayBeTopic(branch) {
		return nil, nil
	}
	states, err := tx.Shared().OfBranch()
	states = slices.DeleteFunc(states, func(r ledger.Record) bool { return r.Scope.Task() == task.ID })
	if err != nil || len(states) == 0 || branch != "" && !tx.Tree.IsTopic(tx.Ctx, branch) {
		return nil, err
	}
	current, err := tx.CurrentTask()
	if err != nil || current.ID != task.ID || tx.NamedTask() != "" {
		return nil, err
	}
	return states, nil
}

// addShared fills in the states of a brief, and has it take the entries of their tasks too.
func addShared(tx *txn.Tx, in *brief.Input, req *Request) error {
	if req.Audience == brief.Fresh {
		return nil
	}
	states, err := SharedFor(tx, req.Task)
	if err != nil {
		return err
	}
	for _, r := range states {
		if req.Audience == brief.Resumed && !r.Added.After(req.Since) {
			continue
		}
		s, err := sharedOf(tx, r)
		if err != nil {
			return err
		}
		in.Shared = append(in.Shared, s)
		if r.Scope.Task() != req.Task.ID && !slices.Contains(req.scopes, r.Scope) {
			req.scopes = append(req.scopes, r.Scope)
		}
	}
	return nil
}

// sharedOf returns the state in an entry, without what was erased in this clone.
func sharedOf(tx *txn.Tx, r ledger.Record) (brief.Shared, error) {
	erased, err := tx.Store.Erased()
	return brief.Shared{
		State:  share.Parse(r.Entry.Why).Masked(erased.Mask),
		Ref:    r.Ref,
		By:     r.Entry.By,
		Branch: r.Entry.Branch,
		Commit: r.Commit,
		At:     r.Added,
	}, err
}

// Recorded returns the live entries of a task that are not private, as the sections of a state.
func Recorded(tx *txn.Tx, task ledger.Record) (share.State, error) {
	records, err := tx.Store.Records(store.Query{
		Kinds:  ledger.Authored(),
		Scopes: txn.ScopesOf(task.ID),
		Live:   true,
		Shared: true,
	})
	if err != nil {
		return share.State{}, err
	}
	in := brief.Input{Budget: brief.Unlimited, Now: tx.Now}
	for _, r := range records {
		if r.Scope == ledger.Project && r.Task != task.ID {
			continue
		}
		e, err := EntryFor(tx, r, true)
		if err != nil {
			return share.State{}, err
		}
		in.Entries = append(in.Entries, e)
	}
	return brief.Recorded(in), nil
}
