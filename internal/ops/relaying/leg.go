package relaying

import (
	"cmp"
	"context"
	"errors"
	"os"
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
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
	"github.com/baton/baton/internal/sys/procgroup"
)

// A runner is one way to have an agent take a leg.
type runner interface {
	// start starts the agent, and returns a channel that is closed when its turn is over.
	start(ctx context.Context, cmd *exec.Cmd, h *handoff.Handoff) (*procgroup.Process, <-chan struct{}, error)
	// observe saves the trail so far. With last, the leg is over and it returns the whole
	// trail. Otherwise it may return only the latest steps.
	observe(ctx context.Context, last bool) (*txn.Session, error)
	// failure says, once the process has ended with a status, what went wrong if anything did.
	failure(status int) error
}

// runLeg has an agent take a leg. The leg is on record before the agent starts.
func (r *relaying) runLeg(ctx context.Context, caller *txn.Ledger, a Agent) error {
	program, err := r.program(a)
	if err != nil {
		return err
	}
	h, err := r.handOver(ctx, caller, a.Name, "")
	if err != nil {
		return err
	}
	lastSession := r.state.ResumableSession(a.Name)
	r.state.Legs = append(r.state.Legs, relay.Leg{Agent: a.Name, Handoff: h.Ref, Started: time.Now()})
	leg := r.state.Last()
	number := len(r.state.Current())
	if err := r.save(ctx); err != nil {
		return err
	}
	r.Notify("leg %d: %s starts, with the brief %s", number, a.Name, h.Ref)

	var agent runner = &transcriptLeg{relaying: r, leg: leg, args: a.Args}
	if len(a.ACP) > 0 {
		agent = &acpLeg{relaying: r, leg: leg, agent: a, lastSession: lastSession}
	}
	var output tail
	cmd := exec.Command(program)
	cmd.Dir = r.Tree.Root
	cmd.Env = append(h.Env(), "BATON_TASK="+string(r.task.ID))
	cmd.Stdout, cmd.Stderr = &output, &output
	turn, cancel := context.WithCancel(ctx)
	defer cancel()
	process, over, err := agent.start(turn, cmd, h)
	if err != nil {
		leg.Ending, leg.Ended = relay.Failed, time.Now()
		r.Notify("leg %d: %s cannot be started: %v", number, a.Name, err)
		return r.save(ctx)
	}

	// However following it ends, the agent is stopped and its trail is saved.
	ending, followErr := r.follow(ctx, agent, over)
	leg.Ending = ending
	cancel()
	status := process.Stop()
	<-over
	seen, observeErr := agent.observe(context.WithoutCancel(ctx), true)
	leg.Ended = time.Now()
	if err := cmp.Or(followErr, observeErr); err != nil {
		return err
	}
	how := r.conclude(leg, seen, agent.failure(status), output.String())
	r.Notify("leg %d: %s %s", number, a.Name, how)
	if err := r.save(ctx); err != nil {
		return err
	}
	r.syncForHooks(ctx)
	return nil
}

// syncForHooks makes the sync that a leg's last hook may have started, since that ended with the leg.
func (r *relaying) syncForHooks(ctx context.Context) {
	_, err := os.Stat(filepath.Join(r.StoreDir, syncer.AutoFile))
	if err != nil || r.LoadSettings().Sync != config.SyncAuto || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := syncer.Sync(ctx, r.WithoutProgress(), syncer.Options{Auto: true}); err != nil {
		r.Notify("%v", err)
	}
}

// handOver records a handoff of the task's latest session that has a trail. It is recorded
// as the caller's, so that what the user adds in say counts as the user's.
func (r *relaying) handOver(ctx context.Context, caller *txn.Ledger, to, say string) (*handoff.Handoff, error) {
	leg := brief.Leg{Number: len(r.state.Current()) + 1, Idle: r.state.Idle()}
	if last := r.state.Last(); last != nil {
		leg.CutOff = last.Ending != relay.Ended && last.Ending != relay.Asked && last.Progress
	}
	return handoff.PassToLeg(ctx, r.As(caller.Actor), handoff.LegOptions{Task: r.task, Leg: leg, To: to, Say: say})
}

