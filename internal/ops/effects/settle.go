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
// frees the key. Anyone may say that it is done. Only a person may say that it
// did not happen, and [ledger.CheckSettle] says who may say that it failed.
func Settle(ctx context.Context, l *txn.Ledger, key, outcome, why string) (view.Effect, error) {
	return SettleReported(ctx, l, key, outcome, why, WorkerReport{})
}

// A WorkerReport is what a worker adds to an effect's outcome. A clone uses only its first two fields.
type WorkerReport struct {
	// Force lets a person take back the outcome done.
	Force bool
	// Ticket, if set, is what [Begin] gave the worker.
	Ticket string
	// Attempt, if set, is the id of the attempt that the outcome is of.
	Attempt string
	// Probed says that a probe found the outcome. It needs Attempt.
	Probed bool
	// Result, if set, is what the action returned.
	Result *string
}

// SettleReported is [Settle] with a worker's report.
func SettleReported(ctx context.Context, l *txn.Ledger, key, outcome, why string, r WorkerReport) (view.Effect, error) {
	s := &SettleChange{Key: key, Outcome: ledger.Outcome(outcome), Why: why, Ticket: strings.TrimSpace(r.Ticket)}
	s.force = r.Force
	if r != (WorkerReport{}) && l.Host != nil {
		s.report = r
		s.Why = receipt.ErrorText(why, l.Env) // the outcome must not be lost over an error's wording
	}
	if err := s.normalize(); err != nil {
		return view.Effect{}, err
	}
	if err := refreshToSettle(ctx, l, s); err != nil {
		return view.Effect{}, err
	}
	var effect view.Effect
	_, err := l.Submit(ctx, l.WriteExisting, s, func(tx *txn.Tx) error {
		last, err := view.DecidingAttempt(tx, ledger.KeyHash(s.Key))
		if err != nil {
			return err
		}
		effect, err = view.EffectOf(tx, last)
		return err
	})
	if err != nil {
		return effect, err
	}
	syncer.ShareOutcome(ctx, l)
	return effect, nil
}

// refreshToSettle pulls from the other clones, so that a key is not freed by somebody
// who has not seen how it ended elsewhere. Any other outcome can be recorded offline.
func refreshToSettle(ctx context.Context, l *txn.Ledger, s *SettleChange) error {
	if !syncer.SharesEffects(ctx, l) {
		return nil
	}
	if s.Outcome != ledger.NotDone {
		_ = syncer.RefreshEffects(ctx, l) // ShareOutcome reports that they cannot be reached
		return nil
	}
	before, err := lastAttempt(ctx, l, s.Key)
	if err != nil {
		return err
	}
	if err := syncer.RefreshEffects(ctx, l); err != nil {
		return err
	}
	after, err := lastAttempt(ctx, l, s.Key)
	if err != nil {
		return err
	}
	doneElsewhere := after.Outcome == ledger.Done && before.Outcome != ledger.Done
	triedElsewhere := before.ID != "" && after.ID != before.ID
	if doneElsewhere || triedElsewhere {
		return ledger.Refusedf("another clone has meanwhile settled or tried that effect; " +
			"see baton effect list, and say so again if you still mean it")
	}
	return nil
}

// lastAttempt reads the attempt that decides a key.
func lastAttempt(ctx context.Context, l *txn.Ledger, key string) (ledger.Record, error) {
	var last ledger.Record
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		last, err = view.DecidingAttempt(tx, ledger.KeyHash(key))
		return err
	})
	return last, err
}

// A SettleChange is the write of [Settle], in the form in which it can wait in the spool.
type SettleChange struct {
	Key     string         `json:"key"`
	Outcome ledger.Outcome `json:"outcome"`
	Why     string         `json:"why,omitempty"`
	Ticket  string         `json:"ticket,omitempty"`
	force   bool           // only from a person, who does not use the spool
	report  WorkerReport   // only on a server, which has no spool
}

