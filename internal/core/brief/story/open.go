package story

import (
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file tells the turn that was under way.

// openExchange returns a request that has had no answer, and the agent's reasoning on it so far.
func (t *Teller) openExchange(e *infer.Exchange, first bool) []*page.Item {
	var items []*page.Item
	if e.Request.Text != "" {
		items = append(items, t.openRequest(e, first))
	}
	latest := t.latestMessages(2)
	for _, m := range e.Messages {
		if m.Kind != trail.Reply {
			continue
		}
		additions := t.statementAdditions(m.Statements, 0)
		if i := slices.Index(latest, m.Step); i >= 0 {
			additions = t.withEnding(additions, i == 0)
		}
		if len(additions) == 0 {
			continue
		}
		items = append(items, page.GrowingItem("note", additions, func(chosen page.Selection) string {
			return "- " + t.chosenStatements(m.Statements, chosen)
		}))
	}
	if n := len(items); n > 1 && e.Request.Text != "" {
		items = slices.Insert(items, 1, page.LeadOf(items[1:], "So far, by the agent's account:"))
	}
	return items
}

func (t *Teller) openRequest(e *infer.Exchange, first bool) *page.Item {
	lead := "Then:\n"
	switch {
	case first && e.Progress == infer.Cut:
		lead = "The last request, which the user interrupted:\n"
	case first:
		lead = "Open request:\n"
	}
	additions := append(t.requestAdditions(e, e.Parts, open), page.Addition{Worth: page.Always, What: e})
	// Its start is never cut. No part is long, and a paste's gist is not.
	if len(e.Parts) > 0 && (first || !t.Terse) {
		additions[0].Worth = page.Always
	}
	return page.GrowingItem(ExchangeNoun, additions, func(chosen page.Selection) string {
		context := t.contextOf(e)
		if t.Terse {
			context = text.Tail(e.Context, 160)
		}
		out := lead + quoteRequest(e.Request, "", chosenWords(e, e.Parts, chosen), context)
		if slices.ContainsFunc(e.Parts, func(p *infer.Part) bool { return chosen[p] == 0 && !p.Pasted }) {
			out += "\nThis is shortened." + cite(" Read all of it first: `baton show %s`.", e.Request.Ref)
		}
		return out
	})
}

// latestMessages returns the steps of the agent's last n messages in open exchanges, the latest first.
func (t *Teller) latestMessages(n int) []*trail.Step {
	var steps []*trail.Step
	for _, e := range slices.Backward(t.digest.OpenExchanges()) {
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
func (t *Teller) withEnding(additions []page.Addition, last bool) []page.Addition {
	room := t.EndingBytes
	for i, a := range slices.Backward(additions) {
		switch {
		case last:
			additions[i].Worth = max(a.Worth, page.Essential)
		case a.Worth > page.Lavish:
			additions[i].Worth = max(a.Worth, page.Useful)
		}
		room -= len(a.What.(*infer.Statement).Text)
		if room <= 0 {
			break
		}
	}
	return additions
}

// lastSteps says what the agent did after its last words, in a turn that it did not finish.
func (t *Teller) lastSteps() []*page.Item {
	steps := t.digest.LastSteps()
	if len(steps) == 0 {
		return nil
	}
	var done []string
	for _, s := range steps {
		step := describeStep(s)
		if t.isLastTestStep(s) {
			step = "ran tests, as listed below"
		}
		done = append(slices.DeleteFunc(done, func(earlier string) bool { return earlier == step }), step)
	}
	result := t.resultOf(steps[len(steps)-1])
	last := func(n int) string {
		if len(done) > n {
			return "Its last steps: " + strings.Join(done[len(done)-n:], "; ") + result + "."
		}
		return "Then it " + strings.Join(done, "; ") + result + "."
	}
	it := page.NewItem("",
		page.At(page.Essential-0.3, last(1)),
		page.At(page.Useful, last(3)),
		page.At(page.Extra, last(6)),
	)
	return []*page.Item{it}
}

func (t *Teller) isLastTestStep(s trail.Step) bool {
	return s.Kind == trail.Command && t.digest.LastTest != nil && t.digest.LastTest.Ref == s.Ref
}

// resultOf says how the very last command ended, since the agent never got to. Its output
// is only pointed to: it may be anything, even a secret of a form that redaction misses.
func (t *Teller) resultOf(s trail.Step) string {
	switch {
	case s.Kind != trail.Command, t.isLastTestStep(s):
		return ""
	case s.Outcome == trail.Failed:
		return ", which failed"
	case s.Output == "":
		return ""
	case len(trail.Errors(s.Output)) > 0:
		return ", which ended and printed an error" + cite(" (%s)", s.Ref)
	}
	return ", which ended and printed no error" + cite(" (%s)", s.Ref)
}

func describeStep(s trail.Step) string {
	var files []string
	for _, f := range s.Files {
		files = append(files, path.Base(f.Path))
	}
	switch {
	case s.Kind == trail.Command:
		return "ran " + quote.Code(shell.WithoutOutput(s.Text), 160)
	case s.Outcome == trail.Failed:
		return "tried an edit of " + quote.Names(files, 4) + ", which did not apply"
	}
	return "edited " + quote.Names(files, 4)
}
