package render

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/erasing"
)

// Erasure says what the erasure of a string will change. It lists every entry, since each is lost whole.
func Erasure(e erasing.Erasure) string {
	const maxSteps = 20
	whole := len(e.Entries) + len(e.Everywhere)
	if whole+len(e.Steps) == 0 {
		return "No entry or step holds that string now. Erasing it keeps it out from now on.\n"
	}
	var b strings.Builder
	if len(e.Steps) > 0 {
		refs := strings.Join(e.Steps[:min(len(e.Steps), maxSteps)], " ")
		if len(e.Steps) > maxSteps {
			refs += " …"
		}
		fmt.Fprintf(&b, "The string becomes [redacted] in %s: %s\n", text.Count(len(e.Steps), "step"), refs)
	}
	if whole > 0 {
		fmt.Fprintf(&b, "All the text of %s is erased, with the reasons given:\n", text.Count(whole, "entry"))
	}
	for _, entry := range e.Entries {
		fmt.Fprintf(&b, "  %-8s  %-10s  %s (%s)\n", entry.Ref, entry.Kind, oneLine(entry.Text, 100), entry.Status)
	}
	for _, entry := range e.Everywhere {
		const line = "  %-8s  %-10s  %s (%s, for all projects)\n"
		fmt.Fprintf(&b, line, entry.Ref, entry.Kind, oneLine(entry.Text, 100), entry.Status)
	}
	return b.String()
}
