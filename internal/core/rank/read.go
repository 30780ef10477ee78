package rank

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// A Match is how well an exchange answers a question.
type Match struct {
	Score   float64    // 0 if it has none of the words
	Step    trail.Step // the one that matches best
	Passage string     // the part of that step which does
	Covers  float64    // the weight of the terms in that passage
}

// passageSize is in bytes: about three lines of a terminal.
const passageSize = 280

// An occurrence is a form of a term in a text.
type occurrence struct {
	*form
	at int
}

// Read scores what a speaker said in an exchange. The score is that of BM25, plus the weight of the
// terms that stand in one passage, plus some for each two that stand side by side as in the question.
func (q *Question) Read(e Exchange, who Speaker) Match {
	var m Match
	times := map[*form]float64{}
	paired := make([]float64, len(q.terms))
	size, bestPassage := 0.0, 0.0
	for _, s := range e.Steps {
		said := textOf(s)
		size += weightOf(s) * float64(len(said))
		if !who.Said(s) {
			continue
		}
		found := q.occurrences(said)
		for _, o := range found {
			times[o.form] += weightOf(s)
		}
		notePairs(found, paired)
		covers, at := q.bestWindow(found)
		worth := covers * min(1, weightOf(s))
		// Of equals, the agent's last words tell how it ended.
		if worth > bestPassage || worth > 0 && worth == bestPassage && s.Kind == trail.Reply {
			bestPassage = worth
			m.Step, m.Passage, m.Covers = s, passageAt(said, at), covers
		}
	}
	m.Score = bestPassage
	for i, t := range q.terms {
		best := 0.0
		for _, f := range t.forms {
			best = max(best, f.weight*saturated(times[f], int(size), 0.75))
		}
		m.Score += best + paired[i]/2
	}
	return m
}

// Covers returns the weight of the terms that a text has.
func (q *Question) Covers(text string) float64 { return q.weightOf(q.occurrences(text)) }

func (q *Question) occurrences(text string) (found []occurrence) {
	words.EachStem(text, func(stem []byte, at int) {
		if !q.starts[startOf(stem)] {
			return
		}
		for _, f := range q.forms[string(stem)] {
			found = append(found, occurrence{f, at})
		}
		for _, f := range q.prefixes {
			if len(stem) > len(f.stem) && bytes.HasPrefix(stem, []byte(f.stem)) {
				found = append(found, occurrence{f, at})
			}
		}
	})
	return found
}

// notePairs gives each term that closely follows the one before it in the question the lesser of their weights.
func notePairs(found []occurrence, paired []float64) {
	const gap = 10 // bytes, for an ending and a short word
	for i := 1; i < len(found); i++ {
		before, o := found[i-1], found[i]
		if o.term == before.term+1 && o.at-before.at <= len(before.stem)+gap {
			paired[o.term] = max(paired[o.term], min(o.weight, before.weight))
		}
	}
}

// bestWindow returns the most weight that stands within one passage, and the offset of its first word.
func (q *Question) bestWindow(found []occurrence) (weight float64, at int) {
	end := 0
	for i, first := range found {
		known := end
		for end < len(found) && found[end].at-first.at < passageSize*4/5 {
			end++
		}
		if end == known { // it is a part of the window before
			continue
		}
		if w := q.weightOf(found[i:end]); w > weight {
			weight, at = w, first.at
		}
	}
	return weight, at
}

// weightOf adds up the best form of each term among occurrences.
func (q *Question) weightOf(found []occurrence) float64 {
	best := make([]float64, len(q.terms))
	sum := 0.0
	for _, o := range found {
		if o.weight > best[o.term] {
			sum += o.weight - best[o.term]
			best[o.term] = o.weight
		}
	}
	return sum
}

// passageAt returns the passage of s from an offset on. It starts with the sentence, if that is near.
func passageAt(s string, at int) string {
	const near = passageSize / 3
	if len(s) <= passageSize {
		return text.Line(s)
	}
	lead := text.Tail(s[:at], near)
	for _, end := range []string{"\n", ". "} {
		if i := strings.LastIndex(lead, end); i >= 0 {
			lead = lead[i+len(end):]
		}
	}
	return text.Line(lead + text.Head(s[at:], passageSize))
}

// Order sorts matches, the best first, and drops those that are far worse than that. The best match of a
// session gains a share of the session's second best, since a session that comes back to a subject is about it.
// A step that a fork has copied is kept once.
func Order[T any](list []T, match func(T) *Match) []T {
	const share = 0.25
	byScore := func(a, b T) int { return match(a).compare(match(b)) }
	list = slices.DeleteFunc(list, func(item T) bool { return match(item).Score == 0 })
	slices.SortStableFunc(list, byScore)
	best := map[string]*Match{}
	seen := map[string]int{}
	for _, item := range list {
		m := match(item)
		session := m.Step.Session.Dir + " " + m.Step.Session.Key()
		seen[session]++
		switch seen[session] {
		case 1:
			best[session] = m
		case 2:
			best[session].Score += share * m.Score
		}
	}
	return Merge(list, match)
}

// Merge is [Order] for the results of several orderings, whose questions are of one [Corpus]. It changes no score.
func Merge[T any](list []T, match func(T) *Match) []T {
	const cutoff = 0.3 // of the best score
	slices.SortStableFunc(list, func(a, b T) int { return match(a).compare(match(b)) })
	var kept []T
	for _, item := range list {
		m := match(item)
		isCopy := slices.ContainsFunc(kept, func(other T) bool { return m.isCopyOf(match(other)) })
		if !isCopy && m.Score >= cutoff*match(list[0]).Score {
			kept = append(kept, item)
		}
	}
	return kept
}

// compare puts the better match first, and of equals the later.
func (m *Match) compare(other *Match) int {
	return cmp.Or(cmp.Compare(other.Score, m.Score), other.Step.At.Compare(m.Step.At))
}

func (m *Match) isCopyOf(other *Match) bool {
	return !m.Step.At.IsZero() && m.Step.At.Equal(other.Step.At) && m.Passage == other.Passage &&
		m.Step.Seq == other.Step.Seq
}
