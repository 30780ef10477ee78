package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a app) initCommand() *cobra.Command {
	var opts upkeep.InitOptions
	cmd := &cobra.Command{
		Use:   "init [AGENT...]",
		Short: "Connect your agents to baton, or disconnect them",
		Long: `Connect your agents to baton, or disconnect them.

` + agenthelp.Connecting() + `

Your settings, comments and order are kept, no permission is granted, and running
it again is safe. The files can be committed: without baton, the hooks do nothing.
A file that init cannot parse is left alone, and it then exits 1.

It then reads the project's past sessions, so that search and recall start full.`,
		Example: `  baton init --dry-run
  baton init claude codex
  baton init --user
  baton init --remove`,
		Args: command.ArgCount(0, command.Unlimited),
	}
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show each change, and write nothing")
	cmd.Flags().BoolVar(&opts.Remove, "remove", false, "remove what init added; the ledger stays")
	cmd.Flags().BoolVar(&opts.User, "user", false,
		"change your own settings, for all projects, instead of this project's")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		opts.Agents = args
		setup, err := upkeep.Init(ctx, l, opts)
		if err != nil {
			return err
		}
		var out strings.Builder
		for _, f := range setup.Files {
			fmt.Fprintf(&out, "%-6s  %s\n", f.Action, text.Line(f.Path))
			if opts.DryRun && f.Diff != "" {
				fmt.Fprintln(&out, text.Plain(f.Diff))
			}
		}
		if err := a.Out.Print(setup, out.String()); err != nil {
			return err
		}
		failure := a.reportSetup(setup, opts)
		if !opts.DryRun && !opts.Remove && (!opts.User || l.Tree.InGit()) {
			a.readHistory(ctx, l)
		}
		return failure
	})
	return cmd
}

// readHistory reads the project's past sessions, and says what came of it. The set-up stands even if that fails.
func (a app) readHistory(ctx context.Context, l *txn.Ledger) {
	sessions, err := history.Read(ctx, l)
	if err != nil {
		a.Out.Say("not all past sessions were read, and the next baton search goes on with them: %v", err)
		return
	}
	if sessions == 0 {
		return
	}
	a.Out.Say("read %s; baton search looks in all of them", text.Count(sessions, "past session"))
	rules, _ := standing.Pending(ctx, l) // baton review reports the error
	if len(rules) > 0 {
		a.Out.Say("found %s of yours, which every session now gets; baton review keeps or drops each",
			text.Count(len(rules), "standing rule"))
	}
}

// reportSetup says how things stand, and fails if a file was skipped.
func (a app) reportSetup(setup upkeep.Setup, opts upkeep.InitOptions) error {
	skipped := 0
	for _, f := range setup.Files {
		if f.Problem != "" {
			skipped++
			a.Out.Say("left %s alone: %s", f.Path, f.Problem)
		}
	}
	agents := strings.Join(setup.Agents, ", ")
	undo := "--remove"
	if opts.User {
		undo = "--user --remove"
	}
	switch {
	case len(setup.Files) == 0 && opts.Remove && !opts.User:
		a.Out.Say("nothing to remove from this project; with --user it looks in your own settings")
	case len(setup.Files) == 0 && opts.Remove:
		a.Out.Say("nothing to remove")
	case len(setup.Agents) == 0 && !opts.Remove:
		a.Out.Say("nothing to set up")
	case len(setup.Files) == 0:
		a.Out.Say("already set up: %s", agents)
	case opts.DryRun:
		a.Out.Say("this was a dry run, and nothing was written")
	case skipped == 0 && !opts.Remove:
		a.Out.Say("set up %s; %s undoes it. Restart any that is running.", agents, undo)
	}
	for _, note := range setup.Notes {
		a.Out.Say("%s", note)
	}
	if skipped > 0 {
		return fmt.Errorf("%s could not be changed; correct that, and run this again", text.Count(skipped, "file"))
	}
	return nil
}
