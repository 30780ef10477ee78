package effects

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// functionCommand is the command of a function's attempt. Since baton sees how that ends, as it
// does for any command, no agent can declare it failed and so have it tried again.
const functionCommand = "# a function"

// OnceFunc is [Once] for a function. act is called with the effect's key, and its result is
// recorded. probe, which may be nil, tells whether an earlier attempt that is in doubt or
// failed did happen. An error from act is returned as it is, with the attempt.
func OnceFunc(ctx context.Context, l *txn.Ledger, in Intent,
	act func(ctx context.Context, key string) (result string, err error),
	probe func(ctx context.Context, key string) (result string, happened bool, err error),
) (Attempt, error) {
	if act == nil {
		return Attempt{}, ledger.Invalidf("there is no function to call")
	}
	entry, err := in.attempt(ctx, l, functionCommand)
	if err != nil {
		return Attempt{}, err
	}
	n := &once{Ledger: l, Intent: in, entry: entry}
	defer n.release()
	if err := n.admit(ctx, n.proberOf(probe)); err != nil {
		return Attempt{}, refuseIfReadOnly(err)
	}
	if n.done() {
		return n.earlierResult(ctx)
	}
	err = n.begin(ctx)
	if errors.Is(err, ledger.ErrRefused) && n.done() { // another clone has done it since admit
		return n.earlierResult(ctx)
	}
	if err != nil {
		return Attempt{}, err
	}
	return n.call(ctx, act)
}

// earlierResult returns an effect that was done before this call.
func (n *once) earlierResult(ctx context.Context) (Attempt, error) {
	var a Attempt
	err := n.Read(ctx, func(tx *txn.Tx) (err error) {
		a.Effect, err = view.EffectOf(tx, n.last)
		return err
	})
	return a, err
}

// call calls the function of an attempt that has begun, and records the outcome.
func (n *once) call(ctx context.Context, act func(context.Context, string) (string, error)) (Attempt, error) {
	result, failure := act(ctx, n.entry.Key)
	interrupted := ctx.Err() != nil
	effect, err := n.end(ctx, func(tx *txn.Tx) error {
		switch {
		case failure == nil:
			return settle(tx, n.last, ledger.Done, true, ledger.Reason{Result: receipt.Returned(result, n.Env)})
		case interrupted: // like a command that was killed, it could not say how far it got
			return nil
		}
		return settle(tx, n.last, ledger.Failed, true, ledger.Reason{Text: receipt.ErrorText(failure.Error(), n.Env)})
	})
	a := Attempt{Effect: effect, Ran: true}
	if err != nil {
		return a, errors.Join(failure, n.unrecorded("the function returned", err))
	}
	return a, failure
}

// proberOf adapts the probe that [OnceFunc] takes. It returns nil for nil.
func (n *once) proberOf(probe func(context.Context, string) (string, bool, error)) prober {
	if probe == nil {
		return nil
	}
	return func(ctx context.Context) (ledger.Outcome, ledger.Reason, error) {
		result, happened, err := probe(ctx, n.entry.Key)
		if err != nil {
			doubt := ledger.InDoubtf("the probe could not tell whether the effect %s happened, so nothing was run",
				shell.Line(n.entry.Key))
			return "", ledger.Reason{}, errors.Join(doubt, err)
		}
		if !happened {
			return ledger.NotDone, ledger.Reason{Text: "a probe found that it did not happen"}, nil
		}
		why := ledger.Reason{Text: "a probe found that it happened", Result: receipt.Returned(result, n.Env)}
		return ledger.Done, why, nil
	}
}
