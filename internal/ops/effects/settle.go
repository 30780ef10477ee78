package effects

import (
	"cmp"
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Settle records how an effect ended: "done", "failed" or "not-done", which
// frees the key. Anyone may say that it is done. Only the session that began it
// may say that it failed, and only a person that it did not happen.
func Settle(ctx context.Context, l *txn.Ledger, key, outcome, why string) (view.Effect, error) {
	return SettleReported(ctx, l, key, outcome, why, WorkerReport{})
}

// A WorkerReport is what a worker that is far from the server adds to an effect's outcome.
type WorkerReport struct {
	// Attempt, if set, is the id of the attempt that the outcome is of.
	Attempt string
	// Probed says that a probe found the outcome. It needs Attempt.
	Probed bool
	// Result, if set, is what the action returned.
	Result *string
}

// SettleReported is [Settle] with a report, which only a server heeds.
func SettleReported(ctx context.Context, l *txn.Ledger, key, outcome, why string, r WorkerReport) (e view.Effect, err error) {
	s := &SettleChange{Key: key, Outcome: ledger.Outcome(outcome), Why: why}
	if r != (WorkerReport{}) && l.Host != nil {
		s.report, s.Why = r, receipt.Why(why, l.Env) // the outcome must not be lost over an error's wording
	}
	if err := s.normalize(); err != nil {
		return e, err
	}
	if err := refreshToSettle(ctx, l, s); err != nil {
		return e, err
	}
	_, err = l.Submit(ctx, l.WriteExisting, s, func(tx *txn.Tx) error {
		r, err := view.DecidingAttempt(tx, ledger.KeyHash(s.Key))
		if err == nil {
			e, err = view.EffectOf(tx, r)
		}
		return err
	})
	if err == nil {
		syncer.ShareOutcome(ctx, l)
	}
	return e, err
}

type SettleChange struct {
	Key     string         `json:"key"`
	Outcome ledger.Outcome `json:"outcome"`
	Why     string         `json:"why,omitempty"`
	report  WorkerReport   // only on a server, which has no spool
}

func (s *SettleChange) normalize() (err error) {
	if !s.Outcome.Valid() {
		return ledger.Invalidf("unknown outcome %q; use done, failed or not-done", s.Outcome)
	}
	switch r := s.report; {
	case r.Probed && (r.Attempt == "" || s.Outcome == ledger.Failed):
		return ledger.Invalidf("a probe's outcome is done or not-done, and names the attempt that it looked into")
	case r.Result != nil && s.Outcome != ledger.Done:
		return ledger.Invalidf("only an effect that is done has a result; say what was seen in why")
	}
	if s.Key, err = txn.EffectKey(s.Key); err == nil {
		s.Why, err = ledger.NormalizeText("reason", s.Why)
	}
	return err
}

// SpoolName implements [txn.Change].
func (*SettleChange) SpoolName() string { return "settle" }

// Apply implements [txn.Change].
func (s *SettleChange) Apply(tx *txn.Tx) error {
	if err := s.normalize(); err != nil {
		return err
	}
	last, err := view.DecidingAttempt(tx, ledger.KeyHash(s.Key))
	switch {
	case err != nil:
		return err
	case last.ID == "":
		return ledger.NotFoundf("no effect has the key %q; baton effect list shows them, and baton effect begin starts one", s.Key)
	case view.StateOf(tx, last) == view.Running:
		return stillRunning(s.Key)
	}
	why := ledger.Reason{Text: s.Why}
	if r := s.report.Result; r != nil {
		why.Result = receipt.Returned(*r, tx.Env)
	}
	attempt := cmp.Or(ledger.Hash(s.report.Attempt), last.ID)
	if s.report.Probed {
		return settleProbed(tx, last, attempt, s.Outcome, why)
	}
	if attempt != last.ID && s.Outcome != ledger.Done { // whichever attempt did it, it is done
		return overtaken(s.Key)
	}
	if err := ledger.CheckSettle(last, s.Outcome, tx.Actor); err != nil {
		return err
	}
	return settle(tx, last, s.Outcome, false, why)
}

// settleProbed records what a probe found out about an attempt, given the one that now
// decides its key. "It did not happen" frees the key only if the attempt is known to
// have ended: by its outcome, or because it was begun in this clone and its lock is
// free. A server has no locks.
func settleProbed(tx *txn.Tx, last ledger.Record, probed ledger.Hash, outcome ledger.Outcome, why ledger.Reason) error {
	switch {
	case last.Outcome == ledger.Done: // somebody settled it while the probe ran
		return nil
	case outcome == ledger.Done:
	case last.ID != probed:
		return overtaken(last.Entry.Key)
	case last.Outcome == "":
		here, err := tx.Store.BegunHere(last.ID)
		if err != nil || !here || tx.Host != nil {
			return cmp.Or(err, ledger.InDoubtf("the effect %s has not happened yet, but was begun elsewhere and may still be running; "+
				"probe it there, or have a person run baton effect resolve %[1]s --not-done", shell.Line(last.Entry.Key)))
		}
	}
	why.Whole = why.Whole && why.Value != "" // a probe may know that it happened, and no more
	tx.Note("the probe says that the earlier attempt was %s", strings.ReplaceAll(string(outcome), "-", " "))
	return settle(tx, last, outcome, true, why)
}

func overtaken(key string) error {
	return ledger.InDoubtf("that is not the latest attempt at the effect %s, so it says nothing of how the effect stands; look again", shell.Line(key))
}

// settle gives an outcome to an attempt, and to any others at its key that are
// in the same state.
func settle(tx *txn.Tx, last ledger.Record, outcome ledger.Outcome, probed bool, why ledger.Reason) error {
	attempts, err := tx.Store.Attempts(last.Key)
	for i := 0; i < len(attempts) && err == nil; i++ {
		if r := attempts[i]; r.ID == last.ID || r.Outcome == last.Outcome && r.Outcome != ledger.Failed {
			err = tx.AppendReason(ledger.PlanSettle(r, outcome, probed), why)
		}
	}
	return err
}
