package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) briefCommand() *cobra.Command {
	var opts briefing.BriefOptions
	cmd := a.command("brief", "Print what an agent should know of the current task", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
		b, err := briefing.Current(ctx, l, opts)
		if err != nil {
			return err
		}
		return a.print(b, b.Text)
	})
	cmd.Long = cmd.Short + `, or of the project if there is
none. It writes nothing. To hand over a session that baton has not seen yet, use
baton pass.`
	cmd.Example = `  baton brief --budget 800 --query "connection pool"`
	a.briefFlags(cmd, &opts, "2000")
	return cmd
}

func (a *app) briefFlags(cmd *cobra.Command, opts *briefing.BriefOptions, defaultBudget string) {
	cmd.Flags().IntVar(&opts.Budget, "budget", 0, "the brief's size in estimated `TOKENS` (default "+defaultBudget+")")
	cmd.Flags().StringVar(&opts.Query, "query", "", "put first what matches these `WORDS`")
	a.taskFlag(cmd, "use the task `NAME`")
}
