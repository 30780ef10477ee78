package effects

import (
	"context"
	"fmt"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A once is a call of [Once] or [OnceFunc] in progress. Its methods are the steps that
// the two share: admit, begin, end and release.
type once struct {
	*txn.Ledger
	Intent
	entry ledger.Entry  // of the attempt that this call would make
	lock  *receipt.Lock // the key's, if this call has it
	last  ledger.Record // the key's deciding attempt
}

// An Attempt is the result of [Once] or [OnceFunc].
type Attempt struct {
	view.Effect
	Ran  bool `json:"ran"`  // the command or function was run by this call
	Exit int  `json:"exit"` // a command's status, or 0 if the effect was done before
}

// A prober finds out whether an earlier attempt is done or not done.
type prober func(context.Context) (ledger.Outcome, ledger.Reason, error)

// admit returns nil if the effect is done, or if this call has the key's lock and may
// ask to begin. probe may be nil. The caller must call release, whatever the result.
func (n *once) admit(ctx context.Context, probe prober) error {
	if err := n.MayCreate(); err != nil {
		return err
	}
	// The lock comes first, so that what is read next stays true. An effect that is
	// done needs no lock, so a failure to take it is reported only later.
	var lockErr error
	n.lock, lockErr = receipt.Acquire(view.EffectLockPath(n.Ledger, ledger.KeyHash(n.entry.Key)))
	if err := n.Read(ctx, n.load); err != nil {
		return err
	}
	switch {
	case n.done():
		return nil
	case lockErr != nil:
		return store.Explain(n.StoreDir, lockErr)
	case n.lock == nil:
		return stillRunning(n.Ledger, n.entry.Key)
	}
	if err := syncer.RefreshEffects(ctx, n.Ledger); err != nil {
		return err
	}
	if err := n.Read(ctx, n.load); err != nil {
		return err
	}
	mayHaveHappened := n.last.ID != "" && n.last.Outcome != ledger.NotDone
	if n.done() || !mayHaveHappened || probe == nil {
		return nil
	}
	return n.probe(ctx, probe)
}

func (n *once) release() {
	if n.lock != nil {
		n.lock.Release()
	}
}

func (n *once) done() bool { return n.last.Outcome == ledger.Done }

// repeats reports whether this call's command is that of an attempt, but for its secrets.
func (n *once) repeats(attempt ledger.Record) bool {
	return receipt.Repeats(n.entry.Command, attempt.Entry.Command, n.Secrets.Known())
}

// load sets n.last.
func (n *once) load(tx *txn.Tx) error {
	attempts, err := tx.Store.Attempts(ledger.KeyHash(n.entry.Key))
	n.last, _ = ledger.DecidingAttempt(attempts)
	// An import can bring another clone's attempt, which ran another command. If this
	// command is among those that are done, it is the one to replay.
	for _, r := range attempts {
		if r.Outcome == ledger.Done && n.repeats(r) {
			n.last = r
			break
		}
	}
	return err
}

// probe asks whether the last attempt happened, and records the answer.
func (n *once) probe(ctx context.Context, probe prober) error {
	probed := n.last.ID
	outcome, why, err := probe(ctx)
	if err != nil {
		return err
	}
	err = n.Write(ctx, func(tx *txn.Tx) error {
		if err := n.load(tx); err != nil {
			return err
		}
		if err := settleProbed(tx, n.last, probed, outcome, why); err != nil {
			return err
		}
		return n.load(tx)
	})
	if err != nil {
		return err
	}
	syncer.ShareOutcome(ctx, n.Ledger)
	return nil
}

// begin makes the intent durable. It follows admit, which has pulled from the other clones.
func (n *once) begin(ctx context.Context) error {
	err := claim(ctx, n.Ledger, n.entry, func(tx *txn.Tx) (err error) {
		n.last, err = begin(tx, n.entry, n.Intent, true)
		return err
	})
	return refuseIfReadOnly(err)
}

// end calls record to write how the attempt ended, even if ctx is cancelled.
func (n *once) end(ctx context.Context, record func(*txn.Tx) error) (view.Effect, error) {
	ctx = context.WithoutCancel(ctx)
	var effect view.Effect
	err := n.Write(ctx, func(tx *txn.Tx) (err error) {
		if err := record(tx); err != nil {
			return err
		}
		if err := n.load(tx); err != nil {
			return err
		}
		effect, err = view.EffectOf(tx, n.last)
		return err
	})
	syncer.ShareOutcome(ctx, n.Ledger)
	if effect.State == view.Running { // it only looks so, because this call still holds the lock
		effect.State = view.InDoubt
	}
	return effect, err
}

func (n *once) unrecorded(what string, err error) error {
	key := shell.Line(n.entry.Key)
	return fmt.Errorf("%s, but that was not recorded, so the effect %s is in doubt: %w", what, key, err)
}
