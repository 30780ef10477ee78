package baton

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/receipt"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/text"
)

// OnceOptions describe the effect of a command.
type OnceOptions struct {
	Intent
	// Probe is a command line that tells whether an earlier attempt, which is in
	// doubt or failed, did happen: by exit status 0 if it did, and 1 if not.
	Probe string
}

// An Attempt is the result of [Ledger.Once].
type Attempt struct {
	Effect
	Ran  bool `json:"ran"`  // the command was run by this call
	Exit int  `json:"exit"` // its status, or 0 if the effect was done before
}

// Once runs a command, unless the effect with its key was attempted before. If
// that is done, it prints the recorded output instead. In any other state it
// fails with [ErrRefused].
//
// The promise is at most one attempt in this clone, or among the clones that have
// joined a server. Exactly once needs a target that honours the key,
// which the command gets as BATON_IDEMPOTENCY_KEY.
func (l *Ledger) Once(ctx context.Context, c Command, opts OnceOptions) (Attempt, error) {
	if err := c.validate(); err != nil {
		return Attempt{}, err
	}
	line, _ := receipt.Line(c.Argv, l.env)
	entry, err := opts.attempt(line)
	if err != nil {
		return Attempt{}, err
	}
	n := &once{Ledger: l, OnceOptions: opts, entry: entry, command: l.command(c)}
	n.command.Env, n.command.Apart = append(slices.Clone(l.env), "BATON_IDEMPOTENCY_KEY="+entry.Key), true

	// The lock comes first, so that what is read next stays true.
	lock, lockErr := receipt.Acquire(l.lockOf(ledger.KeyHash(entry.Key)))
	if n.command.Lock = lock; lock != nil {
		defer lock.Release()
	}
	if err = l.read(ctx, n.look); err == nil && lock != nil && n.last.Outcome != ledger.Done {
		if err = l.refreshEffects(ctx); err == nil {
			err = l.read(ctx, n.look)
		}
	}
	switch {
	case err != nil, n.last.Outcome == ledger.Done:
	case lockErr != nil:
		err = store.Explain(l.dir, lockErr)
	case lock == nil:
		err = stillRunning(entry.Key)
	case n.last.ID != "" && n.last.Outcome != ledger.NotDone && opts.Probe != "":
		if err = n.probe(ctx); err == nil {
			n.shareOutcome(ctx)
		}
	}
	switch {
	case err != nil:
		return Attempt{}, cannotPromise(err)
	case n.last.Outcome == ledger.Done:
		return n.replay(ctx)
	}
	return n.try(ctx)
}

// A once is a call of [Ledger.Once] in progress.
type once struct {
	*Ledger
	OnceOptions
	entry   ledger.Entry
	command receipt.Command
	last    ledger.Record // the key's deciding attempt
}

func (n *once) look(o *op) (err error) {
	attempts, err := o.tx.Attempts(ledger.KeyHash(n.entry.Key))
	n.last, _ = ledger.Deciding(attempts)
	// An import can bring another clone's attempt, which ran another command.
	if i := slices.IndexFunc(attempts, func(r ledger.Record) bool { return r.Outcome == ledger.Done && r.Entry.Command == n.entry.Command }); i >= 0 {
		n.last = attempts[i]
	}
	return err
}

