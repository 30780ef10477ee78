package moving

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/sharing"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// Share returns baton share.
func (a Commands) Share() *cobra.Command {
	var (
		pr, dryRun bool
		budget     int
	)
	cmd := &cobra.Command{
		Use:   "share [REMOTE | URL]",
		Short: "Share the task's state with whoever checks out this branch",
		Long: `Show the task's state, and share it with this branch if you say yes. It has the work in
your words, your rules, what was learned, the test results and the next step. It has no
secrets, private entries or paths of this machine, and the rest of the trail stays here.

A teammate or a cloud agent who has the branch runs "baton sync --pull". Their next
session then starts with it, as your words and your results. Sharing again replaces it.

It is sent as by "baton sync", through a git remote or a server. Only a person can say
yes, so it exits 4 for an agent or a script. --pr and --dry-run only print.`,
		Example: `  baton share
  baton share --pr | gh pr create --title "Speed up /orders" --body-file -`,
		Args: command.ArgCount(0, 1),
	}
	flags := cmd.Flags()
	flags.BoolVar(&pr, "pr", false, "print it as the body of a pull request, and share nothing")
	flags.BoolVar(&dryRun, "dry-run", false, "print it as it would be shared, and share nothing")
	flags.IntVar(&budget, "budget", 0, "its size in estimated `TOKENS` (default 2000)")
	a.TaskFlag(cmd, "share the task `NAME`")
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		s, err := sharing.Prepare(ctx, l, budget)
		switch {
		case err != nil:
			return err
		case pr:
			return a.Out.Print(s, s.PullRequest)
		case dryRun:
			return a.Out.Print(s, render.ToShare(s))
		}
		remote := ""
		if len(args) > 0 {
			remote = args[0]
		}
		if err := s.Send(ctx, l, remote, a.askToShare(s)); err != nil {
			return err
		}
		if err := a.Out.Print(s, render.Shared(s)); err != nil {
			return err
		}
		if len(s.Synced.SetAside) > 0 {
			return command.QuietExit(command.CheckFailed)
		}
		return nil
	})
	return cmd
}

func (a Commands) askToShare(s sharing.Share) func(*syncer.Disclosure) (bool, error) {
	return func(first *syncer.Disclosure) (bool, error) {
		a.Out.ClearLine()
		fmt.Fprint(os.Stderr, render.ToShare(s), "\n", render.WhoSees(s, first))
		return console.Confirm("Share it? [y]es [n]o ")
	}
}
