// Package relaying runs agents on a task in turn, until its checks pass.
package relaying

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// A relaying is a call of [Relay] in progress.
type relaying struct {
	*txn.Ledger
	Options
	Relayed
	task     ledger.Record
	state    relay.State
	legLock  *receipt.Lock // held while any process of a leg runs
	deadline time.Time     // zero if there is none
	allowed  []string      // the checks' commands that were shown before it started
	question string        // that the last leg asked
}

// Relay runs agents on the caller's task, one after another, until its checks pass.
// That it stopped short of that is no error. If it is killed its agent or check ends too, and
// the next call goes on from there. A second call for the same task fails with [ledger.ErrRefused].
func Relay(ctx context.Context, l *txn.Ledger, opts Options) (Relayed, error) {
	r := &relaying{Ledger: l.Supervising(), Options: opts}
	if err := r.prepare(ctx); err != nil {
		return Relayed{}, err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return Relayed{}, err
	}
	defer unlock()
	if err := r.askPermission(ctx); err != nil {
		return Relayed{}, err
	}
	// From here on nobody is looking, so nothing that the relay does counts as a person's.
	r.Ledger = r.Unattended()

	err = r.runRounds(ctx, l)
	if ctx.Err() != nil {
		r.stop("interrupted", "it was interrupted; start it again to go on")
	} else if err != nil {
		return Relayed{}, err
	}
	r.state.Running = false
	r.Legs = []Leg{}
	for i := range r.state.Current() {
		r.Legs = append(r.Legs, r.publicLeg(i))
	}
	return r.Relayed, r.save(ctx)
}

// lock takes the task. The second lock is also held on behalf of a leg's agent, so
// after a kill it is free only once that agent has gone.
func (r *relaying) lock(ctx context.Context) (unlock func(), err error) {
	running := ledger.Refusedf("a relay is already running the task %s; wait for it, or stop it first", r.Task)
	path := filepath.Join(r.StoreDir, "relays", string(r.task.ID))
	own, err := receipt.Acquire(path)
	if err != nil {
		return nil, store.Explain(r.StoreDir, err)
	}
	if own == nil {
		return nil, running
	}
	r.legLock, err = receipt.AcquireWithin(ctx, path+".leg", 15*time.Second)
	if r.legLock == nil {
		own.Release()
		return nil, cmp.Or(err, running)
	}
	return func() {
		r.legLock.Release()
		own.Release()
	}, nil
}

// runRounds goes on until the relay has an outcome. caller is the ledger as the caller
// opened it, for the writes that are the caller's own.
func (r *relaying) runRounds(ctx context.Context, caller *txn.Ledger) error {
	if err := r.begin(ctx, caller); err != nil {
		return err
	}
	for r.Outcome == "" {
		if err := r.round(ctx, caller); err != nil {
			return err
		}
	}
	return nil
}

// save stores the relay's state, even if ctx is cancelled.
func (r *relaying) save(ctx context.Context) error {
	return r.Write(context.WithoutCancel(ctx), func(tx *txn.Tx) error { return saveState(tx, r.task.ID, r.state) })
}

// begin loads the state, and closes the record of a leg that was running at a kill.
func (r *relaying) begin(ctx context.Context, caller *txn.Ledger) error {
	err := r.Read(ctx, func(tx *txn.Tx) (err error) {
		r.state, err = loadState(tx, r.task.ID)
		return err
	})
	if err != nil {
		return err
	}
	resumed := r.state.Begin()
	if resumed {
		r.Notify("resuming the relay of %s after %s", r.Task, text.Count(len(r.state.Current()), "leg"))
	} else if err := source.SaveCurrent(ctx, caller); err != nil {
		return err
	}
	if last := r.state.Last(); last != nil && last.Ending == "" {
		// Its trail is read first. If that fails, the leg stays open and the next start tries again.
		seen, err := (&transcriptLeg{relaying: r, leg: last}).observe(ctx, true)
		if err == nil || ctx.Err() != nil { // an interrupted relay reports its legs, so each needs an ending
			last.Ending = relay.Killed
			last.Ended = last.Started
		}
		if err != nil {
			return err
		}
		last.Ended = txn.Later(last.Started, seen.Last)
	}
	if err := r.recordSay(ctx, caller); err != nil {
		return err
	}
	if r.MaxTime > 0 {
		r.deadline = time.Now().Add(r.MaxTime - r.state.Spent())
	}
	return r.save(ctx)
}

