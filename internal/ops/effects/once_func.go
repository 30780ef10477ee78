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

// aFunction is the command of a function's attempt. Since baton sees how that ends, as it
// does for any command, no agent can declare it failed and so have it tried again.
const aFunction = "# a function"

// OnceFunc is [Once] for a function, and probe may be nil. The public package's Once gives the contract.
func OnceFunc(ctx context.Context, l *txn.Ledger, in Intent,
	act func(ctx context.Context, key string) (result string, err error),
	probe func(ctx context.Context, key string) (result string, happened bool, err error),
) (a Attempt, err error) {
	if act == nil {
		return a, ledger.Invalidf("there is no function to call")
	}
	entry, err := in.attempt(aFunction)
	if err != nil {
		return a, err
	}
	n := &once{Ledger: l, Intent: in, entry: entry}
	defer n.release()
	if err = n.admit(ctx, n.asking(probe)); err == nil && !n.done() {
		err = n.begin(ctx)
	}
	switch {
	case n.done() && (err == nil || errors.Is(err, ledger.ErrRefused)): // begin may be the first to hear so from a server
		err = l.Read(ctx, func(tx *txn.Tx) (err error) {
			a.Effect, err = view.EffectOf(tx, n.last)
			return err
		})
		return a, err
	case err != nil:
		return a, err
	}

	result, failure := act(ctx, entry.Key)
	interrupted := ctx.Err() != nil
	a.Ran = true
	a.Effect, err = n.end(ctx, func(tx *txn.Tx) error {
		switch {
		case failure == nil:
			return settle(tx, n.last, ledger.Done, true, ledger.Reason{Result: receipt.Returned(result, l.Env)})
		case interrupted: // like a command that was killed, it could not say how far it got
			return nil
		}
		return settle(tx, n.last, ledger.Failed, true, ledger.Reason{Text: receipt.Why(failure.Error(), l.Env)})
	})
	if err != nil {
		return a, errors.Join(failure, n.unrecorded("the function returned", err))
	}
	return a, failure
}

func (n *once) asking(probe func(context.Context, string) (string, bool, error)) prober {
	if probe == nil {
		return nil
	}
	return func(ctx context.Context) (ledger.Outcome, ledger.Reason, error) {
		result, happened, err := probe(ctx, n.entry.Key)
		switch {
		case err != nil:
			return "", ledger.Reason{}, errors.Join(ledger.InDoubtf("the probe could not tell whether the effect %s happened, so nothing was run", shell.Line(n.entry.Key)), err)
		case happened:
			return ledger.Done, ledger.Reason{Text: "a probe found that it happened", Result: receipt.Returned(result, n.Env)}, nil
		}
		return ledger.NotDone, ledger.Reason{Text: "a probe found that it did not happen"}, nil
	}
}
