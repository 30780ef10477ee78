package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a app) curateCommand() *cobra.Command {
	var opts upkeep.CurateOptions
	cmd := &cobra.Command{
		Use:   "curate",
		Short: "List what could be closed or promoted, and prune the old trail",
		Long: `List duplicates, stale and refuted claims, old todos, idle tasks, and entries left over
from finished tasks. Each comes with the commands that close it or promote it to a
note. No entry is changed.

--prune deletes the trail of old sessions, unless their task is still being worked on.`,
		Example: `  baton curate
  baton curate --prune --days 30`,
		Args: command.ArgCount(0, 0),
	}
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "delete the old trail permanently (a person only)")
	cmd.Flags().IntVar(&opts.Days, "days", 0,
		"count anything older than `N` days as old (default: 30 for todos and tasks, 90 for the trail)")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		c, err := upkeep.Curate(ctx, l, opts)
		if err != nil {
			return err
		}
		return a.Out.Print(c, render.Curation(c))
	})
	return cmd
}
