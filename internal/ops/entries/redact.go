package entries

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/unshare"
	"github.com/baton/baton/internal/ops/view"
)

// Redact erases the text of an entry for good, with the reasons given about it
// and its copies in the trail; or it erases one step of the trail, and its text from the others.
// Steps that come later lose those texts too. From an agent,
// a request to erase an entry becomes a [view.Challenge].
//
// Whoever guesses the text can still confirm it by the id, and copies may exist
// elsewhere, so a secret must also be rotated.
func Redact(ctx context.Context, l *txn.Ledger, id string) (view.Entry, error) {
	if session, seq, ok := trail.ParseStepRef(id); ok {
		return redactStep(ctx, l, session, seq)
	}
	return judgeOne(ctx, l, id, "", ledger.OpRedact)
}

// LooksLikeID reports whether s has the form of the id of an entry, a step or a session.
func LooksLikeID(s string) bool {
	s = strings.ToLower(strings.TrimSpace(s))
	_, _, isStep := trail.ParseStepRef(s)
	_, _, isSession := trail.ParseSessionRef(s)
	return isStep || isSession || ledger.IsHex(strings.TrimPrefix(s, "baton:"))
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
		return eraseSaid(tx, step)
	})
	return e, err
}

// eraseSaid erases what a redacted step said from the other steps, and tells a person what else has it.
func eraseSaid(tx *txn.Tx, step trail.Step) error {
	said := erasure.Distinct(step.Said())
	if step.Text != "" && !slices.Contains(said, step.Text) {
		tx.Note("its text is too short or ordinary to be erased from other steps")
	}
	var marks []erasure.Mark
	for _, t := range said {
		marks = append(marks, erasure.NewMark(t, "", false)) // only to look with, so they need no salt
	}
	steps, _, err := tx.Store.StepsHolding(erasure.NewSet(marks))
	if err != nil {
		return err
	}
	if len(steps) > 0 {
		tx.Note("its text is also erased from %s", text.Count(len(steps), "other step"))
	}
	records, err := tx.Store.EntriesHolding(erasure.NewSet(marks))
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.Entry.IsShare() {
			continue
		}
		tx.Note("the %s %s has the same text; to erase that too: baton redact %[2]s", r.Kind, r.Ref)
	}
	if err := place.DropCache(tx.StoreDir); err != nil {
		return err
	}
	if err := unshare.Quoting(tx, said); err != nil {
		return err
	}
	return tx.Store.EraseFromTrail(said)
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
	if err != nil || after.Status != ledger.Redacted || tx.ErasingString { // then the rest of its text is no secret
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
	texts := slices.Concat(quoted, before.Entry.DistinctTexts())
	if run := before.Entry.Run; run != nil {
		texts = append(texts, strings.TrimSpace(run.Output))
	}
	if tx.Host != nil { // it has no trail, and marks in one replica's cache would set that apart from the others
		texts = nil
	}
	if err := place.DropCache(tx.StoreDir); err != nil {
		return err
	}
	if err := unshare.Quoting(tx, texts); err != nil {
		return err
	}
	return tx.Store.EraseFromTrail(texts)
}

// WithoutErased returns an entry, whose scope is settled, without erased text. It refuses one that says nothing
// else. An entry that the ledger has stays as it is, so that adding it again still finds it.
func WithoutErased(tx *txn.Tx, e ledger.Entry) (ledger.Entry, error) {
	masked, err := tx.WithoutErased(e)
	if err != nil || reflect.DeepEqual(masked, e) {
		return e, err
	}
	if _, known, err := tx.Store.Record(e.ID()); err != nil || known {
		return e, err
	}
	if masked.Text == secret.Marker {
		return e, ledger.Refusedf("this text was redacted and cannot be added again")
	}
	return masked, nil
}
