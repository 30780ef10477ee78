package brief

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file tells the turn that was under way.

// openExchange returns a request that has had no answer, and the agent's reasoning on it so far.
func (w writer) openExchange(e *infer.Exchange, first bool) []*item {
	var items []*item
	if e.Request.Text != "" {
		items = append(items, w.openRequest(e, first))
	}
	latest := w.latestMessages(2)
	for _, m := range e.Messages {
		if m.Kind != trail.Reply {
			continue
		}
		additions := w.statementAdditions(m.Statements, 0)
		if i := slices.Index(latest, m.Step); i >= 0 {
			additions = w.withEnding(additions, i == 0)
		}
		if len(additions) == 0 {
			continue
		}
		items = append(items, growingItem("note", additions, func(chosen selection) string {
			return "- " + w.chosenStatements(m.Statements, chosen)
		}))
	}
	if n := len(items); n > 1 && e.Request.Text != "" {
		items = slices.Insert(items, 1, leadOf(items[1:], "So far, by the agent's account:"))
	}
	return items
}

func (w writer) openRequest(e *infer.Exchange, first bool) *item {
	lead := "Then:\n"
	switch {
	case first && e.Progress == infer.Cut:
		lead = "The last request, which the user interrupted:\n"
	case first:
		lead = "Open request:\n"
	}
	additions := append(w.requestAdditions(e, e.Parts, open), addition{always, e})
	// Its start is never cut. No part is long, and a paste's gist is not.
	if len(e.Parts) > 0 && (first || !w.terse()) {
		additions[0].worth = always
	}
	return growingItem(exchangeNoun, additions, func(chosen selection) string {
		context := w.contextOf(e)
		if w.terse() {
			context = text.Tail(e.Context, 160)
		}
		out := lead + quoteRequest(e.Request, "", chosenWords(e, e.Parts, chosen), context)
		if slices.ContainsFunc(e.Parts, func(p *infer.Part) bool { return chosen[p] == 0 && !p.Pasted }) {
			out += "\nThis is shortened. Read all of it first: `baton show " + e.Request.Ref + "`."
		}
		return out
	})
}

// latestMessages returns the steps of the agent's last n messages in open exchanges, the latest first.
func (w writer) latestMessages(n int) []*trail.Step {
	var steps []*trail.Step
	for _, e := range slices.Backward(w.Trail.OpenExchanges()) {
		for _, m := range slices.Backward(e.Messages) {
			if m.Kind == trail.Reply && len(steps) < n {
				steps = append(steps, m.Step)
			}
		}
	}
	return steps
}

// withEnding raises the end of one of the agent's latest messages. That of the very
// last says what it was about to do, however slight it is.
func (w writer) withEnding(additions []addition, last bool) []addition {
	room := w.scaled(400)
	for i, a := range slices.Backward(additions) {
		switch {
		case last:
			additions[i].worth = max(a.worth, essential)
		case a.worth > lavish:
			additions[i].worth = max(a.worth, useful)
		}
		room -= len(a.what.(*infer.Statement).Text)
		if room <= 0 {
			break
		}
	}
	return additions
}

// leadOf returns a line that is shown just before the worthiest of some items.
func leadOf(items []*item, line string) *item {
	best := slices.MaxFunc(items, func(a, b *item) int { return cmp.Compare(a.worths[0], b.worths[0]) })
	lead := newItem("", form{best.worths[0], line})
	lead.introduces = slices.Clone(items)
	return lead
}

// lastSteps says what the agent did after its last words, in a turn that it did not finish.
func (w writer) lastSteps() []*item {
	steps := w.Trail.LastSteps()
	if len(steps) == 0 {
		return nil
	}
	var done []string
	for _, s := range steps {
		step := describeStep(s)
		if w.isLastTestStep(s) {
			step = "ran tests, as listed below"
		}
		done = append(slices.DeleteFunc(done, func(earlier string) bool { return earlier == step }), step)
	}
	result := w.resultOf(steps[len(steps)-1])
	last := func(n int) string {
		if len(done) > n {
			return "Its last steps: " + strings.Join(done[len(done)-n:], "; ") + result + "."
		}
		return "Then it " + strings.Join(done, "; ") + result + "."
	}
	return []*item{newItem("", form{essential - 0.3, last(1)}, form{useful, last(3)}, form{extra, last(6)})}
}

func (w writer) isLastTestStep(s trail.Step) bool {
	return s.Kind == trail.Command && w.Trail.LastTest != nil && w.Trail.LastTest.Ref == s.Ref
}

// resultOf says how the very last command ended, since the agent never got to. Its output
// is only pointed to: it may be anything, even a secret of a form that redaction misses.
func (w writer) resultOf(s trail.Step) string {
	switch {
	case s.Kind != trail.Command, w.isLastTestStep(s):
		return ""
	case s.Outcome == trail.Failed:
		return ", which failed"
	case s.Output == "":
		return ""
	case len(trail.Errors(s.Output)) > 0:
		return ", which ended and printed an error (" + s.Ref + ")"
	}
	return ", which ended and printed no error (" + s.Ref + ")"
}

func describeStep(s trail.Step) string {
	var files []string
	for _, f := range s.Files {
		files = append(files, path.Base(f.Path))
	}
	switch {
	case s.Kind == trail.Command:
		return "ran " + code(shell.WithoutOutput(s.Text), 160)
	case s.Outcome == trail.Failed:
		return "tried an edit of " + names(files, 4) + ", which did not apply"
	}
	return "edited " + names(files, 4)
}
