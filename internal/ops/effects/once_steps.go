package effects

import (
	"context"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A once is a call of [Once] or [OnceFunc] in progress. This file has
// the steps that they share.
type once struct {
	*txn.Ledger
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
	n.lock, lockErr = receipt.Acquire(view.LockOf(n.Ledger, ledger.KeyHash(n.entry.Key)))
	err := n.Read(ctx, n.look)
	if err == nil && n.lock != nil && !n.done() {
		if err = syncer.RefreshEffects(ctx, n.Ledger); err == nil {
			err = n.Read(ctx, n.look)
		}
	}
	switch {
	case err != nil, n.done():
	case lockErr != nil:
		err = store.Explain(n.StoreDir, lockErr)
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

func (n *once) look(tx *txn.Tx) (err error) {
	attempts, err := tx.Store.Attempts(ledger.KeyHash(n.entry.Key))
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
	err = n.Write(ctx, func(tx *txn.Tx) error {
		err := n.look(tx)
		if err == nil {
			err = settleProbed(tx, n.last, probed, outcome, why)
		}
		if err == nil {
			err = n.look(tx)
		}
		return err
	})
	if err == nil {
		syncer.ShareOutcome(ctx, n.Ledger)
	}
	return err
}

// begin makes the intent durable.
func (n *once) begin(ctx context.Context) error {
	return cannotPromise(syncer.WriteClaiming(ctx, n.Ledger, n.entry.Key, func(tx *txn.Tx) (err error) {
		n.last, err = begin(tx, n.entry, n.Intent, true)
		return err
	}))
}

// end has record write how the attempt ended, even if ctx is cancelled.
func (n *once) end(ctx context.Context, record func(*txn.Tx) error) (e view.Effect, err error) {
	ctx = context.WithoutCancel(ctx)
	err = n.Write(ctx, func(tx *txn.Tx) error {
		err := record(tx)
		if err == nil {
			err = n.look(tx)
		}
		if err == nil {
			e, err = view.EffectOf(tx, n.last)
		}
		return err
	})
	syncer.ShareOutcome(ctx, n.Ledger)
	if e.State == view.Running { // only by the lock that this call holds
		e.State = view.InDoubt
	}
	return e, err
}

func (n *once) unrecorded(what string, err error) error {
	return fmt.Errorf("%s, but that was not recorded, so the effect %s is in doubt: %w", what, shell.Line(n.entry.Key), err)
}