// recordSay records [Options.Say] at once, since no leg may come to run. If the user
// says nothing, a question that the last leg asked, perhaps just before a kill, still waits.
func (r *relaying) recordSay(ctx context.Context, caller *txn.Ledger) error {
	if r.Say != "" {
		_, err := r.handOver(ctx, caller, "", r.Say)
		return err
	}
	if last := r.state.Last(); last == nil || last.Ending != relay.Asked && last.Ending != relay.Killed {
		return nil
	}
	return r.Read(ctx, func(tx *txn.Tx) error {
		steps, err := briefing.TaskSteps(tx, r.task)
		if err != nil {
			return err
		}
		r.question = relay.Blocking(infer.Talk(steps).Waiting.Text)
		return nil
	})
}

// stop gives the relay its outcome, unless it has one: the first reason to stop is the one reported.
func (r *relaying) stop(outcome, format string, args ...any) {
	if r.Outcome == "" {
		r.Outcome, r.Reason = outcome, fmt.Sprintf(format, args...)
	}
}

// round runs the checks, and then one leg unless it is time to stop.
func (r *relaying) round(ctx context.Context, caller *txn.Ledger) error {
	if err := r.judge(ctx); err != nil {
		return err
	}
	names := make([]string, len(r.Agents))
	for i, a := range r.Agents {
		names[i] = a.Name
	}
	now := time.Now()
	name, at := r.state.Next(names, now)
	r.stopAtLimits(now, at)
	if r.Outcome != "" {
		return nil
	}
	if at.After(now) {
		until := at.Local().Format("Jan 2 15:04:05")
		r.Notify("every agent is at its usage limit; waiting until %s to try %s", until, name)
		return sleepUntil(ctx, at) // the next round looks at the checks again
	}
	return r.runLeg(ctx, caller, r.Agents[slices.Index(names, name)])
}

// stopAtLimits stops the relay if a question waits or a limit is reached. next is the
// earliest time at which an agent can take a leg.
func (r *relaying) stopAtLimits(now, next time.Time) {
	switch {
	case r.question != "":
		question := text.Ends(r.question, 600)
		r.stop("question", "%s asks: %q; answer with baton relay --say", r.state.Last().Agent, question)
	case !r.deadline.IsZero() && !now.Before(r.deadline):
		r.stop("max-time", "its time of %v is up", r.MaxTime)
	case len(r.state.Current()) >= r.MaxLegs:
		r.stop("max-legs", "it has run its %s", text.Count(r.MaxLegs, "leg"))
	case r.state.Idle() >= r.MaxIdle:
		r.stop("no-progress", "no file changed and no more checks passed in %s; "+
			"if the agents lacked permission, give it with --args", text.Count(r.MaxIdle, "leg"))
	case !r.deadline.IsZero() && next.After(r.deadline):
		until := next.Local().Format("Jan 2 15:04")
		r.stop("max-time", "every agent is at its usage limit until %s, which is after its time is up", until)
	}
}

// sleepUntil goes by the wall clock, which runs on while a laptop sleeps.
func sleepUntil(ctx context.Context, at time.Time) error {
	at = at.Round(0) // drops the monotonic reading
	for time.Now().Before(at) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Until(at), 10*time.Second)):
		}
	}
	return ctx.Err()
}

// publicLeg returns the public form of this relay's leg at an index.
func (r *relaying) publicLeg(i int) Leg {
	l := r.state.Current()[i]
	return Leg{
		Number:   i + 1,
		Agent:    l.Agent,
		Handoff:  l.Handoff,
		Session:  l.Session,
		Resumed:  l.Resumed,
		Started:  l.Started,
		Ended:    l.Ended,
		Ending:   string(l.Ending),
		Passing:  l.Passing,
		Checks:   l.Checks,
		Progress: l.Progress,
	}
}
