package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/relaying"
	"github.com/baton/baton/internal/ops/txn"
)

// relayFlags is the command line of baton relay.
type relayFlags struct {
	relaying.RelayOptions
	names, args, acp, allow []string
}

func (a *app) relayCommand() *cobra.Command {
	var (
		f   relayFlags
		cmd *cobra.Command
	)
	cmd = a.command("relay --agents AGENT,... [-- ARGS]", "Run agents one after another until the task's checks pass", 0, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return usagef("name the agents with --agents, and put flags for all of them after --")
		}
		if err := f.parseAgents(args); err != nil {
			return err
		}
		if isTerminal(os.Stderr) {
			f.Ask, f.Watch = askRelayLeave, func(leg relaying.Leg) { a.progress.line(render.Running(leg)) }
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		r, err := relaying.Relay(ctx, l, f.RelayOptions)
		if err != nil {
			return err
		}
		if err := a.print(r, table(render.Legs(r.Legs))); err != nil {
			return err
		}
		if r.Outcome == "passed" {
			a.say("the task %s is through: %s", r.Task, r.Reason)
			return nil
		}
		return exit{exitFailed, fmt.Errorf("the relay stopped with %d of %d checks passing: %s", r.Passing, r.Checks, r.Reason)}
	})
	cmd.Long = `Run headless agents on the task, each with a fresh context and the brief, until its
checks pass. baton runs the checks itself between legs, so "done" ends nothing.

An agent goes on while it makes progress. At a usage limit the next one takes over,
and if all are limited baton waits. It stops and exits 3 at its limits, at an effect
in doubt, or at a question for you. If it is killed, start it again.

Agents get the permissions that you pass, and no others.`
	cmd.Example = `  baton add check "The tests pass" --command "make test"
  baton relay --agents claude,codex --args 'claude=--permission-mode acceptEdits' --args 'codex=--sandbox workspace-write'
  baton relay --acp 'other=opencode acp' --acp-allow read,edit,execute`

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.names, "agents", nil, usageOfAgents())
	flags.StringArrayVar(&f.args, "args", nil, "`AGENT=FLAGS` to pass to one agent (repeatable)")
	flags.StringArrayVar(&f.acp, "acp", nil, "`NAME=COMMAND` of an agent that speaks the Agent Client Protocol (repeatable)")
	flags.StringSliceVar(&f.allow, "acp-allow", nil, "the `KINDS` of tool that such agents may use: read, edit, delete, move, search, execute, think, fetch, other")
	flags.StringVar(&f.Say, "say", "", "add your own `TEXT` to the brief, such as the answer to a question")
	flags.IntVar(&f.MaxLegs, "max-legs", 0, "stop after `N` legs (default 20)")
	flags.IntVar(&f.MaxIdle, "max-idle", 0, "stop after `N` legs in a row without progress (default 3)")
	flags.DurationVar(&f.MaxTime, "max-time", 0, "stop after this `DURATION`, like 8h")
	flags.DurationVar(&f.LegTime, "leg-timeout", 0, "end a leg after this `DURATION` (default 1h)")
	flags.DurationVar(&f.CheckTime, "check-timeout", 0, "a check fails after this `DURATION` (default 10m)")
	flags.Float64Var(&f.RotateAt, "rotate-at", 0, "end a leg at this `PERCENT` of its context (default 85)")
	a.taskFlag(cmd, "run the task `NAME`")
	return cmd
}

// parseAgents puts the flags together. An agent of --acp needs no place in --agents.
func (f *relayFlags) parseAgents(common []string) error {
	for _, name := range f.names {
		f.Agents = append(f.Agents, relaying.RelayAgent{Name: strings.TrimSpace(name)})
	}
	for i, pair := range slices.Concat(f.acp, f.args) {
		name, line, _ := strings.Cut(pair, "=")
		words, plain := shell.Words("x " + line) // so that no word is taken for a variable's assignment
		if !plain || len(words) < 2 {
			return usagef("%q is not NAME=WORDS; quote any $, * or ~ within it, since no shell reads it", pair)
		}
		at := slices.IndexFunc(f.Agents, func(a relaying.RelayAgent) bool { return strings.EqualFold(a.Name, name) })
		switch isACP := i < len(f.acp); {
		case at < 0 && !isACP:
			return usagef("--args names %q, which is not among the agents; write it as in --args 'claude=--model opus'", name)
		case at < 0:
			f.Agents = append(f.Agents, relaying.RelayAgent{Name: name, ACP: words[1:], Allow: f.allow})
		case isACP:
			f.Agents[at].ACP, f.Agents[at].Allow = words[1:], f.allow
		default:
			f.Agents[at].Args = append(f.Agents[at].Args, words[1:]...)
		}
	}
	for i := range f.Agents {
		f.Agents[i].Args = append(f.Agents[i].Args, common...)
	}
	return nil
}

func askRelayLeave(commands []string) (bool, error) {
	fmt.Fprintln(os.Stderr, "Between legs baton runs these, outside any sandbox, on files that the agents have changed:")
	for _, command := range commands {
		fmt.Fprintln(os.Stderr, "  "+render.Visible(command))
	}
	return confirm("Run them? [y]es [n]o ")
}
