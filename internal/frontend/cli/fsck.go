package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a app) fsckCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "fsck",
		Short: "Check the ledger for damage",
		Long: `Check the ledger for damage. It checks that no event was changed, removed or
reordered, that no log was cut short, and that the indexes agree with the events.
It exits 3 if it finds a fault.`,
		Example: "  baton fsck --repair",
		Args:    command.ArgCount(0, 0),
	}
	cmd.Flags().BoolVar(&repair, "repair", false,
		"first rebuild the indexes; salvage a damaged database, and keep the original")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		r, err := upkeep.Fsck(ctx, l, repair)
		if err != nil {
			return err
		}
		if r.Newer > 0 {
			newer := text.Count(r.Newer, "event")
			a.Out.Say("upgrade baton: the ledger has %s of a newer format, kept but not read", newer)
		}
		if err := a.Out.Print(r, render.Report(r)); err != nil {
			return err
		}
		if !r.OK {
			return command.WithStatus(command.CheckFailed, errors.New(render.DamageAdvice(r.Faults, repair)))
		}
		return nil
	})
	return cmd
}
