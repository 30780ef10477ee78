package handing

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/reserve"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// Start returns baton start.
func (a Commands) Start() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "start [AGENT...] [-- ARGS]",
		Short: "Start an agent, with others in reserve for when it meets a usage limit",
		Long: `Start the first AGENT, and pass ARGS on to it. If it meets a usage limit, a line
below it offers to go on with the next: press Ctrl-], and that one starts in the same
terminal with a brief. To stay, just go on typing. Later baton offers to go back.

If you name one agent or none, all your other installed agents are in reserve. With
none, baton starts the one that you last used here, unless that is at its limit.
Nothing has to be set up first. On Windows the offer comes when you quit the agent.`,
		Example: `  baton start
  baton start claude codex
  baton start claude -- --model opus`,
		Args:      command.ArgCount(0, command.Unlimited),
		ValidArgs: source.StartableAgents(),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, names []string) error {
		var extra []string
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			names, extra = names[:dash], names[dash:]
		}
		switch {
		case a.Out.JSON:
			return command.Usagef("baton start has no result to print; drop --json")
		case len(names) == 0 && len(extra) > 0:
			return command.Usagef("name the agent that the flags after -- are for")
		case !hasTerminal():
			return command.Usagef("baton start needs a terminal; baton relay runs agents with nobody at them")
		}
		return a.attend(ctx, func(ctx context.Context, opts reserve.Options) (reserve.Ending, error) {
			opts.Args = extra
			return reserve.Start(ctx, l, names, opts)
		})
	})
	return cmd
}

func hasTerminal() bool { return console.IsTerminal(os.Stdin) && console.IsTerminal(os.Stdout) }

// attend gives the terminal to the agents that run starts, and ends with the status of the last.
func (a Commands) attend(
	ctx context.Context, run func(context.Context, reserve.Options) (reserve.Ending, error),
) error {
	defer console.YieldInterrupts()()
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	opts := reserve.Options{Announce: func(h *handoff.Handoff) {
		a.announce(h)
		a.Warn(h.Weaknesses)
	}}
	if hasTerminal() {
		opts.Confirm = console.Confirm
	}
	ending, err := run(ctx, opts)
	if ending.Unsent != "" {
		a.Out.Say("you had typed this, and no agent got it:")
		fmt.Fprintln(os.Stderr, a.Out.Secrets().Mask(secret.Redact(text.Plain(ending.Unsent)))) // Say would cut it
	}
	if err != nil {
		return err
	}
	return command.QuietExit(ending.Status)
}
