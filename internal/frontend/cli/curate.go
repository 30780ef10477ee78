package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a *app) curateCommand() *cobra.Command {
	var opts upkeep.CurateOptions
	cmd := a.command("curate", "List what could be closed or promoted, and prune the old trail", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
		c, err := upkeep.Curate(ctx, l, opts)
		if err != nil {
			return err
		}
		return a.print(c, render.Curation(c))
	})
	cmd.Long = `List duplicates, stale and refuted claims, old todos, idle tasks, and what finished
tasks have left, each with the commands that close it or promote it to a note. It
changes no entry.

--prune drops the trail of old sessions, unless their task is still worked on.`
	cmd.Example = "  baton curate\n  baton curate --prune --days 30"
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "drop the old trail for good (a person only)")
	cmd.Flags().IntVar(&opts.Days, "days", 0, "what is `N` days old counts as old (default: 30 for todos and tasks, 90 for the trail)")
	return cmd
}
