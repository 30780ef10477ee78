package handing

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/relaying"
	"github.com/baton/baton/internal/ops/txn"
)

// relayFlags is the command line of baton relay.
type relayFlags struct {
	relaying.Options
	names []string // --agents
	args  []string // --args
	acp   []string // --acp
	allow []string // --acp-allow
}

// Relay returns baton relay.
func (a Commands) Relay() *cobra.Command {
	var f relayFlags
	cmd := &cobra.Command{
		Use:   "relay --agents AGENT,... [-- ARGS]",
		Short: "Run agents one after another until the task's checks pass",
		Long: `Run headless agents on the task, each with a fresh context and the brief, until the
task's checks pass. One run of one agent is a leg. baton runs the checks itself after
each leg, so an agent cannot end the relay just by saying that it is done.

An agent continues while it makes progress. When it hits a usage limit the next one
takes over, and if all have hit theirs, baton waits. The relay stops and exits 3 when
it reaches one of the --max limits, when an effect is in doubt, or when an agent has a
question for you. If it is killed, start it again.

Agents get the permissions that you pass, and no others.`,
		Example: `  baton add check "The tests pass" --command "make test"
  baton relay --agents claude,codex \
    --args 'claude=--permission-mode acceptEdits' --args 'codex=--sandbox workspace-write'
  baton relay --acp 'other=opencode acp' --acp-allow read,edit,execute`,
		Args: command.ArgCount(0, command.Unlimited),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.names, "agents", nil, agenthelp.AgentsFlag())
	flags.StringArrayVar(&f.args, "args", nil, "`AGENT=FLAGS` to pass to one agent (repeatable)")
	flags.StringArrayVar(&f.acp, "acp", nil,
		"`NAME=COMMAND` of an agent that speaks the Agent Client Protocol (repeatable)")
	flags.StringSliceVar(&f.allow, "acp-allow", nil,
		"the `KINDS` of tool that such agents may use: read, edit, delete, move, search, execute, think, fetch, other")
	flags.StringVar(&f.Say, "say", "", "add your own `TEXT` to the brief, such as the answer to a question")
	flags.IntVar(&f.MaxLegs, "max-legs", 0, "stop after `N` legs (default 20)")
	flags.IntVar(&f.MaxIdle, "max-idle", 0,
		"stop after `N` legs in a row without progress (default: 3 or the number of agents, whichever is higher)")
	flags.DurationVar(&f.MaxTime, "max-time", 0, "stop after this `DURATION`, like 8h")
	flags.DurationVar(&f.LegTime, "leg-timeout", 0, "end a leg after this `DURATION` (default 1h)")
	flags.DurationVar(&f.CheckTime, "check-timeout", 0, "a check fails after this `DURATION` (default 10m)")
	flags.Float64Var(&f.RotateAt, "rotate-at", 0, "end a leg at this `PERCENT` of its context (default 85)")
	a.TaskFlag(cmd, "run the task `NAME`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return command.Usagef("name the agents with --agents, and put flags for all of them after --")
		}
		if err := f.parseAgents(args); err != nil {
			return err
		}
		if console.IsTerminal(os.Stderr) {
			f.Ask = askToRunChecks
			f.Watch = func(leg relaying.Leg) { a.Out.ShowLine(render.Running(leg)) }
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		r, err := relaying.Relay(ctx, l, f.Options)
		if err != nil {
			return err
		}
		if err := a.Out.Print(r, render.Legs(a.Out.Screen(), r.Legs)); err != nil {
			return err
		}
		if r.Outcome == "passed" {
			a.Out.Say("the task %s has passed: %s", r.Task, r.Reason)
			return nil
		}
		stopped := fmt.Errorf("the relay stopped with %d of %d checks passing: %s", r.Passing, r.Checks, r.Reason)
		return command.WithStatus(command.CheckFailed, stopped)
	})
	return cmd
}

// parseAgents builds the list of agents from --agents, --acp and --args. common is the flags
// for all of them. An agent of --acp need not be named in --agents too.
func (f *relayFlags) parseAgents(common []string) error {
	for _, name := range f.names {
		f.Agents = append(f.Agents, relaying.Agent{Name: strings.TrimSpace(name)})
	}
	for _, pair := range f.acp {
		name, command, err := splitNamedWords(pair)
		if err != nil {
			return err
		}
		if f.agent(name) == nil {
			f.Agents = append(f.Agents, relaying.Agent{Name: name})
		}
		agent := f.agent(name)
		agent.ACP = command
		agent.Allow = f.allow
	}
	for _, pair := range f.args {
		name, args, err := splitNamedWords(pair)
		if err != nil {
			return err
		}
		agent := f.agent(name)
		if agent == nil {
			return command.Usagef("--args names %q, which is not among the agents; "+
				"write it as in --args 'claude=--model opus'", name)
		}
		agent.Args = append(agent.Args, args...)
	}
	for i := range f.Agents {
		f.Agents[i].Args = append(f.Agents[i].Args, common...)
	}
	return nil
}

// agent returns the first agent with a name, or nil.
func (f *relayFlags) agent(name string) *relaying.Agent {
	for i := range f.Agents {
		if strings.EqualFold(f.Agents[i].Name, name) {
			return &f.Agents[i]
		}
	}
	return nil
}

// splitNamedWords parses NAME=WORDS, where the words are quoted as for a shell.
func splitNamedWords(pair string) (name string, words []string, err error) {
	name, line, _ := strings.Cut(pair, "=")
	// The made-up first word keeps a leading A=B from being read as a variable's assignment.
	words, plain := shell.Words("x " + line)
	if !plain || len(words) < 2 {
		return "", nil, command.Usagef("%q is not NAME=WORDS; quote any $, * or ~ within it, since no shell reads it",
			pair)
	}
	return name, words[1:], nil
}

func askToRunChecks(commands []string) (bool, error) {
	fmt.Fprintln(os.Stderr,
		"Between legs baton runs these, outside any sandbox, on files that the agents have changed:")
	for _, command := range commands {
		fmt.Fprintln(os.Stderr, "  "+render.Visible(command))
	}
	return console.Confirm("Run them? [y]es [n]o ")
}
