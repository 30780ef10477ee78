package recall

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
)

// This file has the words that make an order no rule, though they stand in another sentence.

// A takeBack says how much the user withdraws of what they said just before.
type takeBack int

const (
	nothing takeBack = iota
	lastSentence
	wholeMessage
)

// takesBack returns what s withdraws without naming it, as "scratch that" does.
func (s sentence) takesBack() takeBack {
	const longest = 6 // words in a clause
	for _, clause := range s.clauses {
		said := " " + strings.Join(clause, " ") + " "
		has := func(phrase string) bool { return strings.Contains(said, " "+phrase+" ") }
		cancels := among(clause[0], "ignore disregard forget scratch strike cancel")
		namesMessage := has("above") || (has("message") || has("prompt")) && (has("last") || has("previous"))
		namesNothing := len(subjectOf(strings.Join(clause[1:], " "))) == 0
		switch {
		case len(clause) > longest:
		case slices.ContainsFunc([]string{"wrong window", "wrong chat", "wrong terminal", "wrong session"}, has),
			cancels && namesMessage:
			return wholeMessage
		case cancels && among(clause[len(clause)-1], "that it said") && namesNothing,
			has("take that back"), said == " never mind ", said == " nevermind ", said == " nvm ":
			return lastSentence
		}
	}
	return nothing
}

// withoutTakenBack returns the sentences of a request that neither it nor the start of the next one withdraws.
func withoutTakenBack(sentences, next []sentence) []sentence {
	var kept []sentence
	for i, s := range slices.Concat(sentences, next[:min(len(next), 2)]) {
		isNext := i >= len(sentences)
		switch back := s.takesBack(); {
		case back == wholeMessage && isNext:
			return nil
		case back == lastSentence && i <= len(sentences):
			kept = kept[:max(len(kept)-1, 0)]
		case !isNext:
			kept = append(kept, s)
		}
	}
	return kept
}

// dictates reports whether s orders some text written, and gives that text after a colon.
func (s sentence) dictates() bool {
	before, after, found := strings.Cut(s.text, ":")
	if !found || after != "" && after[0] != ' ' && after[0] != '\n' {
		return false
	}
	lead := readSentence(before, prose.CuesIn(before))
	lasts, _ := lead.lasts()
	return !lasts && slices.ContainsFunc(lead.clauses, func(clause []string) bool {
		return among(clause[0], "write add create draft translate print show display put insert rewrite reword "+
			"rephrase proofread summarize summarise")
	})
}

// commissions reports whether s orders a new thing made.
func (s sentence) commissions() bool {
	return slices.ContainsFunc(s.clauses, func(clause []string) bool {
		return len(clause) > 2 && among(clause[0], "write add create implement build make") &&
			among(clause[1], "a an me")
	})
}

// ordersBehaviour reports whether s has "always" or "never" before something that programs do, and agents do not.
func (s sentence) ordersBehaviour() bool {
	return slices.ContainsFunc(s.clauses, func(clause []string) bool {
		return len(clause) > 1 && among(clause[0], "always never") && among(clause[1], "return mutate throw raise "+
			"panic crash block accept reject retry render display emit exceed allocate round sort redirect")
	})
}
