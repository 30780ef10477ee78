package story

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file lists the rules and the lessons that were inferred.

// RuleSection lists the user's words that still bind, where they are not shown in their request.
func (t *Teller) RuleSection() []*page.Item {
	var items []*page.Item
	for _, rule := range t.digest.Rules {
		if !t.isListedRule(rule) {
			continue
		}
		e, parts := rule.Exchange, t.ruleParts(rule)
		span := e.Parts[slices.Index(e.Parts, parts[0]) : slices.Index(e.Parts, parts[len(parts)-1])+1]
		additions := t.requestAdditions(e, parts, ongoing)
		for i := range additions {
			additions[i].Worth += 0.5
		}
		items = append(items, page.GrowingItem("rule", additions, func(chosen page.Selection) string {
			return quoteRequest(e.Request, number(e), chosenWords(e, span, chosen), t.contextIn(e, parts))
		}))
	}
	return items
}

// isListedRule reports whether a rule is taken out of its request. Those of a request that
// the reader works from stay in it, and so do those of a refusal, since each must read as a whole.
// Nor is a sentence taken out of finished work if it may also hold an order that is done.
func (t *Teller) isListedRule(rule infer.Rule) bool {
	if rule.Mixed && !rule.Standing && t.prominence[rule.Exchange] < ongoing {
		return false
	}
	return t.prominence[rule.Exchange] < leading && t.refused[rule.Exchange] == nil
}

// isListed reports whether a lesson stands by itself. One that is part of an answer,
// or of the open turn's reasoning, reads better in its place.
func (t *Teller) isListed(l *infer.Lesson) bool {
	switch l.Kind {
	case infer.TurnedDown:
		return t.prominence[l.Exchange] < ongoing
	case infer.Cause:
		// Until the agent acts on it, it is one more step of its reasoning.
		return t.prominence[l.Exchange] != open && l.InNote() && (l.Observed() || l.ActedOn())
	case infer.GaveUp, infer.Choice:
		return t.prominence[l.Exchange] != open && l.InNote()
	}
	return true
}

// LessonSection lists what a successor should not have to find out again.
func (t *Teller) LessonSection() []*page.Item {
	var items []*page.Item
	for _, l := range t.digest.Lessons {
		switch {
		case !t.isListed(l):
		case l.Kind == infer.TurnedDown:
			items = append(items, t.refusal(l))
		default:
			items = append(items, page.NewItem("lesson", page.At(lessonWorth(l)-t.agentDiscount(), "- "+lesson(l))))
		}
	}
	return items
}

func lessonWorth(l *infer.Lesson) page.Worth {
	value := page.Whole + 0.3
	if l.Observed() && l.Kind != infer.Cause {
		value = page.Useful + 0.2
	}
	if l.Guess != nil {
		value = max(value, worthOf(l.Guess))
	}
	for _, s := range l.Said {
		value = max(value, worthOf(s))
	}
	return value
}

func lesson(l *infer.Lesson) string {
	ref := cite(" (%s)", l.Ref)
	switch l.Kind {
	case infer.Variant:
		return variant(l)
	case infer.Undone:
		parts := []string{"Tried and undone: an edit of " + quote.Names(l.Files, 3) + "."}
		if l.Guess != nil {
			parts = append(parts, "Before it: "+quoteStatements(l.Guess))
		}
		if len(l.Said) > 0 {
			parts = append(parts, "After: "+quoteStatements(l.Said...))
		}
		return strings.Join(parts, " ") + ref
	case infer.DroppedGuess:
		if l.Guess == nil {
			return quoteStatements(l.Said...) + ref
		}
		guess := quote.Text(text.Head(withoutNeedlessCode(l.Guess.Text), 200))
		return "Superseded: " + guess + " It later said: " + quoteStatements(l.Said...) + ref
	case infer.FailedFix:
		return "The same test still failed after the agent acted on this: " + quoteStatements(l.Guess) + ref
	}
	if l.Worked != nil {
		return quoteStatements(l.Said...) + " (" + cite("%s; ", l.Ref) + "a failing test passed after the next edit)"
	}
	return quoteStatements(l.Said...) + ref
}

func variant(l *infer.Lesson) string {
	line := quote.Code(shell.WithoutOutput(l.Failed.Text), 240) + " did not work"
	if gist := trail.Gist(l.Failed.Output); gist != "" {
		line += ": " + quote.Text(text.Head(gist, 100))
	}
	line += ". " + quote.Code(shell.WithoutOutput(l.Worked.Text), 240) + " did"
	if l.Worked.Dir != l.Failed.Dir {
		line += ", in " + quote.Code(l.Worked.Dir, 100)
	}
	return line + ". (observed" + cite(", %s", l.Ref) + ")"
}

// refusal quotes why the user turned something down.
func (t *Teller) refusal(l *infer.Lesson) *page.Item {
	e := l.Exchange
	additions := t.requestAdditions(e, e.Parts, ongoing)
	lead := "- The user turned down " + refused(*l.Failed) + ", and said:\n"
	return page.GrowingItem("lesson", additions, func(chosen page.Selection) string {
		return lead + quoteRequest(e.Request, "  "+number(e), chosenWords(e, e.Parts, chosen), "")
	})
}

func refused(s trail.Step) string {
	switch {
	case s.Kind == trail.Plan:
		return "the plan " + quote.Text(text.Head(prose.OutlineOf(s.Text).Title(), 80))
	case s.Kind == trail.Edit && len(s.Files) > 0:
		return "an edit of " + quote.Name(path.Base(s.Files[0].Path))
	case s.Kind == trail.Command, s.Kind == trail.Call:
		return quote.Code(shell.WithoutOutput(s.Text), 80)
	}
	return "a tool call"
}
