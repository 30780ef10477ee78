package recall

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// This file finds the memories in what an agent said. None quotes a tool's output or a subagent's report,
// which may hold anything that a fetched page did.

// mostFiles is how many files a memory is checked against.
const mostFiles = 6

// lessonOf returns the memory of a lesson, unless it is of a kind that means nothing in another session.
func lessonOf(l *infer.Lesson) (Memory, bool) {
	firmness := map[infer.LessonKind]float64{
		infer.GaveUp: 1, infer.Undone: 1, infer.DroppedGuess: 0.8, infer.Cause: 0.8, infer.Choice: 0.8,
	}[l.Kind]
	said := l.Said
	if l.Kind == infer.Undone && l.Guess != nil {
		said = append([]*infer.Statement{l.Guess}, said...)
	}
	if firmness == 0 || len(said) == 0 {
		return Memory{}, false
	}
	m, ok := quoting(l.Exchange, said)
	m.Lesson, m.Firmness = l.Kind, firmness
	if l.Kind == infer.Cause && !prose.CuesIn(m.Text).Has(prose.CueCause|prose.CueReason|prose.CueEureka) {
		m.Firmness = 0.6 // only its place in the session says that it is one
	}
	if l.Kind == infer.Undone {
		m.Files = l.Files[:min(len(l.Files), mostFiles)]
	}
	return m, ok
}

// measured matches a comparison that has a figure.
var measured = pattern.Lazy(`(?i)\d ?(%|x|×|times|ms|s|[kmg]i?b) (\w+ )?(slower|faster|worse|better|more|less|larger|` +
	`smaller)\b|\b(slower|faster|worse|regress\w*)\b.{0,30}\d ?(%|x|×|ms)`)

// findings returns what the agent says that it measured in e, where no lesson quotes that.
func findings(e *infer.Exchange) []Memory {
	var all []Memory
	for _, s := range e.Said() {
		if s.Lesson != nil || s.Dropped || !strings.ContainsAny(s.Text, "0123456789") || !hasComparison(s.Text) {
			continue
		}
		if !measured().MatchString(s.Text) || prose.CuesIn(s.Text).Has(prose.CueHedge|prose.CueUnreal) {
			continue
		}
		if m, ok := quoting(e, []*infer.Statement{s}); ok {
			m.Firmness = 1
			all = append(all, m)
		}
	}
	return all
}

// hasComparison spares most sentences the slow pattern.
func hasComparison(s string) bool {
	parts := []string{"lower", "aster", "orse", "etter", " more", " less", "arger", "maller", "egress"}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// quoting returns a lesson of some statements of e, if they are the agent's own.
func quoting(e *infer.Exchange, said []*infer.Statement) (Memory, bool) {
	last := said[len(said)-1]
	at := slices.IndexFunc(e.Messages, func(m infer.Message) bool { return slices.Contains(m.Statements, last) })
	if at < 0 || e.Messages[at].Kind != trail.Reply {
		return Memory{}, false
	}
	var sentences []string
	if needs := said[0].Needs; needs != nil && len(needs.Text) < 200 {
		sentences = append(sentences, needs.Text)
	}
	for _, s := range said {
		sentences = append(sentences, s.Text)
	}
	step := e.Messages[at].Step
	m := Memory{Kind: Lesson, Seq: step.Seq, At: step.At, Text: strings.Join(sentences, " "), Until: endOf(e)}
	m.Files = filesOf(m.Text, e.Edited())
	return m, true
}

// filesOf returns the files that a lesson is about: those of edited that it names, or else the first few.
func filesOf(said string, edited []string) []string {
	named := slices.DeleteFunc(slices.Clone(edited), func(path string) bool {
		return !strings.Contains(said, path[strings.LastIndex(path, "/")+1:])
	})
	if len(named) == 0 {
		named = edited
	}
	return named[:min(len(named), mostFiles)]
}

func endOf(e *infer.Exchange) time.Time {
	end := e.Request.At
	for _, s := range e.Work {
		if s.At.After(end) {
			end = s.At
		}
	}
	return end
}
