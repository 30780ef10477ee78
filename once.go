package baton

import (
	"context"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
)

// An Effect is an outside action that must not be taken twice.
type Effect struct {
	// Key names the business action, like "refund-8841". It holds for the whole project, and for good.
	Key  string
	Text string // what it is, in words
	// Target is what it acts on. A new key with the target of an effect of the last
	// 24 hours is refused, since it is probably the same action under another key. Again allows it.
	Target string
	Again  bool
	// Retry allows another attempt after one that failed, and may have partly worked.
	Retry bool
	// Probe, if set, is asked whether an attempt that is in doubt or failed did happen, and with
	// what result if it knows. If it did not, the action is taken, unless that attempt may be
	// running on another machine. A probe that cannot tell must return an error.
	Probe func(ctx context.Context, key string) (result string, happened bool, err error)
}

// An Attempt is what came of an [Effect].
type Attempt struct {
	// Result is what the action or its probe returned, as it was recorded: without secrets or
	// control characters, and cut to about its last 16 KiB. Whole says that it is exactly what was returned.
	Result string
	Whole  bool
	// Ran says that this call took the action.
	Ran bool
}

// Once calls act with the effect's key, unless the effect was attempted before. If it is
// done, Once returns the recorded result. It suits the body of an activity that a workflow
// engine retries.
//
// It fails with [ErrRunning] while another call has the key, with [ErrInDoubt] if an earlier
// one left no outcome, and with another [ErrRefused] if that failed and [Effect.Retry] is not
// set. An error from act is returned as it is, and the effect has failed. But if act panics,
// or fails once ctx is done, the effect is in doubt.
//
// The promise is at most one attempt in this clone, or among the clones that share their
// ledger. For exactly once, the receiving service must also honour the key.
func (l *Ledger) Once(
	ctx context.Context, e Effect, act func(ctx context.Context, key string) (result string, err error),
) (Attempt, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return Attempt{}, err
	}
	intent := effects.Intent{Key: e.Key, Text: e.Text, Target: e.Target, Again: e.Again, Retry: e.Retry}
	a, err := effects.OnceFunc(ctx, opened, intent, act, e.Probe)
	return Attempt{Result: a.Result, Whole: a.ResultWhole, Ran: a.Ran}, err
}
