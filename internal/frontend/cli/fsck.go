package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
)

func (a *app) fsckCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use:   "fsck",
		Short: "Check the ledger for damage",
		Long: `Check the ledger for damage. It checks that no event was changed, removed or
reordered, that no log was cut short, and that the indexes agree with the events.
It exits 3 if it finds a fault.`,
		Example: "  baton fsck --repair",
		Args:    argCount(0, 0),
	}
	cmd.Flags().BoolVar(&repair, "repair", false,
		"first rebuild the indexes; salvage a damaged database, and keep the original")

	cmd.RunE = a.withLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		r, err := upkeep.Fsck(ctx, l, repair)
		if err != nil {
			return err
		}
		var out strings.Builder
		for _, f := range r.Faults {
			fmt.Fprintln(&out, text.Line(f.Text))
		}
		if r.OK {
			fmt.Fprintf(&out, "ok: %s, %s\n", text.Count(r.Events, "event"), text.Count(r.Entries, "entry"))
		}
		if r.Newer > 0 {
			newer := text.Count(r.Newer, "event")
			a.out.Say("upgrade baton: the ledger has %s of a newer format, kept but not read", newer)
		}
		if err := a.out.Print(r, out.String()); err != nil {
			return err
		}
		if !r.OK {
			return exitError{exitCheckFailed, errors.New(damageAdvice(r.Faults, repair))}
		}
		return nil
	})
	return cmd
}

// damageAdvice says how bad the faults are, and what to do about them.
func damageAdvice(faults []upkeep.Fault, repaired bool) string {
	if !slices.ContainsFunc(faults, func(f upkeep.Fault) bool { return !f.Repairable }) {
		return "only the indexes are wrong; baton fsck --repair rebuilds them"
	}
	const damaged = "the record itself is damaged, and only a copy of the ledger can restore it; "
	if repaired {
		return damaged + "the rest is usable, but an effect whose record was lost could be repeated"
	}
	return damaged + "baton fsck --repair makes the rest usable, if that has not been done"
}
