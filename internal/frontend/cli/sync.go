package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) syncCommand() *cobra.Command {
	var (
		opts        syncer.SyncOptions
		yes, dryRun bool
	)
	cmd := a.command("sync [REMOTE | URL]", "Share the ledger with your team, through a git remote or a server", 0, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if len(args) > 0 {
			opts.Remote = args[0]
		}
		if dryRun {
			d, err := syncer.Disclose(ctx, l, opts.Remote)
			if err != nil {
				return err
			}
			return a.print(d, render.Disclosure(d, len(d.Entries)))
		}
		if yes || l.IsPerson() {
			opts.Agree = func(d syncer.Disclosure) (bool, error) {
				a.progress.clear()
				if fmt.Fprint(os.Stderr, render.Disclosure(d, 20)); yes {
					return true, nil
				}
				return confirm("Share them? [y]es [n]o ")
			}
		}
		synced, err := syncer.Sync(ctx, l, opts)
		return a.reportSync(synced, err)
	})
	cmd.Long = cmd.Short + `.

It fetches and merges your teammates' logs, and pushes what the remote lacks, under
refs/baton/. It changes no branch and no file. The trail and private entries never
leave. Before the first push it shows what will be visible, and asks.

With a server's URL and BATON_TOKEN it joins that server, which is then the default.

It exits 3 if a log was set aside, and 4 if there is something to send and nobody
has agreed. With sync = "auto" in .baton.toml, hooks sync in the background.`
	cmd.Example = "  baton sync\n  baton sync --dry-run\n  baton sync upstream --pull"
	flags := cmd.Flags()
	flags.BoolVar(&opts.PullOnly, "pull", false, "only fetch and merge")
	flags.BoolVar(&dryRun, "dry-run", false, "list all that would be visible, and contact nobody")
	flags.BoolVar(&yes, "yes", false, "agree without being asked (not from an agent)")
	flags.BoolVar(&opts.Repair, "repair", false, "replace the refs that are set aside with this clone's copies, or remove them (a person only)")
	flags.BoolVar(&opts.NewReviewers, "new-reviewers", false, "take a log even if it replaces the reviewers listed here (a person only)")
	cmd.MarkFlagsMutuallyExclusive("pull", "repair")
	return cmd
}

// reportSync prints what was done, even if the sync then failed.
func (a *app) reportSync(s syncer.Synced, err error) error {
	if err != nil && s.Received+len(s.SetAside) == 0 {
		return err
	}
	if err := a.print(s, render.Synced(s)); err != nil {
		return err
	}
	if err == nil && len(s.SetAside) > 0 {
		return exit{status: exitFailed}
	}
	return err
}
