package entries

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Close withdraws an entry that is done or no longer holds. If an agent
// asks this of what a person wrote or approved, the entry stays as it is and
// gets a [view.Challenge] instead.
func Close(ctx context.Context, l *txn.Ledger, id, why string) (view.Entry, error) {
	return judgeOne(ctx, l, id, why, ledger.OpClose)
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

// judge gives a verdict on each of the entries, or on none.
func judge(ctx context.Context, l *txn.Ledger, ids []string, why string, verdict ledger.Op) ([]view.Entry, error) {
	why, err := ledger.NormalizeText("reason", why)
	if err != nil {
		return nil, err
	}
	var judged []view.Entry
	change := &JudgeChange{Verdict: verdict, IDs: ids, Why: why}
	_, err = l.Submit(ctx, l.WriteExisting, change, func(tx *txn.Tx) error {
		records, err := view.ResolveAll(tx, view.BareIDs(ids))
		if err != nil {
			return err
		}
		judged, err = view.EntriesOf(tx, records)
		return err
	})
	return judged, err
}

func judgeOne(ctx context.Context, l *txn.Ledger, id, why string, verdict ledger.Op) (view.Entry, error) {
	judged, err := judge(ctx, l, []string{id}, why, verdict)
	if err != nil {
		return view.Entry{}, err
	}
	return judged[0], nil
}

// A JudgeChange gives one verdict on several entries, or fails and gives none.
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
	if err != nil {
		return err
	}
	for _, r := range records {
		if r.Kind == ledger.Task && j.Verdict == ledger.OpClose {
			if err := view.CheckFinished(tx, r); err != nil {
				return err
			}
		}
		if err := ApplyVerdict(tx, r.ID, why, j.Verdict); err != nil {
			return err
		}
	}
	return nil
}

// ApplyVerdict records the caller's verdict on an entry, with what follows from it: an
// approved distilled entry is shared, and a redacted one is erased from the trail.
// Why must be normalized already.
func ApplyVerdict(tx *txn.Tx, id ledger.Hash, why string, verdict ledger.Op) error {
	before, _, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	events, err := ledger.PlanVerdict(before, verdict, tx.Actor.Person)
	if err != nil {
		return err
	}
	if err := tx.AppendWhy(events, why); err != nil {
		return err
	}
	if verdict == ledger.OpApprove && before.Distilled {
		if err := publishDistilled(tx, id); err != nil {
			return err
		}
	}
	return eraseCopies(tx, before)
}

// publishDistilled shares an entry that was private only because nobody had approved it.
func publishDistilled(tx *txn.Tx, id ledger.Hash) error {
	r, _, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	replaced, err := tx.Store.Lookup(r.Replaces...)
	if err != nil {
		return err
	}
	events := ledger.PlanPublish(r, replaced)
	if len(events) > 0 && r.Scope != ledger.Project {
		if err := tx.PublishTask(r.Scope.Task()); err != nil {
			return err
		}
	}
	return tx.Append(events, r.Task, r.Entry.Body())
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
