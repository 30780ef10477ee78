package entries

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Redact erases the text of an entry for good, with the reasons given about it
// and its copies in the trail; or it erases one step of the trail. From an
// agent, a request to erase an entry becomes a [view.Challenge].
//
// Whoever guesses the text can still confirm it by the id, and copies may exist
// elsewhere, so a secret must also be rotated.
func Redact(ctx context.Context, l *txn.Ledger, id string) (view.Entry, error) {
	if session, seq, ok := store.ParseStepRef(id); ok {
		return redactStep(ctx, l, session, seq)
	}
	return judgeOne(ctx, l, id, "", ledger.OpRedact)
}

func redactStep(ctx context.Context, l *txn.Ledger, session int64, seq int) (e view.Entry, err error) {
	if !l.Actor.Person {
		return e, ledger.NeedsPerson("redact the trail")
	}
	err = l.WriteExisting(ctx, func(tx *txn.Tx) error {
		step, client, err := tx.FindStep(session, seq)
		if err != nil {
			return err
		}
		if err := tx.SaveSession(tx.Loaded[step.Session.Key()]); err != nil {
			return err
		}
		if err := noteEntriesQuoting(tx, step); err != nil {
			return err
		}
		erased, err := tx.Store.EraseStep(session, step)
		if err != nil {
			return err
		}
		e = view.StepEntry(erased, client)
		return nil
	})
	return e, err
}

// noteEntriesQuoting tells the person which entries quote a step that is being erased.
// They are not erased with it, since they may have been approved and shared.
func noteEntriesQuoting(tx *txn.Tx, step trail.Step) error {
	records, err := tx.Store.Records(store.Query{Kinds: ledger.Authored()})
	if err != nil {
		return err
	}
	source := ledger.Source{Session: step.Session.Key(), Step: step.Seq}
	for _, r := range records {
		if r.Source == source && r.Status != ledger.Redacted {
			tx.Note("the %s %s was distilled from this step, and still quotes it; "+
				"to erase that too: baton redact %[2]s", r.Kind, r.Ref)
		}
	}
	return nil
}

// eraseCopies erases an entry's text from the trail, if it is now redacted.
func eraseCopies(tx *txn.Tx, before ledger.Record) error {
	after, _, err := tx.Store.Record(before.ID)
	if err != nil || after.Status != ledger.Redacted {
		return err
	}
	receipts, err := tx.Store.Lookup(after.Evidence...)
	if err != nil {
		return err
	}
	for _, r := range receipts {
		if r.Kind == ledger.Receipt && r.Status != ledger.Redacted {
			tx.Note("its receipt has the command and its output, and is not erased: baton redact %s", r.Ref)
		}
	}
	if before.Kind == ledger.Value && before.Entry.Text != "" {
		tx.Note("other versions may hold the same text, and are not erased: baton log --key %q", before.Entry.Text)
	}
	syncer.DropSyncObjects(tx.Ledger)
	step, err := view.QuotedStep(tx, before)
	if err != nil {
		return err
	}
	quoted := distill.Originals(step, before.Entry.Quote)
	return tx.Store.EraseFromTrail(append(quoted, before.Entry.DistinctTexts()...))
}

// ingestAuthors saves the trail of the sessions that wrote the entries which are
// about to be erased. Text still unread in a transcript would come back later.
func ingestAuthors(ctx context.Context, l *txn.Ledger, ids []string, verdict ledger.Op) {
	if !l.Actor.Person { // an agent's verdict erases nothing
		return
	}
	var records []ledger.Record
	_ = l.Read(ctx, func(tx *txn.Tx) (err error) { // the write will meet the same error
		records, err = view.ResolveAll(tx, view.BareIDs(ids))
		return err
	})
	asksToRedact := func(c ledger.Challenge) bool { return c.Op == ledger.OpRedact }
	for _, r := range records {
		approvesRedaction := verdict == ledger.OpApprove && slices.ContainsFunc(r.Challenges, asksToRedact)
		if verdict == ledger.OpRedact || approvesRedaction {
			l.IngestSessionOf(ctx, r.Actor)
		}
	}
}
