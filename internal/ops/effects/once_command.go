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

// Once runs a command, unless the effect with its key was attempted before. If
// that is done, it prints the recorded output instead. In any other state it
// fails with [ledger.ErrRefused].
//
// The promise is at most one attempt in this clone, or among the clones that share
// their ledger. Exactly once needs a target that honours the key,
// which the command gets as BATON_IDEMPOTENCY_KEY.
func Once(ctx context.Context, l *txn.Ledger, c evidence.Command, opts OnceOptions) (Attempt, error) {
	if err := c.Validate(); err != nil {
		return Attempt{}, err
	}
	line, _ := evidence.NewCommand(l, c).Line()
	entry, err := opts.attempt(ctx, l, line)
	if err != nil {
		return Attempt{}, err
	}
	command := evidence.NewCommand(l, c)
	command.Env = append(slices.Clone(l.Env), "BATON_IDEMPOTENCY_KEY="+entry.Key)
	command.SeparateStreams = true

	n := &onceCommand{once: once{Ledger: l, Intent: opts.Intent, entry: entry}, command: command}
	defer n.release()
	if err := n.admit(ctx, n.prober(opts.Probe)); err != nil {
		return Attempt{}, refuseIfReadOnly(err)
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

// prober returns the prober that runs a command line, or nil if the line is empty.
func (n *onceCommand) prober(line string) prober {
	if line == "" {
		return nil
	}
	return func(ctx context.Context) (ledger.Outcome, ledger.Reason, error) {
		c := n.command
		c.Argv = receipt.Argv(line)
		c.Stdin = nil
		c.Stdout = c.Stderr // standard output is for the effect's own
		result, err := receipt.Exec(ctx, c)
		if err != nil {
			return "", ledger.Reason{}, err
		}
		if result.Exit > 1 || result.Exit < 0 || result.Interrupted {
			return "", ledger.Reason{}, ledger.InDoubtf("the probe exited %d, which says neither "+
				"that the effect happened (0) nor that it did not (1); nothing was run", result.Exit)
		}
		ran, _ := c.Line()
		why := ledger.Reason{Text: fmt.Sprintf("the probe %s exited %d", ran, result.Exit)}
		if result.Exit == 0 {
			return ledger.Done, why, nil
		}
		return ledger.NotDone, why, nil
	}
}

// replay prints the recorded output of an effect that is done.
func (n *onceCommand) replay(ctx context.Context) (Attempt, error) {
	was := n.last.Entry.Command
	unmasked, _ := receipt.Line(n.command.Argv, nil) // as it was recorded if no secret was known yet
	if was != "" && was != functionCommand && was != unmasked && !n.repeats(n.last) {
		return Attempt{}, ledger.Refusedf("the effect %s is done, but by another command: %s; "+
			"give a new action a new key", shell.Line(n.entry.Key), n.Secrets.Known().Mask(was))
	}
	var a Attempt
	var proof ledger.Proof
	err := n.Read(ctx, func(tx *txn.Tx) (err error) {
		a.Effect, err = view.EffectOf(tx, n.last)
		if err != nil {
			return err
		}
		proof, err = view.ProofFromReceipts(tx, n.last)
		return err
	})
	if err != nil {
		return a, err
	}
	run := proof.Receipt.Entry.Run
	if run == nil || n.command.Stdout == nil {
		return a, nil
	}
	if run.StdoutCut {
		n.Notify("only the end of the effect's output was kept")
	}
	_, err = io.WriteString(n.command.Stdout, n.Secrets.Known().MaskData(text.Plain(run.Stdout)))
	return a, err
}

// try makes the intent durable, runs the command, and records the outcome.
func (n *onceCommand) try(ctx context.Context) (Attempt, error) {
	notStarted := ifNotStarted(n.last)
	dir, err := n.RelativePath(".")
	if err != nil {
		return Attempt{}, err
	}
	if err := n.begin(ctx); err != nil {
		return Attempt{}, err
	}
	n.command.Lock = n.lock
	result, execErr := receipt.Act(ctx, n.command)

	effect, err := n.end(ctx, func(tx *txn.Tx) error {
		if execErr != nil || !result.Started {
			return settle(tx, n.last, notStarted, true, ledger.Reason{Text: "the command could not be started"})
		}
		return n.record(tx, result, dir)
	})
	if execErr != nil {
		return Attempt{Effect: effect}, execErr
	}
	if result.Left && effect.State == view.InDoubt {
		effect.State = view.Running
	}
	a := Attempt{Effect: effect, Ran: result.Started, Exit: result.Exit}
	if err != nil {
		return a, n.unrecorded(fmt.Sprint("the command exited ", a.Exit), err)
	}
	return a, nil
}

// record stores the receipt of a command that ran, and the outcome that it shows.
func (n *onceCommand) record(tx *txn.Tx, result *receipt.Result, dir string) error {
	e := evidence.ReceiptFor(n.Ledger, result, dir, receipt.Expectation{})
	e.Run.Argv = nil // an effect is never run again
	e.Run.Stdout, e.Run.StdoutCut = result.Stdout()
	r, err := evidence.AddReceipt(tx, e)
	if err != nil {
		return err
	}
	if err := evidence.Cite(tx, n.last.ID, r.ID); err != nil {
		return err
	}
	failure := result.Failure()
	switch {
	case result.InDoubt():
		return nil
	case result.Exit == 0 && failure == "":
		return settle(tx, n.last, ledger.Done, true, ledger.Reason{})
	case result.Left:
		return noteOutlived(tx, n.last)
	}
	return settle(tx, n.last, ledger.Failed, true, ledger.Reason{Text: failure})
}
