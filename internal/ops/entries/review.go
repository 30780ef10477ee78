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

// Close withdraws an entry that is done or no longer holds. If an agent
// asks this of what a person wrote or approved, the entry stays as it is and
// gets a [view.Challenge] instead.
func Close(ctx context.Context, l *txn.Ledger, id, why string) (view.Entry, error) {
	list, err := judge(ctx, l, []string{id}, why, ledger.OpClose)
	if err != nil {
		return view.Entry{}, err
	}
	return list[0], nil
}

// Approve accepts proposals, and the challenges that entries carry. It is for a
// person only. A distilled entry stops being private.
func Approve(ctx context.Context, l *txn.Ledger, ids ...string) ([]view.Entry, error) {
	return judge(ctx, l, ids, "", ledger.OpApprove)
}

// Reject turns entries down, which brings back what they superseded. Where an
// entry is no proposal but carries a challenge, it turns down the challenge and
// leaves the entry. It is for a person only, and why may be empty.
func Reject(ctx context.Context, l *txn.Ledger, why string, ids ...string) ([]view.Entry, error) {
	return judge(ctx, l, ids, why, ledger.OpReject)
}

// Redact erases the text of an entry for good, with the reasons given about it
// and its copies in the trail; or it erases one step of the trail. From an
// agent, a request to erase an entry becomes a [view.Challenge].
//
// Whoever guesses the text can still confirm it by the id, and copies may exist
// elsewhere, so a secret must also be rotated.
func Redact(ctx context.Context, l *txn.Ledger, id string) (view.Entry, error) {
	if n, seq, ok := store.ParseStepRef(id); ok {
		return redactStep(ctx, l, n, seq)
	}
	list, err := judge(ctx, l, []string{id}, "", ledger.OpRedact)
	if err != nil {
		return view.Entry{}, err
	}
	return list[0], nil
}

func redactStep(ctx context.Context, l *txn.Ledger, n int64, seq int) (e view.Entry, err error) {
	if !l.Actor.Person {
		return e, ledger.NeedsPerson("redact the trail")
	}
	err = l.WriteExisting(ctx, func(tx *txn.Tx) error {
		step, client, err := tx.FindStep(n, seq)
		if err == nil {
			err = tx.SaveSession(tx.Loaded[step.Session.Key()])
		}
		if err == nil {
			err = noteQuoters(tx, step)
		}
		if err == nil {
			step, err = tx.Store.EraseStep(n, step)
		}
		e = view.StepEntry(step, client)
		return err
	})
	return e, err
}

// judge gives a verdict on each of the entries, or on none.
func judge(ctx context.Context, l *txn.Ledger, ids []string, why string, verdict ledger.Op) (list []view.Entry, err error) {
	j := &JudgeChange{Verdict: verdict, IDs: ids}
	if j.Why, err = ledger.NormalizeText("reason", why); err != nil {
		return nil, err
	}
	ingestAuthors(ctx, l, ids, verdict)
	_, err = l.Submit(ctx, l.WriteExisting, j, func(tx *txn.Tx) (err error) {
		found, err := view.ResolveAll(tx, view.BareIDs(ids))
		if err != nil {
			return err
		}
		list, err = view.EntriesOf(tx, found)
		return err
	})
	return list, err
}

type JudgeChange struct {
	Verdict ledger.Op `json:"verdict"`
	IDs     []string  `json:"ids"`
	Why     string    `json:"why,omitempty"`
}

// SpoolName implements [txn.Change].
func (*JudgeChange) SpoolName() string { return "judge" }

// Apply implements [txn.Change].
func (j *JudgeChange) Apply(tx *txn.Tx) error {
	why, err := ledger.NormalizeText("reason", j.Why)
	if err != nil {
		return err
	}
	records, err := view.ResolveSeen(tx, j.IDs...)
	for i := 0; i < len(records) && err == nil; i++ {
		if records[i].Kind == ledger.Task && j.Verdict == ledger.OpClose {
			err = view.CheckFinished(tx, records[i])
		}
		if err == nil {
			err = ApplyVerdict(tx, records[i].ID, why, j.Verdict)
		}
	}
	return err
}

func ApplyVerdict(tx *txn.Tx, id ledger.Hash, why string, verdict ledger.Op) error {
	before, _, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	events, err := ledger.PlanVerdict(before, verdict, tx.Actor.Person)
	if err == nil {
		err = tx.AppendWhy(events, why)
	}
	if err == nil && verdict == ledger.OpApprove && before.Distilled {
		err = publishDistilled(tx, id)
	}
	if err != nil {
		return err
	}
	return eraseCopies(tx, before)
}

// publishDistilled shares an entry that was private only for want of approval.
func publishDistilled(tx *txn.Tx, id ledger.Hash) error {
	r, _, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	replaced, err := tx.Store.Lookup(r.Replaces...)
	events := ledger.PlanPublish(r, replaced)
	if err == nil && len(events) > 0 && r.Scope != ledger.Project {
		err = tx.PublishTask(r.Scope.Task())
	}
	if err != nil {
		return err
	}
	return tx.Append(events, r.Task, r.Entry.Body())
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
	return tx.Store.EraseFromTrail(append(distill.Originals(step, before.Entry.Quote), before.Entry.DistinctTexts()...))
}

// ingestAuthors saves the trail of the sessions that wrote the entries which are
// about to be erased. Text still unread in a transcript would come back later.
func ingestAuthors(ctx context.Context, l *txn.Ledger, ids []string, verdict ledger.Op) {
	var records []ledger.Record
	if l.Actor.Person {
		_ = l.Read(ctx, func(tx *txn.Tx) (err error) { // the write will meet the same error
			records, err = view.ResolveAll(tx, view.BareIDs(ids))
			return err
		})
	}
	for _, r := range records {
		asked := slices.ContainsFunc(r.Challenges, func(c ledger.Challenge) bool { return c.Op == ledger.OpRedact })
		if verdict == ledger.OpRedact || verdict == ledger.OpApprove && asked {
			l.IngestSessionOf(ctx, r.Actor)
		}
	}
}

// SetPolicy says which of the entries that agents add from now on wait for
// review: "rulings" (constraints, decisions and profiles; the default), "all"
// or "none". It is for a person only.
func SetPolicy(ctx context.Context, l *txn.Ledger, name string) error {
	policy, err := ledger.ParsePolicy(name)
	if err != nil {
		return err
	}
	if !l.Actor.Person {
		return ledger.NeedsPerson("set the policy")
	}
	return l.Write(ctx, func(tx *txn.Tx) error {
		if old, err := tx.Store.Policy(); err != nil || old == policy {
			return err
		}
		return tx.Append([]ledger.Event{{Op: ledger.OpPolicy, Policy: policy}}, "")
	})
}

// noteQuoters names the entries that keep words of a step which is being erased.
// They are left to the person, who may have approved and shared them.
func noteQuoters(tx *txn.Tx, step trail.Step) error {
	records, err := tx.Store.Records(store.Query{Kinds: ledger.Authored()})
	source := ledger.Source{Session: step.Session.Key(), Step: step.Seq}
	for _, r := range records {
		if r.Source == source && r.Status != ledger.Redacted {
			tx.Note("the %s %s was distilled from this step, and still quotes it; to erase that too: baton redact %[2]s", r.Kind, r.Ref)
		}
	}
	return err
}
