package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := a.command("mcp", "Serve the ledger to an agent over MCP, on standard input and output", 0, 0, func(ctx context.Context, _ *txn.Ledger, _ []string) error {
		return mcp.ServeStdio(ctx, txn.Options{Task: a.task})
	})
	cmd.Long = cmd.Short + `.

What the agent proposes waits for "baton review". To be asked at once, in a client
that supports elicitation, put this in your own ~/.config/baton/config.toml:

  [mcp]
  review = true

No tracked file can turn that on. Leave it off if your client answers for you.`
	cmd.Example = "  claude mcp add baton -- baton mcp\n  codex mcp add baton -- baton mcp\n  baton mcp --task slow-orders"
	a.taskFlag(cmd, "use the task `NAME` unless a call names another")
	return cmd
}
