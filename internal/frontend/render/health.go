package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/upkeep"
)

// Diagnosis returns a line for each finding of baton doctor, and one for its fix.
func Diagnosis(d upkeep.Diagnosis) string {
	var out strings.Builder
	for _, f := range d.Findings {
		fmt.Fprintf(&out, "%-8s %-9s %s\n", f.Level, f.Subject, text.Line(Message(f.Text)))
		if f.Fix != "" {
			fmt.Fprintf(&out, "%-18s fix: %s\n", "", text.Line(f.Fix))
		}
	}
	return out.String()
}

// Report returns the faults that baton fsck found, or says that there are none.
func Report(r upkeep.Report) string {
	var out strings.Builder
	for _, f := range r.Faults {
		fmt.Fprintln(&out, text.Line(f.Text))
	}
	if r.OK {
		fmt.Fprintf(&out, "ok: %s, %s\n", text.Count(r.Events, "event"), text.Count(r.Entries, "entry"))
	}
	return out.String()
}

// DamageAdvice says how bad the faults are, and what to do about them.
func DamageAdvice(faults []upkeep.Fault, repaired bool) string {
	if !slices.ContainsFunc(faults, func(f upkeep.Fault) bool { return !f.Repairable }) {
		return "only the indexes are wrong; baton fsck --repair rebuilds them"
	}
	const damaged = "the record itself is damaged, and only a copy of the ledger can restore it; "
	if repaired {
		return damaged + "the rest is usable, but an effect whose record was lost could be repeated"
	}
	return damaged + "baton fsck --repair makes the rest usable, if that has not been done"
}
