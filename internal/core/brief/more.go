package brief

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/story"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// This file writes the last section, which counts what the brief leaves out and says how to see it.

// unloaded returns, by kind, how many entries there are beyond those that the input holds.
func (w writer) unloaded() map[ledger.Kind]int {
	counts := map[ledger.Kind]int{ledger.Effect: w.MoreEffects}
	maps.Copy(counts, w.Totals)
	for _, e := range w.Entries {
		if _, totalled := w.Totals[e.Kind]; totalled {
			counts[e.Kind]--
		}
	}
	for kind, n := range counts {
		counts[kind] = max(0, n)
	}
	return counts
}

// more returns the section, or "" if nothing is left out.
func (w writer) more(omitted page.Omitted, unloaded map[ledger.Kind]int) string {
	var counts []string
	for _, kind := range append(ledger.Authored(), ledger.Effect) {
		if n := unloaded[kind] + omitted.ByKind[string(kind)]; n > 0 {
			counts = append(counts, fmt.Sprintf("%s (`baton log --kind %s`)", text.Count(n, string(kind)), kind))
		}
	}
	counts = append(counts, w.countOthers(omitted.ByNoun)...)
	if omitted.Shortened && (!w.terse() || counts == nil) {
		counts = append(counts, "parts of what was said")
	}
	if counts == nil {
		return ""
	}
	return "## More\nLeft out: " + strings.Join(counts, ", ") + ". " + w.howToReadMore() + "\n"
}

// countOthers words the counts of all that is not an entry, the smallest first.
// A terse brief counts only exchanges apart.
func (w writer) countOthers(omitted map[string]int) []string {
	byNoun := map[string]int{}
	add := func(noun string, n int) {
		if w.terse() && noun != story.ExchangeNoun {
			noun = "other item"
		}
		byNoun[noun] += n
	}
	add("command", w.Trail.Commands)
	for noun, n := range omitted {
		add(noun, n)
	}

	var counts []string
	fewestFirst := func(a, b string) int { return cmp.Or(byNoun[a]-byNoun[b], strings.Compare(a, b)) }
	for _, noun := range slices.SortedFunc(maps.Keys(byNoun), fewestFirst) {
		if byNoun[noun] > 0 {
			counts = append(counts, text.Count(byNoun[noun], noun))
		}
	}
	return counts
}

func (w writer) howToReadMore() string {
	if w.terse() {
		return "All: `" + w.commandForAll() + "`."
	}
	how := "All: `" + w.commandForAll() + "`; "
	if w.Budget == Unlimited {
		how = "See "
	}
	if w.Source != nil && len(w.Source.Sessions) > 0 {
		sessions := w.Source.Sessions
		last := len(sessions) - 1
		how += "exchanges and commands in order: `baton show " + sessions[last] + "`"
		if last > 0 {
			how += ", and before it " + strings.Join(sessions[max(0, last-5):last], ", ")
		}
		how += "; "
	}
	return how + "by topic: `baton search WORDS`."
}

// commandForAll returns the command that prints the brief with nothing left out.
func (w writer) commandForAll() string {
	if w.Audience == Fresh || w.ID == "" {
		return "baton brief --budget 1000000"
	}
	return "baton show " + w.ID
}
