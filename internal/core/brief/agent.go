package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// These sections are of what the last agent listed and delegated.

func (w writer) todos() []*item {
	var items []*item
	if done := w.Trail.TodosDone; len(done) > 0 && len(w.Trail.OpenExchanges())+len(w.Trail.Todos) > 0 {
		var steps []string
		for _, step := range done {
			steps = append(steps, inline(text.Head(step, 100)))
		}
		lead := "- Done, by the agent's list: "
		items = append(items, newItem("", form{useful, lead + text.Count(len(done), "step") + "."}, form{useful, lead + strings.Join(steps, "; ") + "."}))
	}
	for _, t := range w.Trail.Todos {
		note := "the agent's list"
		switch {
		case t.Inherited:
			note = "an earlier agent's list; may be done since"
		case t.Stale:
			note += ", from many edits ago"
		case t.Status == "in_progress":
			note += "; in progress"
		}
		note = " (" + note + ")"
		if w.terse() && !t.Inherited {
			note = ""
		}
		line := func(n int) string { return "- " + inline(text.Head(t.Text, n)) + note }
		items = append(items, newItem("listed step", form{essential + 0.2, line(200)}, form{extra, line(all)}))
	}
	return items
}

// recap gives the client's own account of the session, if it is newer than the last answer and short.
func (w writer) recap() []*item {
	s := w.Trail.Recap
	if s == nil {
		return nil
	}
	const lead = "- Its latest recap, which may be out of date: "
	if len(s.Text) > 600 {
		return []*item{newItem("summary", form{whole, lead + "`baton show " + s.Ref + "`"})}
	}
	return []*item{newItem("summary", form{useful, lead + quoted(s.Text)})}
}

// helpers lists the commands that run in the background, and then the subagents, the latest first.
func (w writer) helpers() []*item {
	var items []*item
	for _, s := range slices.Backward(w.Trail.Background) {
		value, result := useful, "none; it may still be running."
		switch s.Outcome {
		case trail.Running:
		case trail.Unknown:
			value, result = whole, "none."
		default:
			value, result = lavish, fmt.Sprintf("exit %d.", s.Exit)
			if s.Exit != 0 {
				value = whole
			}
		}
		items = append(items, newItem("background command", form{value, "- Background " + code(s.Text, 160) + ". Result: " + result}))
	}
	reports := map[string]infer.Message{}
	askedIn := map[string]*infer.Exchange{}
	for _, e := range w.Trail.Exchanges {
		for _, m := range e.Messages {
			reports[m.Ref], askedIn[m.Ref] = m, e
		}
	}
	for _, s := range slices.Backward(w.Trail.Subagents) {
		items = append(items, w.subagent(s, reports[s.Ref].Statements, askedIn[s.Ref]))
	}
	return items
}

// subagent gives an assignment, with the findings of its report. That stands below the
// exchanges, so it says which one it is of, lest it read as newer. e is nil if there is no report.
func (w writer) subagent(s trail.Step, report []*infer.Statement, e *infer.Exchange) *item {
	lead := "- Subagent " + quoted(text.Head(s.Text, 100))
	if e != nil && e.N < len(w.Trail.Exchanges) {
		lead += fmt.Sprintf(", back in request %d,", e.N)
	}
	bonus := worth(0)
	if w.prominence[e] >= ongoing {
		bonus = 0.2
	}
	findings := w.statementAdditions(report, bonus)
	switch {
	case s.Outcome == trail.Failed:
		reason := quoted(text.Head(cmp.Or(s.Output, "no reason given"), 100))
		return newItem("subagent", form{whole, lead + ". Result: none; it failed: " + reason})
	case s.Output == "":
		return newItem("subagent", form{useful, lead + ". Result: none."})
	case len(findings) == 0:
		return newItem("subagent", form{extra, lead + " reported: " + quoted(text.Head(s.Output, 200))})
	}
	it := growingItem("subagent", findings, func(chosen selection) string {
		return lead + " reported: " + w.chosenStatements(report, chosen) + " (" + s.Ref + ")"
	})
	it.worths[0] = max(it.worths[0], whole)
	return it
}

func (w writer) hits() []*item {
	var items []*item
	for _, s := range w.Hits {
		line := func(n int) string { return fmt.Sprintf("- %s %s: %s", s.Ref, s.Kind, quoted(text.Head(s.Words(), n))) }
		items = append(items, newItem("search hit", form{essential, line(200)}, form{extra, line(500)}))
	}
	return items
}
