package ops

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// Revise approves a proposal in a person's own wording: an entry with the texts of c
// replaces it, and takes over its kind, files, scope and links. If the texts are the
// proposal's own, that is approved. It is for a person only.
func (l *Ledger) Revise(ctx context.Context, id string, c Content) (e Entry, err error) {
	if !l.actor.Person {
		return e, ledger.NeedsPerson("revise a proposal")
	}
	err = l.amend(ctx, func(o *op) error {
		seen, err := o.resolveSeen(id)
		if err != nil {
			return err
		}
		revised, err := o.revise(seen[0], c)
		if err != nil {
			return err
		}
		// It still waits if it is the proposal itself, or an agent had proposed these words too.
		if r, _, err := o.tx.Record(revised); err != nil {
			return err
		} else if r.Status == ledger.Proposed {
			if err := o.judge(revised, "", ledger.OpApprove); err != nil {
				return err
			}
		}
		e, err = o.reload(revised)
		return err
	})
	return e, err
}

func (o *op) revise(r ledger.Record, c Content) (ledger.Hash, error) {
	if r.Status != ledger.Proposed {
		return "", ledger.Refusedf("%s is %s, and only a proposal can be revised; add an entry that supersedes it", r.Ref, r.Status)
	}
	entry := c.entry(r.Kind)
	entry.Scope, entry.On = r.Scope, r.Entry.On
	entry, err := entry.Normalize()
	if err != nil || reflect.DeepEqual(contentOf(ledger.Record{State: r.State, Entry: entry}), contentOf(r)) {
		return r.ID, err
	}
	a := ledger.Addition{Entry: entry, Person: true, Private: r.Private, Reopen: true, Restate: true, Supersedes: []ledger.Record{r}}
	if a.Because, err = o.tx.Lookup(r.Because...); err != nil {
		return "", err
	}
	if a.Evidence, err = o.tx.Lookup(r.Evidence...); err != nil {
		return "", err
	}
	if r.Distilled && r.Private {
		if err := o.standIn(&a, r); err != nil {
			return "", err
		}
	}
	task, _, err := o.tx.Record(cmp.Or(r.Scope.Task(), r.Task))
	if err == nil {
		_, err = o.add(a, task)
	}
	if err == nil {
		err = o.prove(entry.ID(), a.Evidence...)
	}
	return entry.ID(), err
}

// standIn shares the revision of a distilled entry, as an approval would. It then cannot
// link to that, which stays private and is closed instead.
func (o *op) standIn(a *ledger.Addition, r ledger.Record) error {
	targets := slices.Clone(r.Replaces)
	for _, c := range r.Challenges {
		if c.Op == ledger.OpLink {
			targets = append(targets, c.Target)
		}
	}
	replaced, err := o.tx.Lookup(targets...)
	if err != nil {
		return err
	}
	a.Private, a.Supersedes = false, slices.DeleteFunc(replaced, func(old ledger.Record) bool { return old.Private })
	return o.judge(r.ID, "a person reworded it as "+a.Entry.ID().Short(), ledger.OpClose)
}

// Keep ends a conflict in favour of an entry. It closes those that contend with it,
// and approves it if it is a proposal that asks for nothing more. It is for a person only.
func (l *Ledger) Keep(ctx context.Context, id string) (e Entry, err error) {
	if !l.actor.Person {
		return e, ledger.NeedsPerson("settle a conflict")
	}
	err = l.amend(ctx, func(o *op) error {
		seen, err := o.resolveSeen(id)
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
			if err := o.judge(other, why, ledger.OpClose); err != nil {
				return err
			}
		}
		if r.Status == ledger.Proposed && len(r.Challenges) == 0 {
			if err := o.judge(r.ID, "", ledger.OpApprove); err != nil {
				return err
			}
		}
		e, err = o.reload(r.ID)
		return err
	})
	return e, err
}
