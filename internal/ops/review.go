package ops

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// CloseEntry withdraws an entry that is done or no longer holds. If an agent
// asks this of what a person wrote or approved, the entry stays as it is and
// gets a [Challenge] instead.
func (l *Ledger) CloseEntry(ctx context.Context, id, why string) (Entry, error) {
	list, err := l.judge(ctx, []string{id}, why, ledger.OpClose)
	if err != nil {
		return Entry{}, err
	}
	return list[0], nil
}

// Approve accepts proposals, and the challenges that entries carry. It is for a
// person only. A distilled entry stops being private.
func (l *Ledger) Approve(ctx context.Context, ids ...string) ([]Entry, error) {
	return l.judge(ctx, ids, "", ledger.OpApprove)
}

// Reject turns entries down, which brings back what they superseded. Where an
// entry is no proposal but carries a challenge, it turns down the challenge and
// leaves the entry. It is for a person only, and why may be empty.
func (l *Ledger) Reject(ctx context.Context, why string, ids ...string) ([]Entry, error) {
	return l.judge(ctx, ids, why, ledger.OpReject)
}

// Redact erases the text of an entry for good, with the reasons given about it
// and its copies in the trail; or it erases one step of the trail. From an
// agent, a request to erase an entry becomes a [Challenge].
//
// Whoever guesses the text can still confirm it by the id, and copies may exist
// elsewhere, so a secret must also be rotated.
func (l *Ledger) Redact(ctx context.Context, id string) (Entry, error) {
	if n, seq, ok := store.ParseStepRef(id); ok {
		return l.redactStep(ctx, n, seq)
	}
	list, err := l.judge(ctx, []string{id}, "", ledger.OpRedact)
	if err != nil {
		return Entry{}, err
	}
	return list[0], nil
}

func (l *Ledger) redactStep(ctx context.Context, n int64, seq int) (e Entry, err error) {
	if !l.actor.Person {
		return e, ledger.NeedsPerson("redact the trail")
	}
	err = l.amend(ctx, func(o *op) error {
		step, client, err := o.step(n, seq)
		if err == nil {
			err = o.save(o.sessions[step.Session.Key()])
		}
		if err == nil {
			err = o.noteQuoters(step)
		}
		if err == nil {
			step, err = o.tx.EraseStep(n, step)
		}
		e = stepEntry(step, client)
		return err
	})
	return e, err
}

// judge gives a verdict on each of the entries, or on none.
func (l *Ledger) judge(ctx context.Context, ids []string, why string, verdict ledger.Op) (list []Entry, err error) {
	j := &judging{Verdict: verdict, IDs: ids}
	if j.Why, err = ledger.NormalizeText("reason", why); err != nil {
		return nil, err
	}
	l.ingestAuthors(ctx, ids, verdict)
	_, err = l.submit(ctx, l.amend, j, func(o *op) (err error) {
		list, err = o.entries(o.resolveAll(bareIDs(ids)))
		return err
	})
	return list, err
}

type judging struct {
	Verdict ledger.Op `json:"verdict"`
	IDs     []string  `json:"ids"`
	Why     string    `json:"why,omitempty"`
}

// SpoolName implements [change].
func (*judging) SpoolName() string { return "judge" }

// Apply implements [change].
func (j *judging) Apply(o *op) error {
	why, err := ledger.NormalizeText("reason", j.Why)
	if err != nil {
		return err
	}
	records, err := o.resolveSeen(j.IDs...)
	for i := 0; i < len(records) && err == nil; i++ {
		if records[i].Kind == ledger.Task && j.Verdict == ledger.OpClose {
			err = o.checkFinished(records[i])
		}
		if err == nil {
			err = o.judge(records[i].ID, why, j.Verdict)
		}
	}
	return err
}

func (o *op) judge(id ledger.Hash, why string, verdict ledger.Op) error {
	before, _, err := o.tx.Record(id)
	if err != nil {
		return err
	}
	events, err := ledger.PlanVerdict(before, verdict, o.actor.Person)
	if err == nil {
		err = o.appendWhy(events, why)
	}
	if err == nil && verdict == ledger.OpApprove && before.Distilled {
		err = o.publishDistilled(id)
	}
	if err != nil {
		return err
	}
	return o.eraseCopies(before)
}

// publishDistilled shares an entry that was private only for want of approval.
func (o *op) publishDistilled(id ledger.Hash) error {
	r, _, err := o.tx.Record(id)
	if err != nil {
		return err
	}
	replaced, err := o.tx.Lookup(r.Replaces...)
	events := ledger.PlanPublish(r, replaced)
	if err == nil && len(events) > 0 && r.Scope != ledger.Project {
		err = o.publish(r.Scope.Task())
	}
	if err != nil {
		return err
	}
	return o.append(events, r.Task, r.Entry.Body())
}

// eraseCopies erases an entry's text from the trail, if it is now redacted.
func (o *op) eraseCopies(before ledger.Record) error {
	after, _, err := o.tx.Record(before.ID)
	if err != nil || after.Status != ledger.Redacted {
		return err
	}
	receipts, err := o.tx.Lookup(after.Evidence...)
	if err != nil {
		return err
	}
	for _, r := range receipts {
		if r.Kind == ledger.Receipt && r.Status != ledger.Redacted {
			o.note("its receipt has the command and its output, and is not erased: baton redact %s", r.Ref)
		}
	}
	if before.Kind == ledger.Value && before.Entry.Text != "" {
		o.note("other versions may hold the same text, and are not erased: baton log --key %q", before.Entry.Text)
	}
	o.dropSyncObjects()
	step, err := o.quotedStep(before)
	if err != nil {
		return err
	}
	return o.tx.EraseFromTrail(append(distill.Originals(step, before.Entry.Quote), before.Entry.DistinctTexts()...))
}

// ingestAuthors saves the trail of the sessions that wrote the entries which are
// about to be erased. Text still unread in a transcript would come back later.
func (l *Ledger) ingestAuthors(ctx context.Context, ids []string, verdict ledger.Op) {
	var records []ledger.Record
	if l.actor.Person {
		_ = l.read(ctx, func(o *op) (err error) { // the write will meet the same error
			records, err = o.resolveAll(bareIDs(ids))
			return err
		})
	}
	for _, r := range records {
		asked := slices.ContainsFunc(r.Challenges, func(c ledger.Challenge) bool { return c.Op == ledger.OpRedact })
		if verdict == ledger.OpRedact || verdict == ledger.OpApprove && asked {
			l.ingestSessionOf(ctx, r.Actor)
		}
	}
}

// SetPolicy says which of the entries that agents add from now on wait for
// review: "rulings" (constraints, decisions and profiles; the default), "all"
// or "none". It is for a person only.
func (l *Ledger) SetPolicy(ctx context.Context, name string) error {
	policy, err := ledger.ParsePolicy(name)
	if err != nil {
		return err
	}
	if !l.actor.Person {
		return ledger.NeedsPerson("set the policy")
	}
	return l.write(ctx, func(o *op) error {
		if old, err := o.tx.Policy(); err != nil || old == policy {
			return err
		}
		return o.append([]ledger.Event{{Op: ledger.OpPolicy, Policy: policy}}, "")
	})
}