// follow looks at a leg every second. It returns "" when the agent's turn is over, or
// else why the leg must be ended.
func (r *relaying) follow(ctx context.Context, agent runner, over <-chan struct{}) (relay.Ending, error) {
	// Few transcripts give the context window. This is the least that current models have.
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
		leg, inEffect, err := r.progress(context.WithoutCancel(ctx), agent)
		if err != nil {
			return relay.Failed, err
		}
		if r.Watch != nil {
			r.Watch(leg)
		}
		leg.Usage.Window = cmp.Or(leg.Usage.Window, assumedWindow)
		switch {
		case !r.deadline.IsZero() && time.Now().After(r.deadline):
			return relay.Overdue, nil
		case inEffect: // to end it now would leave an effect in doubt
		case leg.Usage.Percent() >= r.RotateAt:
			return relay.Full, nil
		case time.Since(leg.Started) > r.LegTime:
			return relay.Overdue, nil
		}
	}
}

// progress returns how the running leg stands, and whether an effect is under way: one that
// is running, or was begun in the last minute and has no outcome yet.
func (r *relaying) progress(ctx context.Context, agent runner) (leg Leg, inEffect bool, _ error) {
	seen, err := agent.observe(ctx, false)
	if err != nil {
		return Leg{}, false, err
	}
	leg = r.publicLeg(len(r.state.Current()) - 1)
	leg.Passing, leg.Checks = r.Passing, r.Checks
	leg.Doing = doing(seen.Steps)
	err = r.Read(ctx, func(tx *txn.Tx) error {
		unsettled, err := view.UnsettledEffects(tx)
		if err != nil {
			return err
		}
		inEffect = slices.ContainsFunc(unsettled, func(e ledger.Record) bool {
			return view.EffectState(tx, e) == view.Running || e.Added.After(tx.Now.Add(-time.Minute))
		})
		reported, err := usageFromHooks(tx, seen.Session)
		if err != nil {
			return err
		}
		leg.Usage = view.UsageOf(tx, seen.Session, reported)
		return nil
	})
	return leg, inEffect, err
}

// doing describes the latest step that is worth showing.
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

// conclude sets how a leg ended, unless the relay itself ended it, and says it in words.
func (r *relaying) conclude(leg *relay.Leg, seen *txn.Session, failure error, output string) string {
	talk := infer.Talk(seen.Steps)
	lastError := relay.LastError(secret.Redact(r.Secrets.Known().Mask(text.Plain(output))))
	var stop trail.Step
	if talk.Stop != nil {
		stop = *talk.Stop
	} else if failure != nil {
		// Some clients tell of a limit only on their way out. A disk's quota is no usage limit.
		stop = trail.Failure("", strings.ReplaceAll(lastError, "disk quota", "disk"))
	}
	used := view.Usage{Tokens: seen.Usage.Tokens, Window: seen.Usage.Window}
	full := errors.Is(failure, acp.ErrFull) || failure == nil && used.Percent() >= r.RotateAt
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
		leg.Ending = relay.Limited
		leg.Resets = relay.LimitOf(stop.Text, seen.Usage, leg.Ended).Resets
		return "is at its usage limit: " + text.Head(text.Line(stop.Text), 200)
	case failure != nil:
		leg.Ending = relay.Failed
		detail := text.Head(cmp.Or(lastError, text.Line(stop.Text)), 400)
		return strings.TrimSuffix("failed: "+failure.Error()+"; "+detail, "; ")
	case question != "":
		leg.Ending = relay.Asked
		r.question = question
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
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*most {
		t.kept = slices.Clone(t.kept[len(t.kept)-most:])
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
