package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/hook"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
)

func (a app) statusCommand() *cobra.Command {
	var line, stdin bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the task, the session's limits, and what needs attention",
		Long: `Show the task, the session's limits, and what needs attention.

Claude Code reports your plan's usage only to its status line. To let baton warn about
that limit too, set the status line's command to "baton status --line --stdin".`,
		Example: `  baton status
  baton status --line`,
		Args: command.ArgCount(0, 0),
	}
	cmd.Flags().BoolVar(&line, "line", false, "one line, for a status bar")
	cmd.Flags().BoolVar(&stdin, "stdin", false,
		"take the session and its limits from the JSON that Claude Code gives a status line")
	a.TaskFlag(cmd, "use the task `NAME`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		if stdin {
			opts, m, err := hook.Usage(os.Stdin)
			if err != nil {
				return command.Usagef("--stdin is for Claude Code's status line, but %v", err)
			}
			l, err = ops.Open(ctx, opts)
			if err != nil {
				return err
			}
			_, _ = hooks.Handle(ctx, l, m) // the line is still worth showing, and hooks report the ledger's faults
		}
		s, err := query.StatusOf(ctx, l)
		if err != nil {
			return err
		}
		if line {
			return a.Out.Print(s, render.StatusLine(s)+"\n")
		}
		return a.Out.Print(s, render.Status(s))
	})
	return cmd
}

func (a app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook CLIENT EVENT",
		Short: "Answer a hook of an agent's client; baton init sets these up",
		Args:  cobra.ArbitraryArgs,
		Long: `Answer a hook of an agent's client, with its JSON on standard input. It always
exits 0 within a few seconds; "baton doctor" shows what went wrong.`,
		Example: `  echo '{"session_id": "1"}' | baton hook claude SessionStart`,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}
