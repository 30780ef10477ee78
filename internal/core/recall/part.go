package recall

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
)

// This file cuts a sentence that gives several orders, of which some were only for its task.

// partFor returns the order of s that has a key, with the orders beside it that also say how to work.
func (s sentence) partFor(key string) string {
	parts := s.orders()
	first := slices.IndexFunc(parts, func(part sentence) bool { return slices.Contains(part.habitKeys(false), key) })
	if first < 0 {
		return s.text
	}
	end := first + 1
	for first > 0 && parts[first-1].saysHow() {
		first--
	}
	for end < len(parts) && parts[end].saysHow() {
		end++
	}
	var said strings.Builder
	for _, part := range parts[first:end] {
		said.WriteString(part.spaced)
	}
	return strings.TrimSuffix(said.String(), ", ")
}

// saysHow reports whether s is about the way to work, and not only about what to do next.
func (s sentence) saysHow() bool {
	return slices.ContainsFunc(s.clauses, saysHow) || s.cues.Has(prose.CuePrefers)
}

// orders splits s at each comma that an order follows. A condition stays with its order.
func (s sentence) orders() (parts []sentence) {
	said := ""
	for piece := range strings.SplitAfterSeq(s.text, ", ") {
		clauses := readSentence(piece, 0).clauses
		beginsOrder := len(clauses) > 0 && isOrder(clauses[0])
		if beginsOrder && said != "" && !isCondition(said) {
			parts = append(parts, readSentence(said, prose.CuesIn(said)))
			said = ""
		}
		said += piece
	}
	return append(parts, readSentence(said, prose.CuesIn(said)))
}

// isCondition reports whether some words are one clause, which says when or where the next one holds.
func isCondition(said string) bool {
	first, _, _ := strings.Cut(strings.ToLower(said), " ")
	return strings.Count(said, ", ") == 1 && among(first, "if when before after once unless for in on while")
}
