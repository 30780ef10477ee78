package effects

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// OnceOptions describe the effect of a command.
type OnceOptions struct {
	Intent
	// Probe is a command line that tells whether an earlier attempt, which is in
	// doubt or failed, did happen: by exit status 0 if it did, and 1 if not.
	Probe string
}

// An Attempt is the result of [Once] or [OnceFunc].
type Attempt struct {
	view.Effect
	Ran  bool `json:"ran"`  // the command or function was run by this call
	Exit int  `json:"exit"` // a command's status, or 0 if the effect was done before
}

// Once runs a command, unless the effect with its key was attempted before. If
// that is done, it prints the recorded output instead. In any other state it
// fails with [ledger.ErrRefused].
//
// The promise is at most one attempt in this clone, or among the clones that have
// joined a server. Exactly once needs a target that honours the key,
// which the command gets as BATON_IDEMPOTENCY_KEY.
func Once(ctx context.Context, l *txn.Ledger, c evidence.Command, opts OnceOptions) (Attempt, error) {
	if err := c.Validate(); err != nil {
		return Attempt{}, err
	}
	line, _ := receipt.Line(c.Argv, l.Env)
	entry, err := opts.attempt(line)
	if err != nil {
		return Attempt{}, err
	}
	n := &onceCommand{once: once{Ledger: l, Intent: opts.Intent, entry: entry}, command: evidence.NewCommand(l, c)}
	n.command.Env, n.command.Apart = append(slices.Clone(l.Env), "BATON_IDEMPOTENCY_KEY="+entry.Key), true
	defer n.release()
	if err := n.admit(ctx, n.prober(opts.Probe)); err != nil {
		return Attempt{}, err
	}
	if n.done() {
		return n.replay(ctx)
	}
	return n.try(ctx)
}

// A onceCommand is a call of [Once] in progress.
type onceCommand struct {
	once
	command receipt.Command
}

func (n *onceCommand) prober(line string) prober {
	if line == "" {
		return nil
	}
	return func(ctx context.Context) (_ ledger.Outcome, why ledger.Reason, err error) {
		c := n.command
		c.Argv, c.Stdin, c.Stdout = receipt.Argv(line), nil, c.Stderr
		result, err := receipt.Exec(ctx, c)
		if err != nil {
			return "", why, err
		}
		if result.Exit > 1 || result.Exit < 0 || result.Interrupted {
			return "", why, ledger.InDoubtf("the probe exited %d, which says neither that the effect happened (0) nor that it did not (1); nothing was run", result.Exit)
		}
		ran, _ := receipt.Line(c.Argv, c.Env)
		why.Text = fmt.Sprintf("the probe %s exited %d", ran, result.Exit)
		return []ledger.Outcome{ledger.Done, ledger.NotDone}[result.Exit], why, nil
	}
}

func (n *onceCommand) replay(ctx context.Context) (a Attempt, err error) {
	if was := n.last.Entry.Command; was != "" && was != aFunction && was != n.entry.Command {
		return a, ledger.Refusedf("the effect %s is done, but by another command: %s; give a new action a new key", shell.Line(n.entry.Key), was)
	}
	var p ledger.Proof
	err = n.Read(ctx, func(tx *txn.Tx) (err error) {
		if a.Effect, err = view.EffectOf(tx, n.last); err == nil {
			p, err = view.ProvedElsewhere(tx, n.last)
		}
		return err
	})
	if run := p.Receipt.Entry.Run; err == nil && run != nil && n.command.Stdout != nil {
		if run.StdoutCut {
			n.Notify("only the end of the effect's output was kept")
		}
		_, err = io.WriteString(n.command.Stdout, text.Plain(run.Stdout))
	}
	return a, err
}

// try makes the intent durable, runs the command, and records the outcome.
func (n *onceCommand) try(ctx context.Context) (Attempt, error) {
	unstarted := ledger.NotDone
	if n.last.Outcome == ledger.Failed {
		unstarted = ledger.Failed // the attempt before may still have half happened
	}
	dir, err := n.RelativePath(".")
	if err == nil {
		err = n.begin(ctx)
	}
	if err != nil {
		return Attempt{}, err
	}
	n.command.Lock = n.lock
	result, execErr := receipt.Exec(ctx, n.command)

	var a Attempt
	a.Effect, err = n.end(ctx, func(tx *txn.Tx) error {
		if execErr != nil || !result.Started {
			return settle(tx, n.last, unstarted, true, ledger.Reason{Text: "the command could not be started"})
		}
		return n.record(tx, result, dir)
	})
	if execErr != nil {
		return a, execErr
	}
	if a.Ran, a.Exit = result.Started, result.Exit; err != nil {
		return a, n.unrecorded(fmt.Sprint("the command exited ", a.Exit), err)
	}
	return a, nil
}

func (n *onceCommand) record(tx *txn.Tx, result *receipt.Result, dir string) error {
	e := evidence.ReceiptFor(n.Ledger, result, dir, receipt.Expectation{})
	e.Run.Argv = nil // an effect is never run again
	e.Run.Stdout, e.Run.StdoutCut = result.Stdout()
	r, err := evidence.AddReceipt(tx, e)
	if err == nil {
		err = evidence.Cite(tx, n.last.ID, r.ID)
	}
	switch {
	case err != nil, result.Killed: // a command that was killed could not say how far it got
		return err
	case result.Exit == 0:
		return settle(tx, n.last, ledger.Done, true, ledger.Reason{})
	}
	return settle(tx, n.last, ledger.Failed, true, ledger.Reason{})
}
