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

// prepare checks the options, fills in their defaults and finds the task. It finds every
// fault that it can before any agent is paid for.
func (r *relaying) prepare(ctx context.Context) (err error) {
	o := &r.Options
	negative := min(o.MaxLegs, o.MaxIdle) < 0 || min(o.MaxTime, o.LegTime, o.CheckTime) < 0
	isPercentage := o.RotateAt >= 1 && o.RotateAt <= 100
	if negative || o.RotateAt != 0 && !isPercentage {
		return ledger.Invalidf("a limit is a positive number or a time like 2h, and a percentage is from 1 to 100")
	}
	o.Say, err = ledger.NormalizeText("word to add", o.Say)
	if err != nil {
		return err
	}
	settings, err := config.Load(r.Tree.Root, r.Env.Get)
	if err != nil {
		return err
	}
	o.MaxLegs = cmp.Or(o.MaxLegs, 20)
	o.MaxIdle = cmp.Or(o.MaxIdle, max(3, len(o.Agents)))
	o.LegTime = cmp.Or(o.LegTime, time.Hour)
	hooksWarnAt := cmp.Or(settings.Rotation.Context, 80)
	o.RotateAt = cmp.Or(o.RotateAt, min(hooksWarnAt+5, 100))
	if err := r.checkAgents(); err != nil {
		return err
	}
	return r.Read(ctx, r.findTask)
}

func (r *relaying) checkAgents() error {
	if len(r.Agents) == 0 {
		return ledger.Invalidf("name the agents that take the legs, as in --agents claude,codex")
	}
	r.Agents = slices.Clone(r.Agents) // checkAgent changes them
	named := map[string]bool{}
	for i := range r.Agents {
		a := &r.Agents[i]
		if err := r.checkAgent(a); err != nil {
			return err
		}
		if named[a.Name] {
			return ledger.Invalidf("%s is named twice; name each agent once", a.Name)
		}
		named[a.Name] = true
	}
	return nil
}

// checkAgent checks that an agent can be started, and gives a known client its standard name.
func (r *relaying) checkAgent(a *Agent) error {
	if len(a.ACP) > 0 {
		return r.checkACPAgent(*a)
	}
	client, _ := agent.Named(a.Name)
	if client.Headless == nil {
		headless := agent.Names(agent.Client.RunsHeadless)
		return ledger.Invalidf("baton cannot run %q by itself, only: %s; "+
			"for an agent that speaks ACP, give --acp NAME=COMMAND", a.Name, headless)
	}
	a.Name = client.Name
	_, err := r.program(*a)
	return err
}

func (r *relaying) checkACPAgent(a Agent) error {
	if a.Name == "" || txn.Identifier(a.Name) != a.Name {
		return ledger.Invalidf("an agent's name is one word, and %q is not", a.Name)
	}
	for _, kind := range a.Allow {
		if !slices.Contains(acp.Kinds(), kind) {
			return ledger.Invalidf("unknown kind of tool %q; use any of: %s", kind, strings.Join(acp.Kinds(), ", "))
		}
	}
	_, err := r.program(a)
	return err
}

// program returns the path of the program that runs an agent.
func (r *relaying) program(a Agent) (string, error) {
	client, _ := agent.Named(a.Name)
	if len(a.ACP) > 0 {
		if strings.ContainsAny(a.ACP[0], `/\`) {
			return exec.LookPath(r.Abs(a.ACP[0]))
		}
		client = agent.Client{Name: a.ACP[0], Title: a.Name}
	}
	path, err := client.Program(r.Env.Get)
	if err != nil {
		return "", ledger.NotFoundf("cannot start %s: %s is not on the PATH; install it, or leave it out",
			client.Title, client.Name)
	}
	return path, nil
}

// findTask pins the task, since the worktree's may change while the relay runs.
func (r *relaying) findTask(tx *txn.Tx) error {
	task, err := tx.ExistingTask()
	if err != nil {
		return err
	}
	checks, err := view.Checklist(tx, task.ID)
	if err != nil {
		return err
	}
	if task.ID != "" && !task.Status.Live() {
		return ledger.Refusedf("the task %s is finished; baton task NAME reopens one, or starts another", task.Text())
	}
	if task.ID == "" || len(checks) == 0 {
		return ledger.Refusedf(`a relay runs until a task's checks pass, and there are none; ` +
			`add one with: baton add check "The tests pass" --command "make test"`)
	}
	r.task = task
	r.Task = task.Text()
	r.Opts.Task = string(task.ID)
	return nil
}
