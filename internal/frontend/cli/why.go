package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/ops/explain"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a *app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "why PATH",
		Short:   "List the entries about a file, and the requests that changed it",
		Example: "  baton why db/schema.sql",
		Args:    argCount(1, 1),
	}
	a.asList(cmd, "nothing is recorded about that path; baton add --on PATH ties an entry to it", "withdrawn entries",
		func(ctx context.Context, l *txn.Ledger, args []string, f view.Filter) ([]view.Entry, error) {
			return explain.Why(ctx, l, args[0], f)
		})
	return cmd
}
