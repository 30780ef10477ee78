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
	"github.com/baton/baton/internal/ops/view"
)

// RelayOptions say who works on the task, and for how long.
type RelayOptions struct {
	Agents []RelayAgent // in the order in which they take over
	// Say is the user's word for the first leg, such as the answer to a question.
	Say string

	MaxLegs int           // 20 by default
	MaxIdle int           // legs in a row without progress; 3 by default, or the number of agents
	MaxTime time.Duration // 0 for no limit
	LegTime time.Duration // an hour by default
	// CheckTime is the limit for each check, as in [evidence.VerifyOptions].
	CheckTime time.Duration
	// RotateAt is the percentage of its context at which a leg is ended. By default it
	// is 5 above that at which hooks tell the agent to record its state.
	RotateAt float64

	// Ask, if set, asks for leave to run the checks' commands. It is called only for a
	// person, and only if one of them has none.
	Ask func(commands []string) (bool, error)
	// Watch, if set, is told about once a second how the current leg stands.
	Watch func(Leg)
}

// A RelayAgent is one that can take a leg.
type RelayAgent struct {
	// Name is one of [source.HeadlessAgents], or with ACP any name.
	Name string
	// Args are given to it as they are. baton adds no permission of its own.
	Args []string
	// ACP is the command of an agent that speaks the Agent Client Protocol. Allow is the
	// kinds of tool that it may use when it asks, like edit and execute.
	ACP, Allow []string
}

// A Leg is one run of an agent in a relay.
type Leg struct {
	Number  int    `json:"number"` // from 1
	Agent   string `json:"agent"`
	Handoff string `json:"handoff"` // the short id of the handoff that has its brief
	Session string `json:"session,omitempty"`
	Resumed bool   `json:"resumed,omitzero"` // it took up an earlier session

	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Ending is ended, asked, limit, context, time, error, interrupted or killed.
	Ending string `json:"ending,omitempty"`
	// Passing is how many of the Checks passed after it.
	Passing  int  `json:"passing"`
	Checks   int  `json:"checks"`
	Progress bool `json:"progress"`

	// Usage and Doing, its latest step, are only for [RelayOptions.Watch].
	Usage view.Usage `json:"-"`
	Doing string     `json:"-"`
}

// Relayed is how a relay ended.
type Relayed struct {
	Task string `json:"task"` // its name
	// Outcome is passed, or why it stopped: max-legs, max-time, no-progress, in-doubt,
	// question, no-leave or interrupted.
	Outcome string `json:"outcome"`
	Reason  string `json:"reason"`  // the same in words, with what to do
	Passing int    `json:"passing"` // how many of the Checks pass
	Checks  int    `json:"checks"`
	Legs    []Leg  `json:"legs"`
}

// A relaying is a call of [Relay] in progress.
type relaying struct {
	*txn.Ledger
	RelayOptions
	Relayed
	task     ledger.Record
	state    relay.State
	legLock  *receipt.Lock
	deadline time.Time // zero if there is none
	allowed  []string  // the commands that were shown before it started
	question string    // that the last leg asked
}

// Relay runs agents on the caller's task, one after another, until its checks pass.
// That it stopped short of that is no error. If it is killed its agent ends too, and
// the next call goes on from there. A second call for the same task fails with [ledger.ErrRefused].
func Relay(ctx context.Context, l *txn.Ledger, opts RelayOptions) (Relayed, error) {
	r := &relaying{Ledger: l.Supervising(), RelayOptions: opts}
	if err := r.prepare(ctx); err != nil {
		return Relayed{}, err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return Relayed{}, err
	}
	defer unlock()
	if err := r.askLeave(ctx); err != nil {
		return Relayed{}, err
	}
	unattended := r.Actor // from here on, nobody is looking
	unattended.Person = false
	r.Ledger = r.As(unattended)
	err = r.begin(ctx, l)
	for err == nil && r.Outcome == "" {
		err = r.round(ctx, l)
	}
	if ctx.Err() != nil {
		err = nil
		r.stop("interrupted", "it was interrupted; start it again to go on")
	}
	if err != nil {
		return Relayed{}, err
	}
	r.state.Running, r.Legs = false, []Leg{}
	for i := range r.state.Current() {
		r.Legs = append(r.Legs, r.leg(i))
	}
	return r.Relayed, r.save(ctx)
}

