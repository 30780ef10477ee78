package everywhere

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Add records a constraint or a profile for all the user's projects, and reports whether that changed
// anything. It takes the draft's kind, text, reason, Supersedes and Reopen. It is for a person only.
func Add(ctx context.Context, l *txn.Ledger, d entries.Draft) (e view.Entry, changed bool, err error) {
	if !l.IsPerson() {
		return e, false, ledger.NeedsPerson("record something for all projects")
	}
	entry, err := entryOf(l, d)
	if err != nil {
		return e, false, err
	}
	own, err := Open(ctx, l)
	if err != nil {
		return e, false, err
	}
	write := own.Write
	if len(d.Supersedes) > 0 { // a wrong id creates no ledger
		write = own.WriteExisting
	}
	err = write(ctx, func(tx *txn.Tx) (err error) {
		add := ledger.Addition{Private: true, Person: true, Reopen: d.Reopen}
		add.Entry, err = entries.WithoutErased(tx, entry)
		if err != nil {
			return err
		}
		add.Supersedes, err = view.ResolveAll(tx, d.Supersedes)
		if err != nil {
			return ledger.NotFoundf(
				"what is for all projects supersedes only what baton log --everywhere lists: %v", err)
		}
		changed, err = entries.AddResolved(tx, add, ledger.Record{})
		if err != nil {
			return err
		}
		e, err = view.Reload(tx, add.Entry.ID())
		return err
	})
	return e, changed, err
}

// entryOf returns the normalized entry of a draft, unless the draft names something of one project.
func entryOf(l *txn.Ledger, d entries.Draft) (ledger.Entry, error) {
	kind, err := ledger.ParseKind(d.Kind)
	switch {
	case err != nil:
		return ledger.Entry{}, err
	case kind != ledger.Constraint && kind != ledger.Profile:
		return ledger.Entry{}, ledger.Invalidf(
			"a %s belongs to one project; a constraint or a profile can be for all", kind)
	case d.Project, d.Task != "", d.Hold, len(d.On)+len(d.Because)+len(d.Evidence) > 0:
		return ledger.Entry{}, ledger.Invalidf("--on, --hold, --project, --task, --because and --evidence " +
			"are about one project; drop them, or --everywhere")
	}
	entry := d.ToEntry(kind)
	entry.Scope = ledger.Everywhere
	if err := l.Secrets.Known().MaskFields(&entry); err != nil {
		return ledger.Entry{}, err
	}
	return entry.Normalize()
}

// Close is [entries.Close] for an entry of the project, or of all projects.
func Close(ctx context.Context, l *txn.Ledger, id, why string) (view.Entry, error) {
	keeper, err := ledgerToChange(ctx, l, id)
	if err != nil {
		return view.Entry{}, err
	}
	return entries.Close(ctx, keeper, id, why)
}

// Redact is [entries.Redact] for an entry of the project, or of all projects. The text of the
// latter is erased from this project's trail too.
func Redact(ctx context.Context, l *txn.Ledger, id string) (view.Entry, error) {
	keeper, err := ledgerToChange(ctx, l, id)
	if err != nil {
		return view.Entry{}, err
	}
	if keeper == l {
		return entries.Redact(ctx, l, id)
	}
	if err := eraseFromTrail(ctx, l, keeper, id); err != nil { // first, while the text is known
		return view.Entry{}, err
	}
	e, err := entries.Redact(ctx, keeper, id)
	if err == nil {
		l.Notify("the trails of your other projects may quote it; to erase it there, run baton redact in each")
	}
	return e, err
}

func eraseFromTrail(ctx context.Context, project, own *txn.Ledger, id string) error {
	if !store.Exists(project.StoreDir) {
		return nil
	}
	var r ledger.Record
	err := own.Read(ctx, func(tx *txn.Tx) (err error) {
		r, err = tx.Store.Resolve(id)
		return err
	})
	if err != nil {
		return err
	}
	return project.WriteExisting(ctx, func(tx *txn.Tx) error {
		return tx.Store.EraseFromTrail(r.Entry.DistinctTexts())
	})
}

// ledgerToChange is [LedgerOf], but refuses an agent the ledger for all projects.
func ledgerToChange(ctx context.Context, l *txn.Ledger, id string) (*txn.Ledger, error) {
	keeper, err := LedgerOf(ctx, l, id)
	if err == nil && keeper != l && !l.IsPerson() {
		return nil, ledger.NeedsPerson("change what is for all projects")
	}
	return keeper, err
}
