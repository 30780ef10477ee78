package effects

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// claim calls record to begin an attempt, and returns nil if no other clone is in its way.
//
// A server decides between clones. A git remote cannot, so the clone publishes its attempt and then
// looks for others. Of two clones that race, at least one sees the other, and withdraws.
func claim(ctx context.Context, l *txn.Ledger, attempt ledger.Entry, record func(*txn.Tx) error) error {
	var before []ledger.Record
	key := ledger.KeyHash(attempt.Key)
	err := syncer.WriteClaiming(ctx, l, attempt.Key, func(tx *txn.Tx) (err error) {
		before, err = tx.Store.Attempts(key)
		if err != nil {
			return err
		}
		return record(tx)
	})
	if err != nil {
		return err
	}
	published, err := syncer.PublishAttempt(ctx, l)
	if err != nil {
		last, _ := ledger.DecidingAttempt(before)
		return withdraw(ctx, l, attempt, ifNotStarted(last), "the other clones could not be told", err)
	}
	if !published {
		return nil
	}
	var after []ledger.Record
	err = l.Read(ctx, func(tx *txn.Tx) (err error) {
		after, err = tx.Store.Attempts(key)
		return err
	})
	if err != nil || !hasRival(attempt.ID(), before, after) {
		return err
	}
	// Not "not-done": as the latest outcome, that would free the key even if the rival fails.
	err = withdraw(ctx, l, attempt, ledger.Failed, "another clone began it at the same time",
		ledger.InDoubtf("another clone began the effect %s at the same time, so do not go ahead; "+
			"baton sync and baton effect list show how that ends", shell.Line(attempt.Key)))
	syncer.ShareOutcome(ctx, l)
	return err
}

// hasRival reports whether a key has gained an attempt besides own, or one has turned out to be done.
func hasRival(own ledger.Hash, before, after []ledger.Record) bool {
	return slices.ContainsFunc(after, func(r ledger.Record) bool {
		known := slices.ContainsFunc(before, func(b ledger.Record) bool { return b.ID == r.ID })
		return r.ID != own && (r.Outcome == ledger.Done || !known && r.Outcome != ledger.NotDone)
	})
}

// ifNotStarted returns the outcome for an attempt that took no action, given the attempt before it.
func ifNotStarted(last ledger.Record) ledger.Outcome {
	if last.ID != "" && last.Outcome != ledger.NotDone {
		return ledger.Failed // that one may still have half happened
	}
	return ledger.NotDone
}

// withdraw settles an attempt that will take no action, and returns refusal.
func withdraw(
	ctx context.Context, l *txn.Ledger, attempt ledger.Entry, outcome ledger.Outcome, why string, refusal error,
) error {
	return errors.Join(refusal, l.Write(context.WithoutCancel(ctx), func(tx *txn.Tx) error {
		own, _, err := tx.Store.Record(attempt.ID())
		if err != nil || own.Outcome != "" {
			return err
		}
		return settle(tx, own, outcome, true, ledger.Reason{Text: "it was not started, since " + why})
	}))
}
