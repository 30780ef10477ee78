package relaying

import (
	"cmp"
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/acp"
	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// prepare finds every fault that it can before any agent is paid for.
func (r *relaying) prepare(ctx context.Context) (err error) {
	o := &r.RelayOptions
	if min(o.MaxLegs, o.MaxIdle) < 0 || min(o.MaxTime, o.LegTime, o.CheckTime) < 0 || o.RotateAt != 0 && !(o.RotateAt >= 1 && o.RotateAt <= 100) {
		return ledger.Invalidf("a limit is a positive number or a time like 2h, and a percentage is from 1 to 100")
	}
	if o.Say, err = ledger.NormalizeText("word to add", o.Say); err != nil {
		return err
	}
	settings, err := config.Load(r.Tree.Root, r.Env.Get)
	if err != nil {
		return err
	}
	o.MaxLegs, o.MaxIdle, o.LegTime = cmp.Or(o.MaxLegs, 20), cmp.Or(o.MaxIdle, max(3, len(o.Agents))), cmp.Or(o.LegTime, time.Hour)
	o.RotateAt = cmp.Or(o.RotateAt, min(cmp.Or(settings.Rotation.Context, 80)+5, 100))
	if len(o.Agents) == 0 {
		return ledger.Invalidf("name the agents that take the legs, as in --agents claude,codex")
	}
	o.Agents = slices.Clone(o.Agents)
	for i := range o.Agents {
		a := &o.Agents[i]
		if err := r.checkAgent(a); err != nil {
			return err
		}
		if slices.ContainsFunc(o.Agents[:i], func(other RelayAgent) bool { return other.Name == a.Name }) {
			return ledger.Invalidf("%s is named twice; name each agent once", a.Name)
		}
	}
	return r.Read(ctx, r.findTask)
}

func (r *relaying) checkAgent(a *RelayAgent) error {
	if len(a.ACP) > 0 {
		if a.Name == "" || txn.Identifier(a.Name) != a.Name {
			return ledger.Invalidf("an agent's name is one word, and %q is not", a.Name)
		}
		if i := slices.IndexFunc(a.Allow, func(kind string) bool { return !slices.Contains(acp.Kinds(), kind) }); i >= 0 {
			return ledger.Invalidf("unknown kind of tool %q; use any of: %s", a.Allow[i], strings.Join(acp.Kinds(), ", "))
		}
		_, err := r.program(*a)
		return err
	}
	client, _ := agent.Named(a.Name)
	if client.Headless == nil {
		return ledger.Invalidf("baton cannot run %q by itself, only: %s; for an agent that speaks ACP, give --acp NAME=COMMAND",
			a.Name, agent.Names(agent.Client.RunsHeadless))
	}
	a.Name = client.Name
	_, err := r.program(*a)
	return err
}

func (r *relaying) program(a RelayAgent) (string, error) {
	client, _ := agent.Named(a.Name)
	switch {
	case len(a.ACP) == 0:
	case strings.ContainsAny(a.ACP[0], `/\`):
		return exec.LookPath(r.Abs(a.ACP[0]))
	default:
		client = agent.Client{Name: a.ACP[0], Title: a.Name}
	}
	path, err := client.Program(r.Env.Get)
	if err != nil {
		err = ledger.NotFoundf("cannot start %s: %s is not on the PATH; install it, or leave it out", client.Title, client.Name)
	}
	return path, err
}

// findTask pins the task, since the worktree's may change while the relay runs.
func (r *relaying) findTask(tx *txn.Tx) (err error) {
	if r.task, err = tx.ReadTask(); err != nil {
		return err
	}
	checks, err := view.Checklist(tx, r.task.ID)
	switch {
	case err != nil:
		return err
	case r.task.ID != "" && !r.task.Status.Live():
		return ledger.Refusedf("the task %s is finished; baton task NAME reopens one, or starts another", r.task.Text())
	case r.task.ID == "" || len(checks) == 0:
		return ledger.Refusedf(`a relay runs until a task's checks pass, and there are none; add one with: baton add check "The tests pass" --command "make test"`)
	}
	r.Task, r.Opts.Task = r.task.Text(), string(r.task.ID)
	return nil
}
