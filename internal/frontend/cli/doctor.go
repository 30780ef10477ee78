package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check each agent's set-up, its hooks and the ledger",
		Long: `Check each agent's set-up, its hooks and the ledger, and say how to fix what is
wrong. It changes nothing, and exits 3 if it finds a problem.`,
		Example: "  baton doctor",
		Args:    argCount(0, 0),
	}
	cmd.RunE = a.withLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		d := upkeep.Doctor(ctx, l)
		var out strings.Builder
		for _, f := range d.Findings {
			fmt.Fprintf(&out, "%-8s %-9s %s\n", f.Level, f.Subject, text.Line(render.Message(f.Text)))
			if f.Fix != "" {
				fmt.Fprintf(&out, "%-18s fix: %s\n", "", text.Line(f.Fix))
			}
		}
		if err := a.out.Print(d, out.String()); err != nil {
			return err
		}
		if !d.OK {
			return quietExit(exitCheckFailed)
		}
		return nil
	})
	return cmd
}
