package ops

import (
	"cmp"
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
)

// SettleEffect records how an effect ended: "done", "failed" or "not-done", which
// frees the key. Anyone may say that it is done. Only the session that began it
// may say that it failed, and only a person that it did not happen.
func (l *Ledger) SettleEffect(ctx context.Context, key, outcome, why string) (Effect, error) {
	return l.SettleReported(ctx, key, outcome, why, WorkerReport{})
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

// SettleReported is [Ledger.SettleEffect] with a report, which only a server heeds.
func (l *Ledger) SettleReported(ctx context.Context, key, outcome, why string, r WorkerReport) (e Effect, err error) {
	s := &settling{Key: key, Outcome: ledger.Outcome(outcome), Why: why}
	if r != (WorkerReport{}) && l.host != nil {
		s.report, s.Why = r, receipt.Why(why, l.env) // the outcome must not be lost over an error's wording
	}
	if err := s.normalize(); err != nil {
		return e, err
	}
	if err := l.refreshToSettle(ctx, s); err != nil {
		return e, err
	}
	_, err = l.submit(ctx, l.amend, s, func(o *op) error {
		r, err := o.deciding(ledger.KeyHash(s.Key))
		if err == nil {
			e, err = o.effect(r)
		}
		return err
	})
	if err == nil {
		l.shareOutcome(ctx)
	}
	return e, err
}

type settling struct {
	Key     string         `json:"key"`
	Outcome ledger.Outcome `json:"outcome"`
	Why     string         `json:"why,omitempty"`
	report  WorkerReport   // only on a server, which has no spool
}

func (s *settling) normalize() (err error) {
	if !s.Outcome.Valid() {
		return ledger.Invalidf("unknown outcome %q; use done, failed or not-done", s.Outcome)
	}
	switch r := s.report; {
	case r.Probed && (r.Attempt == "" || s.Outcome == ledger.Failed):
		return ledger.Invalidf("a probe's outcome is done or not-done, and names the attempt that it looked into")
	case r.Result != nil && s.Outcome != ledger.Done:
		return ledger.Invalidf("only an effect that is done has a result; say what was seen in why")
	}
	if s.Key, err = effectKey(s.Key); err == nil {
		s.Why, err = ledger.NormalizeText("reason", s.Why)
	}
	return err
}

// SpoolName implements [change].
func (*settling) SpoolName() string { return "settle" }

// Apply implements [change].
func (s *settling) Apply(o *op) error {
	if err := s.normalize(); err != nil {
		return err
	}
	last, err := o.deciding(ledger.KeyHash(s.Key))
	switch {
	case err != nil:
		return err
	case last.ID == "":
		return ledger.NotFoundf("no effect has the key %q; baton effect list shows them, and baton effect begin starts one", s.Key)
	case o.stateOf(last) == running:
		return stillRunning(s.Key)
	}
	why := ledger.Reason{Text: s.Why}
	if r := s.report.Result; r != nil {
		why.Result = receipt.Returned(*r, o.env)
	}
	attempt := cmp.Or(ledger.Hash(s.report.Attempt), last.ID)
	if s.report.Probed {
		return o.settleProbed(last, attempt, s.Outcome, why)
	}
	if attempt != last.ID && s.Outcome != ledger.Done { // whichever attempt did it, it is done
		return overtaken(s.Key)
	}
	if err := ledger.CheckSettle(last, s.Outcome, o.actor); err != nil {
		return err
	}
	return o.settle(last, s.Outcome, false, why)
}

// settleProbed records what a probe found out about an attempt, given the one that now
// decides its key. "It did not happen" frees the key only if the attempt is known to
// have ended: by its outcome, or because it was begun in this clone and its lock is
// free. A server has no locks.
func (o *op) settleProbed(last ledger.Record, probed ledger.Hash, outcome ledger.Outcome, why ledger.Reason) error {
	switch {
	case last.Outcome == ledger.Done: // somebody settled it while the probe ran
		return nil
	case outcome == ledger.Done:
	case last.ID != probed:
		return overtaken(last.Entry.Key)
	case last.Outcome == "":
		here, err := o.tx.BegunHere(last.ID)
		if err != nil || !here || o.host != nil {
			return cmp.Or(err, ledger.InDoubtf("the effect %s has not happened yet, but was begun elsewhere and may still be running; "+
				"probe it there, or have a person run baton effect resolve %[1]s --not-done", shell.Line(last.Entry.Key)))
		}
	}
	why.Whole = why.Whole && why.Value != "" // a probe may know that it happened, and no more
	o.note("the probe says that the earlier attempt was %s", strings.ReplaceAll(string(outcome), "-", " "))
	return o.settle(last, outcome, true, why)
}

func overtaken(key string) error {
	return ledger.InDoubtf("that is not the latest attempt at the effect %s, so it says nothing of how the effect stands; look again", shell.Line(key))
}

// settle gives an outcome to an attempt, and to any others at its key that are
// in the same state.
func (o *op) settle(last ledger.Record, outcome ledger.Outcome, probed bool, why ledger.Reason) error {
	attempts, err := o.tx.Attempts(last.Key)
	for i := 0; i < len(attempts) && err == nil; i++ {
		if r := attempts[i]; r.ID == last.ID || r.Outcome == last.Outcome && r.Outcome != ledger.Failed {
			err = o.appendReason(ledger.PlanSettle(r, outcome, probed), why)
		}
	}
	return err
}
