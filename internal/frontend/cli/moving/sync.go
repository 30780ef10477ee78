package moving

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// Sync returns baton sync.
func (a Commands) Sync() *cobra.Command {
	var (
		opts        syncer.Options
		yes, dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "sync [REMOTE | URL]",
		Short: "Share the ledger with your team, through a git remote or a server",
		Long: `Share the ledger with your team, through a git remote or a server.

It fetches and merges your teammates' logs, and pushes what the remote lacks, under
refs/baton/. It changes no branch and no file. The trail and private entries are never
sent. Before the first push it shows what will be visible, and asks you to confirm.

With a server's URL and BATON_TOKEN it joins that server, which is then the default.

It exits 3 if a log failed its checks and was set aside, and 4 if the first push has not
been confirmed. With sync = "auto" in .baton.toml, hooks sync in the background.`,
		Example: `  baton sync
  baton sync --dry-run
  baton sync upstream --pull`,
		Args: command.ArgCount(0, 1),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.PullOnly, "pull", false, "only fetch and merge")
	flags.BoolVar(&dryRun, "dry-run", false, "list everything that would be shared, without connecting")
	flags.BoolVar(&yes, "yes", false, "confirm the first push without being asked (an agent cannot)")
	flags.BoolVar(&opts.Repair, "repair", false,
		"replace the refs that are set aside with this clone's copies, or remove them (a person only)")
	flags.BoolVar(&opts.NewReviewers, "new-reviewers", false,
		"accept a log even if it replaces the reviewers listed here (a person only)")
	flags.StringVar(&opts.Trust, "trust", "",
		"of rival lists of reviewers, take the one that the key with this `FINGERPRINT` started (a person only)")
	cmd.MarkFlagsMutuallyExclusive("pull", "repair")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if len(args) > 0 {
			opts.Remote = args[0]
		}
		if dryRun {
			d, err := syncer.Disclose(ctx, l, opts.Remote)
			if err != nil {
				return err
			}
			return a.Out.Print(d, render.Disclosure(d, len(d.Entries)))
		}
		if yes || l.IsPerson() {
			opts.Agree = func(d syncer.Disclosure) (bool, error) {
				a.Out.ClearLine()
				fmt.Fprint(os.Stderr, render.Disclosure(d, 20))
				if yes {
					return true, nil
				}
				return console.Confirm("Share them? [y]es [n]o ")
			}
		}
		synced, err := syncer.Sync(ctx, l, opts)
		return a.reportSync(synced, err)
	})
	return cmd
}

// reportSync prints what was done, even if the sync then failed.
func (a Commands) reportSync(s syncer.Synced, syncErr error) error {
	if syncErr != nil && s.Received == 0 && len(s.SetAside) == 0 {
		return syncErr
	}
	if err := a.Out.Print(s, render.Synced(s)); err != nil {
		return err
	}
	if syncErr != nil {
		return syncErr
	}
	if len(s.SetAside) > 0 {
		return command.QuietExit(command.CheckFailed)
	}
	return nil
}
