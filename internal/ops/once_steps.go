package ops

import (
	"context"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
)

// A once is a call of [Ledger.Once] or [Ledger.OnceFunc] in progress. This file has
// the steps that they share.
type once struct {
	*Ledger
	Intent
	entry ledger.Entry
	lock  *receipt.Lock // the key's, if this call has it
	last  ledger.Record // the key's deciding attempt
}

// A prober finds out whether an earlier attempt is done or not done.
type prober func(context.Context) (ledger.Outcome, ledger.Reason, error)

// admit returns nil if the effect is done, or if this call has the key's lock and may
// ask to begin. probe may be nil. The caller must call release, whatever the result.
func (n *once) admit(ctx context.Context, probe prober) error {
	// The lock comes first, so that what is read next stays true.
	var lockErr error
	n.lock, lockErr = receipt.Acquire(n.lockOf(ledger.KeyHash(n.entry.Key)))
	err := n.read(ctx, n.look)
	if err == nil && n.lock != nil && !n.done() {
		if err = n.refreshEffects(ctx); err == nil {
			err = n.read(ctx, n.look)
		}
	}
	switch {
	case err != nil, n.done():
	case lockErr != nil:
		err = store.Explain(n.dir, lockErr)
	case n.lock == nil:
		err = stillRunning(n.entry.Key)
	case n.last.ID != "" && n.last.Outcome != ledger.NotDone && probe != nil:
		err = n.probe(ctx, probe)
	}
	return cannotPromise(err)
}

func (n *once) release() {
	if n.lock != nil {
		n.lock.Release()
	}
}

func (n *once) done() bool { return n.last.Outcome == ledger.Done }

func (n *once) look(o *op) (err error) {
	attempts, err := o.tx.Attempts(ledger.KeyHash(n.entry.Key))
	n.last, _ = ledger.Deciding(attempts)
	// An import can bring another clone's attempt, which ran another command.
	if i := slices.IndexFunc(attempts, func(r ledger.Record) bool { return r.Outcome == ledger.Done && r.Entry.Command == n.entry.Command }); i >= 0 {
		n.last = attempts[i]
	}
	return err
}

func (n *once) probe(ctx context.Context, probe prober) error {
	probed := n.last.ID
	outcome, why, err := probe(ctx)
	if err != nil {
		return err
	}
	err = n.write(ctx, func(o *op) error {
		err := n.look(o)
		if err == nil {
			err = o.settleProbed(n.last, probed, outcome, why)
		}
		if err == nil {
			err = n.look(o)
		}
		return err
	})
	if err == nil {
		n.shareOutcome(ctx)
	}
	return err
}

// begin makes the intent durable.
func (n *once) begin(ctx context.Context) error {
	return cannotPromise(n.claim(ctx, n.entry.Key, func(o *op) (err error) {
		n.last, err = o.begin(n.entry, n.Intent, true)
		return err
	}))
}

// end has record write how the attempt ended, even if ctx is cancelled.
func (n *once) end(ctx context.Context, record func(*op) error) (e Effect, err error) {
	ctx = context.WithoutCancel(ctx)
	err = n.write(ctx, func(o *op) error {
		err := record(o)
		if err == nil {
			err = n.look(o)
		}
		if err == nil {
			e, err = o.effect(n.last)
		}
		return err
	})
	n.shareOutcome(ctx)
	if e.State == running { // only by the lock that this call holds
		e.State = inDoubt
	}
	return e, err
}

func (n *once) unrecorded(what string, err error) error {
	return fmt.Errorf("%s, but that was not recorded, so the effect %s is in doubt: %w", what, shell.Line(n.entry.Key), err)
}
