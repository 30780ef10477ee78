package entries

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Restate completes a draft that has no text from the one constraint that it supersedes. It takes the
// words, and whichever of the reason, the paths and the scope the draft lacks, but not the hold. So
// adding the result puts a hold on a rule, or takes it off.
func Restate(ctx context.Context, l *txn.Ledger, d Draft) (Draft, error) {
	kind, err := ledger.ParseKind(d.Kind)
	if err != nil {
		return d, err
	}
	if kind != ledger.Constraint || len(d.Supersedes) != 1 {
		return d, ledger.Invalidf("the text is missing; the form is: baton add KIND TEXT")
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		r, err := tx.Store.Resolve(d.Supersedes[0])
		if err != nil {
			return err
		}
		if r.Kind != ledger.Constraint || !r.Status.Live() || !tx.MaySee(r) {
			return ledger.Invalidf("%s is no constraint in force, so its words are not taken; give the text", r.Ref)
		}
		old, err := view.EntryOf(tx, r)
		if err != nil {
			return err
		}
		d.takeFrom(old, l.Tree.Root)
		if d.Hold == old.Hold && d.Why == old.Why && d.Task == old.Task && samePaths(l, d.On, old.On) {
			return ledger.Invalidf("%s is like that already; give a new text, or add or drop --hold", r.Ref)
		}
		return nil
	})
	return d, err
}

func (d *Draft) takeFrom(old view.Entry, root string) {
	d.Text = old.Text
	d.Why = cmp.Or(d.Why, old.Why)
	d.Private = d.Private || old.Private
	if !d.Project && d.Task == "" {
		d.Project, d.Task = old.Task == "", old.Task
	}
	if len(d.On) > 0 {
		return
	}
	for _, path := range old.On {
		d.On = append(d.On, filepath.Join(root, path))
	}
}

func samePaths(l *txn.Ledger, given, stored []string) bool {
	paths, err := l.RelativePaths(given)
	slices.Sort(paths)
	return err == nil && slices.Equal(paths, stored)
}

// supersedeWithoutHold makes a hold replace the rule that differs from it in nothing else, so that
// adding a rule again with a hold does not leave two.
func supersedeWithoutHold(tx *txn.Tx, a *ledger.Addition) error {
	if !a.Entry.Hold {
		return nil
	}
	plain := a.Entry
	plain.Hold = false
	r, _, err := tx.Store.Record(plain.ID())
	if err != nil || !r.Status.Live() || !tx.MaySee(r) {
		return err
	}
	a.Private = a.Private || r.Private
	if !slices.ContainsFunc(a.Supersedes, func(old ledger.Record) bool { return old.ID == r.ID }) {
		a.Supersedes = append(a.Supersedes, r)
	}
	return nil
}