func (s *SettleChange) normalize() (err error) {
	switch {
	case !s.Outcome.Valid():
		return ledger.Invalidf("unknown outcome %q; use done, failed or not-done", s.Outcome)
	case s.report.Probed && (s.report.Attempt == "" || s.Outcome == ledger.Failed):
		return ledger.Invalidf("a probe's outcome is done or not-done, and names the attempt that it looked into")
	case s.report.Result != nil && s.Outcome != ledger.Done:
		return ledger.Invalidf("only an effect that is done has a result; say what was seen in why")
	}
	s.Key, err = txn.ParseEffectKey(s.Key)
	if err != nil {
		return err
	}
	s.Why, err = ledger.NormalizeText("reason", s.Why)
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
		return ledger.NotFoundf("no effect has the key %q; "+
			"baton effect list shows them, and baton effect begin starts one", s.Key)
	case (last.Outcome == "" || s.Outcome != ledger.Done) && view.IsRunning(tx.Ledger, last.Key):
		return stillRunning(tx.Ledger, s.Key) // even an attempt that has an outcome may have left processes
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
	begunHere, err := tx.Store.BegunHere(last.ID)
	if err != nil {
		return err
	}
	if err := ledger.CheckSettle(last, s.Outcome, tx.Actor, s.Ticket, begunHere && tx.Host == nil); err != nil {
		return err
	}
	// It may have ended while they looked into it.
	if last.Outcome == ledger.Done && s.Outcome != ledger.Done && !s.force {
		return ledger.Refusedf("the effect %q is recorded as done; see baton show %s, and if that is wrong, "+
			"say so again with --force, or force in the API", s.Key, last.Ref)
	}
	return settle(tx, last, s.Outcome, false, why)
}

// settleProbed records what a probe found out about an attempt, given the one that now
// decides its key. "It did not happen" frees the key only if the attempt is known to
// have ended: by its outcome, or because it was begun in this clone and its lock is
// free. A server has no locks.
func settleProbed(tx *txn.Tx, last ledger.Record, probed ledger.Hash, outcome ledger.Outcome, why ledger.Reason) error {
	if last.Outcome == ledger.Done { // somebody settled it while the probe ran
		return nil
	}
	if outcome != ledger.Done {
		if err := checkEnded(tx, last, probed); err != nil {
			return err
		}
	}
	why.Whole = why.Whole && why.Value != "" // a probe may know that it happened, and no more
	tx.Note("the probe says that the earlier attempt was %s", strings.ReplaceAll(string(outcome), "-", " "))
	return settle(tx, last, outcome, true, why)
}

// checkEnded returns nil if the probed attempt is the last one, and cannot still be running.
func checkEnded(tx *txn.Tx, last ledger.Record, probed ledger.Hash) error {
	if last.ID != probed {
		return overtaken(last.Entry.Key)
	}
	if last.Outcome != "" {
		return nil
	}
	here, err := tx.Store.BegunHere(last.ID)
	if err != nil {
		return err
	}
	if !here || tx.Host != nil {
		return ledger.InDoubtf("the effect %s has not happened yet, but was begun elsewhere and may still be running; "+
			"probe it there, or have a person run baton effect resolve %[1]s --not-done", shell.Line(last.Entry.Key))
	}
	return nil
}

func overtaken(key string) error {
	return ledger.InDoubtf("that is not the latest attempt at the effect %s, "+
		"so it says nothing of how the effect stands; look again", shell.Line(key))
}

// settle gives an outcome to an attempt. probed says that the outcome was observed, and is not just
// the caller's word. "Done" and a person's word are about the action, so they also go to the other
// attempts at the key that are in the same state. Any other outcome says nothing of those.
func settle(tx *txn.Tx, last ledger.Record, outcome ledger.Outcome, probed bool, why ledger.Reason) error {
	attempts, err := tx.Store.Attempts(last.Key)
	if err != nil {
		return err
	}
	forAll := outcome == ledger.Done || tx.Actor.Person && !probed
	for _, r := range attempts {
		sameState := r.Outcome == last.Outcome && r.Outcome != ledger.Failed
		if r.ID != last.ID && (!forAll || !sameState) {
			continue
		}
		if err := tx.AppendReason(ledger.PlanSettle(r, outcome, probed), why); err != nil {
			return err
		}
	}
	return nil
}