// lock takes the task. The second lock is also held on behalf of a leg's agent, so
// after a kill it is free only once that has gone.
func (r *relaying) lock(ctx context.Context) (unlock func(), err error) {
	path := filepath.Join(r.StoreDir, "relays", string(r.task.ID))
	own, err := receipt.Acquire(path)
	if err != nil {
		return nil, store.Explain(r.StoreDir, err)
	}
	for patience := time.Now().Add(15 * time.Second); own != nil && r.legLock == nil && err == nil && time.Now().Before(patience); err = cmp.Or(err, ctx.Err()) {
		r.legLock, err = receipt.Acquire(path + ".leg")
	}
	if r.legLock != nil {
		return func() { r.legLock.Release(); own.Release() }, nil
	}
	if own != nil {
		own.Release()
	}
	return nil, cmp.Or(err, ledger.Refusedf("a relay is already running the task %s; wait for it, or stop it first", r.Task))
}

func (r *relaying) stateKey() string { return "relay " + string(r.task.ID) }

func (r *relaying) save(ctx context.Context) error {
	return r.Write(context.WithoutCancel(ctx), func(tx *txn.Tx) error { return tx.Store.SetWatch(r.stateKey(), r.state) })
}

// begin loads the state, and closes the record of a leg that was running at a kill.
func (r *relaying) begin(ctx context.Context, caller *txn.Ledger) error {
	if err := r.Read(ctx, func(tx *txn.Tx) error { return tx.Store.Watch(r.stateKey(), &r.state) }); err != nil {
		return err
	}
	if r.state.Begin() {
		r.Notify("resuming the relay of %s after %s", r.Task, text.Count(len(r.state.Current()), "leg"))
	} else if err := source.TakeUp(ctx, caller); err != nil {
		return err
	}
	if last := r.state.Last(); last != nil && last.Ending == "" {
		seen, err := (&transcriptLeg{relaying: r, leg: last}).observe(ctx, true)
		if last.Ending, last.Ended = relay.Killed, txn.Later(last.Started, seen.Last); err != nil {
			return err
		}
	}
	if err := r.takeWord(ctx, caller); err != nil {
		return err
	}
	if r.MaxTime > 0 {
		r.deadline = time.Now().Add(r.MaxTime - r.state.Spent())
	}
	return r.save(ctx)
}

// takeWord records what the user adds at once, since no leg may come to run. With no
// word, a question that was asked just before a kill still waits.
func (r *relaying) takeWord(ctx context.Context, caller *txn.Ledger) error {
	if r.Say != "" {
		_, err := r.handOver(ctx, caller, "", r.Say)
		return err
	}
	if last := r.state.Last(); last == nil || last.Ending != relay.Asked && last.Ending != relay.Killed {
		return nil
	}
	return r.Read(ctx, func(tx *txn.Tx) error {
		steps, err := briefing.TaskSteps(tx, r.task)
		r.question = relay.Blocking(infer.Talk(steps).Waiting.Text)
		return err
	})
}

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
	switch legs := len(r.state.Current()); {
	case r.question != "":
		r.stop("question", "%s asks: %q; answer with baton relay --say", r.state.Last().Agent, text.Ends(r.question, 600))
	case !r.deadline.IsZero() && !now.Before(r.deadline):
		r.stop("max-time", "its time of %v is up", r.MaxTime)
	case legs >= r.MaxLegs:
		r.stop("max-legs", "it has run its %s", text.Count(r.MaxLegs, "leg"))
	case r.state.Idle() >= r.MaxIdle:
		r.stop("no-progress", "no file changed and no more checks passed in %s; if the agents lacked permission, give it with --args", text.Count(r.MaxIdle, "leg"))
	case !r.deadline.IsZero() && at.After(r.deadline):
		r.stop("max-time", "every agent is at its usage limit until %s, which is after its time is up", at.Local().Format("Jan 2 15:04"))
	}
	if r.Outcome != "" {
		return nil
	}
	if at.After(now) {
		r.Notify("every agent is at its usage limit; waiting until %s to try %s", at.Local().Format("Jan 2 15:04:05"), name)
		return sleepUntil(ctx, at) // the next round looks at the checks again
	}
	return r.run(ctx, caller, r.Agents[slices.Index(names, name)])
}

// sleepUntil goes by the wall clock, which runs on while a laptop sleeps.
func sleepUntil(ctx context.Context, at time.Time) error {
	for at = at.Round(0); time.Now().Before(at) && ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(at), 10*time.Second)):
		}
	}
	return ctx.Err()
}

// leg returns the public form of the leg at an index of this relay's.
func (r *relaying) leg(i int) Leg {
	l := r.state.Current()[i]
	return Leg{
		Number: i + 1, Agent: l.Agent, Handoff: l.Handoff, Session: l.Session, Resumed: l.Resumed, Started: l.Started, Ended: l.Ended,
		Ending: string(l.Ending), Passing: l.Passing, Checks: l.Checks, Progress: l.Progress,
	}
}
