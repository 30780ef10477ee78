package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check each agent's set-up, its hooks and the ledger",
		Long: `Check each agent's set-up, its hooks and the ledger, and say how to fix what is
wrong. It changes nothing, and exits 3 if it finds a problem.`,
		Example: "  baton doctor",
		Args:    command.ArgCount(0, 0),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		d := upkeep.Doctor(ctx, l)
		if err := a.Out.Print(d, render.Diagnosis(d)); err != nil {
			return err
		}
		if !d.OK {
			return command.QuietExit(command.CheckFailed)
		}
		return nil
	})
	return cmd
}
