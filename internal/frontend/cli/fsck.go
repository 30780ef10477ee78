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
	cmd := a.command("fsck", "Check that the ledger is whole", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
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
			a.say("upgrade baton: the ledger has %s of a newer format, kept but not read", text.Count(r.Newer, "event"))
		}
		if err := a.print(r, out.String()); err != nil || r.OK {
			return err
		}
		if slices.ContainsFunc(r.Faults, func(f upkeep.Fault) bool { return !f.Repairable }) {
			rest := map[bool]string{false: "baton fsck --repair makes the rest usable, if that has not been done", true: "the rest is usable, but an effect that it lost could be done again"}[repair]
			return exit{exitFailed, errors.New("the record itself is damaged, and only a copy of the ledger can restore it; " + rest)}
		}
		return exit{exitFailed, errors.New("only the indexes are wrong; baton fsck --repair rebuilds them")}
	})
	cmd.Long = cmd.Short + `: that no event was changed, removed or reordered,
that no log's tail was cut off, and that the indexes agree with the events.
It exits 3 if it finds a fault.`
	cmd.Example = "  baton fsck --repair"
	cmd.Flags().BoolVar(&repair, "repair", false, "first rebuild the indexes; salvage a damaged database, and keep the original")
	return cmd
}
