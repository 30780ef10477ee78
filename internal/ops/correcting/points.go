// Package correcting lets a person correct what baton has inferred for the next agent: keep
// a rule or a lesson for the whole project, or strike it from later briefs.
package correcting

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// A Point is a rule or a lesson of a brief, which nobody has recorded.
type Point struct {
	ID    string
	Ref   string // of its step
	Label string // what sort it is, or "" for a rule of the task
	Text  string
	// ReplyTo is what a rule answers, if it means nothing without that.
	ReplyTo string
	// Kept says that an entry has the same words.
	Kept bool

	kind     ledger.Kind // of the entry that keeps it
	marks    []strike.Mark
	standing *recall.Rule
}

// Rules returns the rules of a state: the task's, and then the standing ones of other sessions.
func Rules(state brief.Input) (list []Point) {
	for _, r := range state.Trail.Rules {
		request := r.Exchange.Request
		p := Point{Ref: request.Ref, Text: r.Text(), ReplyTo: r.Context, kind: ledger.Constraint}
		for _, part := range r.Parts {
			p.marks = append(p.marks, strike.OfWords(request.At, part.Text))
		}
		list = append(list, p.finished(state))
	}
	for _, r := range state.Standing {
		isListed := slices.ContainsFunc(list, func(p Point) bool { return strings.Contains(p.Text, r.Text) })
		if !isListed {
			p := Point{Ref: r.Ref, Label: "standing", Text: r.Text, ReplyTo: r.ReplyTo, standing: &r}
			if r.Kind == recall.NamedCheck {
				p.Label = "standing check"
			}
			list = append(list, p.finished(state))
		}
	}
	return list
}

// Lessons returns the lessons of a state, the latest first.
func Lessons(state brief.Input) (list []Point) {
	for _, l := range slices.Backward(state.Trail.Lessons) {
		p := Point{Ref: l.Ref, Label: string(l.Kind), kind: kindFor(l.Kind), marks: []strike.Mark{strike.OfLesson(l)}}
		parts := observed(l)
		for _, s := range append([]*infer.Statement{l.Guess}, l.Said...) {
			if s == nil {
				continue
			}
			parts = append(parts, s.Text)
			if s != l.Guess {
				p.marks = append(p.marks, strike.OfWords(strike.TimeOf(l.Exchange, s.Ref), s.Text))
			}
		}
		p.Text = strings.Join(parts, " ")
		if p.Text != "" {
			list = append(list, p.finished(state))
		}
	}
	return list
}

// observed says what baton saw of a lesson, in at most one sentence.
func observed(l *infer.Lesson) []string {
	command := func(s *trail.Step) string { return "`" + text.Head(text.Line(shell.WithoutOutput(s.Text)), 200) + "`" }
	switch {
	case l.Kind == infer.Undone:
		return []string{"An edit of " + strings.Join(l.Files, ", ") + " was tried and undone."}
	case l.Failed == nil:
		return nil
	case l.Kind == infer.TurnedDown && l.Failed.Kind == trail.Command:
		return []string{"The user did not allow " + command(l.Failed) + "."}
	case l.Kind == infer.TurnedDown:
		return []string{"The user did not allow a step."}
	case l.Worked != nil:
		return []string{command(l.Failed) + " fails, and " + command(l.Worked) + " works."}
	}
	return []string{command(l.Failed) + " still failed after this guess:"}
}

func kindFor(lesson infer.LessonKind) ledger.Kind {
	switch lesson {
	case infer.Cause, infer.Variant:
		return ledger.Finding
	case infer.Choice:
		return ledger.Decision
	}
	return ledger.DeadEnd
}

// finished gives p its id, which changes with its words. So a verdict is on what the person read.
func (p Point) finished(state brief.Input) Point {
	p.ID = ledger.Sum([]byte(p.Ref + " " + p.Text)).Short()
	for i := range p.marks {
		p.marks[i].Of = p.ID
	}
	p.Kept = slices.ContainsFunc(state.Entries, func(e brief.Entry) bool {
		return e.Scope == ledger.Project && words.Same(e.Text(), p.Text)
	})
	return p
}
