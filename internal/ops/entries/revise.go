package entries

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Revise approves a proposal in a person's own wording: an entry with the texts of c
// replaces it, and takes over its kind, files, hold, scope and links, also those of what rests on it.
// If the texts are the proposal's own, that is approved. It is for a person only.
func Revise(ctx context.Context, l *txn.Ledger, id string, c view.Content) (e view.Entry, err error) {
	if !l.Actor.Person {
		return e, ledger.NeedsPerson("revise a proposal")
	}
	err = l.WriteExisting(ctx, func(tx *txn.Tx) error {
		seen, err := view.ResolveSeen(tx, id)
		if err != nil {
			return err
		}
		revisedID, err := revise(tx, seen[0], c)
		if err != nil {
			return err
		}
		revised, _, err := tx.Store.Record(revisedID)
		if err != nil {
			return err
		}
		// It is still a proposal if its words did not change, or an agent had proposed the new ones too.
		if revised.Status == ledger.Proposed {
			if err := ApplyVerdict(tx, revisedID, "", ledger.OpApprove); err != nil {
				return err
			}
		}
		if err := moveDependents(tx, seen[0].ID, revisedID); err != nil {
			return err
		}
		e, err = view.Reload(tx, revisedID)
		return err
	})
	return e, err
}

// revise adds an entry with the texts of c in place of the proposal r, and returns its id.
// If the texts are r's own it adds nothing, and returns r's id.
func revise(tx *txn.Tx, r ledger.Record, c view.Content) (ledger.Hash, error) {
	if r.Status != ledger.Proposed {
		return "", ledger.Refusedf("%s is %s, and only a proposal can be revised; add an entry that supersedes it",
			r.Ref, r.Status)
	}
	entry := c.ToEntry(r.Kind)
	if err := tx.Secrets.Known().MaskFields(&entry); err != nil {
		return "", err
	}
	entry.Scope = r.Scope
	entry.On = r.Entry.On
	entry.Hold = r.Entry.Hold
	entry, err := entry.Normalize()
	if err != nil {
		return "", err
	}
	entry, err = WithoutErased(tx, entry)
	if err != nil {
		return "", err
	}
	if reflect.DeepEqual(view.ContentOf(ledger.Record{State: r.State, Entry: entry}), view.ContentOf(r)) {
		return r.ID, nil
	}

	add := ledger.Addition{
		Entry:      entry,
		Person:     true,
		Private:    r.Private,
		Reopen:     true,
		Restate:    true,
		Supersedes: []ledger.Record{r},
	}
	add.Because, err = tx.Store.Lookup(r.Because...)
	if err != nil {
		return "", err
	}
	add.Evidence, err = tx.Store.Lookup(r.Evidence...)
	if err != nil {
		return "", err
	}
	if r.Distilled && r.Private {
		if err := shareRevision(tx, &add, r); err != nil {
			return "", err
		}
	}
	task, _, err := tx.Store.Record(cmp.Or(r.Scope.Task(), r.Task))
	if err != nil {
		return "", err
	}
	if _, err := AddResolved(tx, add, task); err != nil {
		return "", err
	}
	return entry.ID(), view.Prove(tx, entry.ID(), add.Evidence...)
}

// moveDependents lets the entries that rest on a proposal rest on its revision instead.
func moveDependents(tx *txn.Tx, proposal, revisionID ledger.Hash) error {
	if proposal == revisionID {
		return nil
	}
	revision, _, err := tx.Store.Record(revisionID)
	if err != nil {
		return err
	}
	dependents, err := tx.Store.Dependents(proposal)
	if err != nil {
		return err
	}
	for _, r := range dependents {
		history, err := tx.Store.History(r.ID)
		if err != nil {
			return err
		}
		if err := tx.AppendWhy(ledger.PlanMove(r, history, proposal, revision), ""); err != nil {
			return err
		}
	}
	return nil
}

// shareRevision makes the revision of the distilled entry r a shared one, as an approval
// would. A shared entry cannot link to a private one, so r is closed and not superseded,
// and the revision supersedes the shared entries that r was to replace.
func shareRevision(tx *txn.Tx, revision *ledger.Addition, r ledger.Record) error {
	targets := slices.Clone(r.Replaces)
	for _, c := range r.Challenges {
		if c.Op == ledger.OpLink {
			targets = append(targets, c.Target)
		}
	}
	replaced, err := tx.Store.Lookup(targets...)
	if err != nil {
		return err
	}
	revision.Private = false
	revision.Supersedes = slices.DeleteFunc(replaced, func(old ledger.Record) bool { return old.Private })
	return ApplyVerdict(tx, r.ID, "a person reworded it as "+revision.Entry.ID().Short(), ledger.OpClose)
}

// Keep ends a conflict in favour of an entry. It closes those that contend with it,
// and approves it if it is a proposal that asks for nothing more. It is for a person only.
func Keep(ctx context.Context, l *txn.Ledger, id string) (e view.Entry, err error) {
	if !l.Actor.Person {
		return e, ledger.NeedsPerson("settle a conflict")
	}
	err = l.WriteExisting(ctx, func(tx *txn.Tx) error {
		seen, err := view.ResolveSeen(tx, id)
		if err != nil {
			return err
		}
		r := seen[0]
		if len(r.Conflicts) == 0 {
			return ledger.Refusedf("%s is in no conflict", r.Ref)
		}
		why := "a person kept " + r.Ref + " instead"
		if r.Private { // the reason may be shared, so it must not name a private entry
			why = "a person kept another instead"
		}
		for _, other := range r.Conflicts {
			if err := ApplyVerdict(tx, other, why, ledger.OpClose); err != nil {
				return err
			}
		}
		if r.Status == ledger.Proposed && len(r.Challenges) == 0 {
			if err := ApplyVerdict(tx, r.ID, "", ledger.OpApprove); err != nil {
				return err
			}
		}
		e, err = view.Reload(tx, r.ID)
		return err
	})
	return e, err
}
