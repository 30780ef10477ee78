package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := a.command("mcp", "Serve the ledger to an agent over MCP, on standard input and output", 0, 0, func(ctx context.Context, _ *baton.Ledger, _ []string) error {
		return mcp.ServeStdio(ctx, baton.Options{Task: a.task})
	})
	cmd.Example = "  claude mcp add baton -- baton mcp\n  codex mcp add baton -- baton mcp"
	a.taskFlag(cmd, "use the task `NAME` unless a call names another")
	return cmd
}
