package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/ops/txn"
)

func (a app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the ledger to an agent over MCP, on standard input and output",
		Long: `Serve the ledger to an agent over MCP, on standard input and output.

What the agent proposes waits for "baton review". To be asked at once, in a client
that supports elicitation, put this in your own ~/.config/baton/config.toml:

  [mcp]
  review = true

A file in the repository cannot turn this on. Keep it off if your client answers
such questions automatically.`,
		Example: `  claude mcp add baton -- baton mcp
  codex mcp add baton -- baton mcp
  baton mcp --task slow-orders`,
		Args: command.ArgCount(0, 0),
	}
	a.TaskFlag(cmd, "use the task `NAME` unless a call names another")

	cmd.RunE = a.WithLedger(func(ctx context.Context, _ *txn.Ledger, _ []string) error {
		return mcp.ServeStdio(ctx, txn.Options{Task: a.Task})
	})
	return cmd
}
