package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

func (a app) sessionsCommand() *cobra.Command {
	var forget string
	var inAll bool
	var limit int
	cmd := &cobra.Command{
		Use:     "sessions",
		Short:   "List the sessions that can be handed over",
		Long:    agenthelp.Sessions(),
		Example: "  baton sessions\n  baton sessions --everywhere\n  baton sessions --forget t3",
		Args:    command.ArgCount(0, 0),
	}
	cmd.Flags().StringVar(&forget, "forget", "",
		"erase all that baton has of the session `ID`, and never read it again (a person only)")
	cmd.Flags().BoolVar(&inAll, "everywhere", false,
		"those of all your projects, latest first, as outside any (a person only)")
	cmd.Flags().IntVar(&limit, "limit", 0, "at most `N` sessions")
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		if cmd.Flags().Changed("forget") {
			return a.forget(ctx, l, forget, inAll)
		}
		if a.meansAll(ctx, l, inAll) {
			return a.sessionsEverywhere(ctx, l, limit)
		}
		list, err := source.List(ctx, l)
		if err != nil {
			return err
		}
		if limit > 0 {
			list = list[:min(len(list), limit)]
		}
		if len(list) == 0 {
			a.Out.Say("no agent session was found in this worktree")
		}
		return a.Out.Print(list, render.Sessions(a.Out.Screen(), list, time.Now()))
	})
	return cmd
}

func (a app) forget(ctx context.Context, l *txn.Ledger, id string, inAll bool) error {
	if err := a.confirmNumbered(ctx, l, id); err != nil {
		return err
	}
	forget, command := projects.Forget, "baton sessions --forget"
	if a.meansAll(ctx, l, inAll || projects.IsQualified(id)) {
		forget, command = projects.ForgetInAll, "baton sessions --everywhere --forget"
	}
	f, err := forget(ctx, l, id)
	if err != nil {
		return err
	}
	a.Out.Say("forgot the %s session %s. Its transcript stays, and so do the entries that were recorded in it",
		f.Agent, f.ID)
	for _, fork := range f.Forks {
		a.Out.Say("a fork of it has its earlier steps; to forget that too: %s %s", command, fork)
	}
	return a.Out.Print(f, "")
}
