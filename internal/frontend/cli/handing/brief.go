package handing

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
)

// Brief returns baton brief.
func (a Commands) Brief() *cobra.Command {
	var opts briefing.Options
	cmd := &cobra.Command{
		Use:   "brief",
		Short: "Print what an agent should know of the current task",
		Long: `Print what an agent should know about the current task, or about the project if
there is no task. It writes nothing. To hand over a session that baton has not seen
yet, use "baton pass".`,
		Example: `  baton brief --budget 800 --query "connection pool"`,
		Args:    command.ArgCount(0, 0),
	}
	a.briefFlags(cmd, &opts, "2000")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		b, err := briefing.Current(ctx, l, opts)
		if err != nil {
			return err
		}
		return a.Out.Print(b, b.Text)
	})
	return cmd
}

func (a Commands) briefFlags(cmd *cobra.Command, opts *briefing.Options, defaultBudget string) {
	cmd.Flags().IntVar(&opts.Budget, "budget", 0, "the brief's size in estimated `TOKENS` (default "+defaultBudget+")")
	cmd.Flags().StringVar(&opts.Query, "query", "", "put what matches these `WORDS` first")
	a.TaskFlag(cmd, "use the task `NAME`")
}
