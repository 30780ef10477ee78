package markdown

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Carried returns the entries of a view that [Entry] can carry, without their links to any
// others, and counts the rest.
func Carried(v bridge.View, left *bridge.Omitted) (list []bridge.Known) {
	latestNext := map[ledger.Scope]ledger.Hash{}
	for _, k := range v.Entries {
		if k.Kind == ledger.Next && k.Status.Live() {
			latestNext[k.Scope] = k.ID
		}
	}
	carried := map[ledger.Hash]bool{}
	for _, k := range v.Entries {
		switch {
		case !k.Kind.IsAuthored():
			left.Omit(1, "outside actions")
		case k.Kind == ledger.Check && !k.Status.Live():
			left.Omit(1, "withdrawn checks")
		case k.Kind == ledger.Next && k.Status.Live() && latestNext[k.Scope] != k.ID:
			left.Omit(1, "earlier next steps")
		default:
			list = append(list, k)
			carried[k.ID] = true
			LeaveDetails(k, left)
		}
	}
	onlyCarried := func(links []ledger.Hash) []ledger.Hash {
		kept := slices.DeleteFunc(slices.Clone(links), func(id ledger.Hash) bool { return !carried[id] })
		left.Omit(len(links)-len(kept), "links to entries that are not in it")
		return kept
	}
	for i, k := range list {
		list[i].Replaces = onlyCarried(k.Replaces)
		list[i].Because = onlyCarried(k.Because)
	}
	return list
}

// LeaveDetails counts what no document carries of an entry.
func LeaveDetails(k bridge.Known, left *bridge.Omitted) {
	left.Omit(len(k.Challenges), "challenges that wait for review")
	left.Omit(len(k.Evidence), "links to evidence")
	left.OmitIf(k.Entry.Quote != "", "quotations that entries were distilled from")
}

// groups are the sections of a [List], in order.
var groups = []struct {
	kind    ledger.Kind
	heading string
}{
	{ledger.Profile, "Profile"},
	{ledger.Goal, "Goal"},
	{ledger.Constraint, "Constraints"},
	{ledger.Next, "Next"},
	{ledger.Check, "Checks"},
	{ledger.Todo, "To do"},
	{ledger.Decision, "Decided"},
	{ledger.DeadEnd, "Ruled out"},
	{ledger.Finding, "Findings"},
	{ledger.Note, "Notes"},
}

// List returns entries as a file, under a heading for each kind.
func List(title string, entries []bridge.Known) []byte {
	page := fmt.Appendf(nil, "# %s\n\n%s", title, Preamble)
	for _, group := range groups {
		var items []byte
		for _, k := range entries {
			if k.Kind == group.kind {
				items = append(items, Entry(k)...)
			}
		}
		if len(items) > 0 {
			page = fmt.Appendf(page, "\n## %s\n\n%s", group.heading, items)
		}
	}
	return page
}