func (n *once) probe(ctx context.Context) error {
	c := n.command
	c.Argv, c.Stdin, c.Stdout, c.Lock = receipt.Argv(n.Probe), nil, c.Stderr, nil
	result, err := receipt.Exec(ctx, c)
	if err != nil {
		return err
	}
	if result.Exit > 1 || result.Exit < 0 || result.Interrupted {
		return ledger.Refusedf("the probe exited %d, which says neither that the effect happened (0) nor that it did not (1); nothing was run", result.Exit)
	}
	line, _ := receipt.Line(c.Argv, c.Env)
	outcome := []ledger.Outcome{ledger.Done, ledger.NotDone}[result.Exit]
	return n.write(ctx, func(o *op) error {
		// Somebody may have settled it while the probe ran.
		if err := n.look(o); err != nil || n.last.Outcome == ledger.Done {
			return err
		}
		if outcome == ledger.NotDone && n.last.Outcome == "" {
			if here, err := o.tx.BegunHere(n.last.ID); err != nil || !here { // whose lock cannot be seen from here
				return cmp.Or(err, ledger.Refusedf("the effect %s has not happened yet, but was begun elsewhere and may still be running; "+
					"probe it there, or have a person run baton effect resolve %[1]s --not-done", shell.Line(n.entry.Key)))
			}
		}
		if err := o.settle(n.last, outcome, true, fmt.Sprintf("the probe %s exited %d", line, result.Exit)); err != nil {
			return err
		}
		o.note("the probe says that the earlier attempt was %s", strings.ReplaceAll(string(outcome), "-", " "))
		return n.look(o)
	})
}

func (n *once) replay(ctx context.Context) (a Attempt, err error) {
	if was := n.last.Entry.Command; was != "" && was != n.entry.Command {
		return a, ledger.Refusedf("the effect %s is done, but by another command: %s; give a new action a new key", shell.Line(n.entry.Key), was)
	}
	var p ledger.Proof
	err = n.read(ctx, func(o *op) (err error) {
		if a.Effect, err = o.effect(n.last); err == nil {
			p, err = o.provedElsewhere(n.last)
		}
		return err
	})
	if run := p.Receipt.Entry.Run; err == nil && run != nil && n.command.Stdout != nil {
		if run.StdoutCut {
			n.notify("only the end of the effect's output was kept")
		}
		_, err = io.WriteString(n.command.Stdout, text.Plain(run.Stdout))
	}
	return a, err
}

// try makes the intent durable, runs the command, and records the outcome.
func (n *once) try(ctx context.Context) (Attempt, error) {
	unstarted := ledger.NotDone
	if n.last.Outcome == ledger.Failed {
		unstarted = ledger.Failed // the attempt before may still have half happened
	}
	dir, err := n.relative(".")
	if err == nil {
		err = n.claim(ctx, n.entry.Key, func(o *op) (err error) {
			n.last, err = o.begin(n.entry, n.Intent, true)
			return err
		})
	}
	if err != nil {
		return Attempt{}, cannotPromise(err)
	}
	result, execErr := receipt.Exec(ctx, n.command)

	var a Attempt
	err = n.write(context.WithoutCancel(ctx), func(o *op) error {
		var err error
		if execErr != nil || !result.Started {
			err = o.settle(n.last, unstarted, true, "the command could not be started")
		} else {
			err = n.record(o, result, dir)
		}
		if err == nil {
			err = n.look(o)
		}
		if err == nil {
			a.Effect, err = o.effect(n.last)
		}
		return err
	})
	n.shareOutcome(context.WithoutCancel(ctx))
	if a.State == running { // only by the lock that this call holds
		a.State = inDoubt
	}
	if execErr != nil {
		return a, execErr
	}
	if a.Ran, a.Exit = result.Started, result.Exit; err != nil {
		return a, fmt.Errorf("the command exited %d, but that was not recorded, so the effect %s is in doubt: %w", a.Exit, shell.Line(n.entry.Key), err)
	}
	return a, nil
}

func (n *once) record(o *op, result *receipt.Result, dir string) error {
	e := n.receiptFor(result, dir, receipt.Expectation{})
	e.Run.Argv = nil // an effect is never run again
	e.Run.Stdout, e.Run.StdoutCut = result.Stdout()
	r, err := o.addReceipt(e)
	if err == nil {
		err = o.cite(n.last.ID, r.ID)
	}
	switch {
	case err != nil, result.Killed: // a command that was killed could not say how far it got
		return err
	case result.Exit == 0:
		return o.settle(n.last, ledger.Done, true, "")
	}
	return o.settle(n.last, ledger.Failed, true, "")
}
