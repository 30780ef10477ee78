package relaying

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/client/acp"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
	"github.com/baton/baton/internal/sys/procgroup"
)

// A runner is one way to have an agent take a leg.
type runner interface {
	// start returns a channel that is closed when the agent's turn is over.
	start(ctx context.Context, cmd *exec.Cmd, h *handoff.Handoff) (*procgroup.Process, <-chan struct{}, error)
	// observe saves the trail so far, and returns it or its end.
	observe(ctx context.Context, last bool) (*txn.Session, error)
	// failure says, once the process has ended with a status, what went wrong if anything did.
	failure(status int) error
}

// run has an agent take a leg. The leg is on record before the agent starts.
func (r *relaying) run(ctx context.Context, caller *txn.Ledger, a RelayAgent) error {
	program, err := r.program(a)
	if err != nil {
		return err
	}
	h, err := r.handOver(ctx, caller, a.Name, "")
	if err != nil {
		return err
	}
	stored := r.state.Stored(a.Name)
	r.state.Legs = append(r.state.Legs, relay.Leg{Agent: a.Name, Handoff: h.Ref, Started: time.Now()})
	leg, number := r.state.Last(), len(r.state.Current())
	if err := r.save(ctx); err != nil {
		return err
	}
	r.Notify("leg %d: %s starts, with the brief %s", number, a.Name, h.Ref)

	var (
		output tail
		agent  runner = &transcriptLeg{relaying: r, leg: leg, args: a.Args}
	)
	if len(a.ACP) > 0 {
		agent = &acpLeg{relaying: r, leg: leg, agent: a, stored: stored}
	}
	cmd := exec.Command(program)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Tree.Root, append(h.Env(), "BATON_TASK="+string(r.task.ID)), &output, &output
	turn, cancel := context.WithCancel(ctx)
	defer cancel()
	p, over, err := agent.start(turn, cmd, h)
	if err != nil {
		leg.Ending, leg.Ended = relay.Failed, time.Now()
		r.Notify("leg %d: %s cannot be started: %v", number, a.Name, err)
		return r.save(ctx)
	}
	leg.Ending, err = r.follow(ctx, agent, over)
	cancel()
	status := p.Stop()
	<-over
	seen, lastErr := agent.observe(context.WithoutCancel(ctx), true)
	if leg.Ended = time.Now(); err != nil || lastErr != nil {
		return cmp.Or(err, lastErr)
	}
	r.Notify("leg %d: %s %s", number, a.Name, r.conclude(leg, seen, agent.failure(status), output.String()))
	return r.save(ctx)
}

// handOver records a handoff of the task's latest session that has a trail. It is the
// caller's, whose word it may add.
func (r *relaying) handOver(ctx context.Context, caller *txn.Ledger, to, say string) (*handoff.Handoff, error) {
	leg := brief.Leg{Number: len(r.state.Current()) + 1, Idle: r.state.Idle()}
	if last := r.state.Last(); last != nil {
		leg.CutOff = last.Ending != relay.Ended && last.Ending != relay.Asked && last.Progress
	}
	return handoff.PassToLeg(ctx, r.As(caller.Actor), handoff.LegOptions{Task: r.task, Leg: leg, To: to, Say: say})
}

// follow watches a leg until its turn is over, or returns why it must be ended.
func (r *relaying) follow(ctx context.Context, agent runner, over <-chan struct{}) (relay.Ending, error) {
	// Few transcripts give the window. This is the least that current models have.
	const assumedWindow = 200_000
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-over:
			return "", nil
		case <-ctx.Done():
			return relay.Interrupted, nil
		case <-tick.C:
		}
		seen, err := agent.observe(context.WithoutCancel(ctx), false)
		now, busy := r.leg(len(r.state.Current())-1), false
		if err == nil {
			err = r.Read(context.WithoutCancel(ctx), func(tx *txn.Tx) error {
				var w view.HookState
				open, err := view.UnsettledEffects(tx)
				busy = slices.ContainsFunc(open, func(e ledger.Record) bool {
					return view.StateOf(tx, e) == view.Running || e.Added.After(tx.Now.Add(-time.Minute))
				})
				err = cmp.Or(err, tx.Store.Watch(seen.Key(), &w))
				now.Usage = view.UsageOf(tx, seen.Session, w.Usage)
				return err
			})
		}
		if err != nil {
			return relay.Failed, err
		}
		if now.Passing, now.Checks, now.Doing = r.Passing, r.Checks, doing(seen.Steps); r.Watch != nil {
			r.Watch(now)
		}
		now.Usage.Window = cmp.Or(now.Usage.Window, assumedWindow)
		switch {
		case !r.deadline.IsZero() && time.Now().After(r.deadline):
			return relay.Overdue, nil
		case busy: // to end it now would leave an effect in doubt
		case now.Usage.Percent() >= r.RotateAt:
			return relay.Full, nil
		case time.Since(now.Started) > r.LegTime:
			return relay.Overdue, nil
		}
	}
}

func doing(steps []trail.Step) string {
	for _, s := range slices.Backward(steps) {
		switch {
		case s.Kind == trail.Edit && len(s.Files) > 0:
			return "edits " + filepath.Base(s.Files[0].Path)
		case s.Kind == trail.Command, s.Kind == trail.Reply, s.Kind == trail.Subagent:
			return text.Head(text.Line(s.Text), 120)
		}
	}
	return ""
}

// conclude settles how a leg ended, and says it in words.
func (r *relaying) conclude(leg *relay.Leg, seen *txn.Session, failure error, output string) string {
	talk := infer.Talk(seen.Steps)
	stop := *cmp.Or(talk.Stop, &trail.Step{})
	last := relay.LastError(secret.Redact(text.Plain(output)))
	if failure != nil && talk.Stop == nil { // some clients tell of a limit only on their way out
		stop = trail.Failure("", strings.ReplaceAll(last, "disk quota", "disk"))
	}
	full := errors.Is(failure, acp.ErrFull) || failure == nil && view.Usage{Tokens: seen.Usage.Tokens, Window: seen.Usage.Window}.Percent() >= r.RotateAt
	question := relay.Blocking(talk.Waiting.Text)
	switch {
	case leg.Ending == relay.Full, leg.Ending == "" && full && question == "" && stop.Outcome != trail.Limit:
		leg.Ending = relay.Full
		return "was rotated out, with its context nearly full"
	case leg.Ending == relay.Overdue:
		return "ran out of time"
	case leg.Ending != "":
		return "was interrupted"
	case stop.Outcome == trail.Limit:
		leg.Ending, leg.Resets = relay.Limited, relay.Resets(stop.Text, leg.Ended)
		if u := seen.Usage; leg.Resets.IsZero() && u.Plan >= 99 {
			leg.Resets = u.Resets
		}
		return "is at its usage limit: " + text.Head(text.Line(stop.Text), 200)
	case failure != nil:
		leg.Ending = relay.Failed
		return strings.TrimSuffix("failed: "+failure.Error()+"; "+text.Head(cmp.Or(last, text.Line(stop.Text)), 400), "; ")
	case question != "":
		leg.Ending, r.question = relay.Asked, question
		return "ended with a question"
	}
	leg.Ending = relay.Ended
	return "ended its turn"
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 32 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, p...); len(t.kept) > 2*most {
		t.kept = slices.Clone(t.kept[len(t.kept)-most:])
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
