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
// replaces it, and takes over its kind, files, scope and links. If the texts are the
// proposal's own, that is approved. It is for a person only.
func Revise(ctx context.Context, l *txn.Ledger, id string, c view.Content) (e view.Entry, err error) {
	if !l.Actor.Person {
		return e, ledger.NeedsPerson("revise a proposal")
	}
	err = l.WriteExisting(ctx, func(tx *txn.Tx) error {
		seen, err := view.ResolveSeen(tx, id)
		if err != nil {
			return err
		}
		revised, err := revise(tx, seen[0], c)
		if err != nil {
			return err
		}
		// It still waits if it is the proposal itself, or an agent had proposed these words too.
		if r, _, err := tx.Store.Record(revised); err != nil {
			return err
		} else if r.Status == ledger.Proposed {
			if err := ApplyVerdict(tx, revised, "", ledger.OpApprove); err != nil {
				return err
			}
		}
		e, err = view.Reload(tx, revised)
		return err
	})
	return e, err
}

func revise(tx *txn.Tx, r ledger.Record, c view.Content) (ledger.Hash, error) {
	if r.Status != ledger.Proposed {
		return "", ledger.Refusedf("%s is %s, and only a proposal can be revised; add an entry that supersedes it", r.Ref, r.Status)
	}
	entry := c.ToEntry(r.Kind)
	entry.Scope, entry.On = r.Scope, r.Entry.On
	entry, err := entry.Normalize()
	if err != nil || reflect.DeepEqual(view.ContentOf(ledger.Record{State: r.State, Entry: entry}), view.ContentOf(r)) {
		return r.ID, err
	}
	a := ledger.Addition{Entry: entry, Person: true, Private: r.Private, Reopen: true, Restate: true, Supersedes: []ledger.Record{r}}
	if a.Because, err = tx.Store.Lookup(r.Because...); err != nil {
		return "", err
	}
	if a.Evidence, err = tx.Store.Lookup(r.Evidence...); err != nil {
		return "", err
	}
	if r.Distilled && r.Private {
		if err := standIn(tx, &a, r); err != nil {
			return "", err
		}
	}
	task, _, err := tx.Store.Record(cmp.Or(r.Scope.Task(), r.Task))
	if err == nil {
		_, err = AddResolved(tx, a, task)
	}
	if err == nil {
		err = view.Prove(tx, entry.ID(), a.Evidence...)
	}
	return entry.ID(), err
}

// standIn shares the revision of a distilled entry, as an approval would. It then cannot
// link to that, which stays private and is closed instead.
func standIn(tx *txn.Tx, a *ledger.Addition, r ledger.Record) error {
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
	a.Private, a.Supersedes = false, slices.DeleteFunc(replaced, func(old ledger.Record) bool { return old.Private })
	return ApplyVerdict(tx, r.ID, "a person reworded it as "+a.Entry.ID().Short(), ledger.OpClose)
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
		r, why := seen[0], "a person kept "+seen[0].Ref+" instead"
		if len(r.Conflicts) == 0 {
			return ledger.Refusedf("%s is in no conflict", r.Ref)
		}
		if r.Private { // the reason may be shared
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
