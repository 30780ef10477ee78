package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops/explain"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a app) whyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why PATH[:LINE]",
		Short: "Find the session and the request behind a line, or all that explains a file",
		Long: `For a line or a range, print its commit, the session and the edit that wrote it, the
request behind that, and what the agent said of it. Lines need not be committed.
For a file or a folder, list the entries about it and the requests that changed it.
It first reads the project's past sessions, of every client.`,
		Example: `  baton why orders/history.go:42
  baton why orders/history.go:40-60
  baton why db/schema.sql`,
		Args: command.ArgCount(1, 1),
	}
	a.asList(cmd, "nothing is recorded about that path; baton add --on PATH ties an entry to it", "withdrawn entries",
		func(ctx context.Context, l *txn.Ledger, args []string, f view.Filter) ([]view.Entry, error) {
			return explain.Why(ctx, l, args[0], f)
		})
	return cmd
}
