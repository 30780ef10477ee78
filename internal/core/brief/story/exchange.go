package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file tells the exchanges, each as a request with what the agent concluded.

// ExchangeNoun is what an exchange counts as when it is left out.
const ExchangeNoun = "exchange"

// LiveSection tells the live piece of work, from the request that began it to the last thing that the agent did.
func (t *Teller) LiveSection() []*page.Item {
	piece := t.digest.Live()
	var items []*page.Item
	if piece.Title != nil {
		title := quote.Text(text.Head(piece.Title.Text, 100))
		items = append(items, page.NewItem("", page.At(page.Useful, "The session's title: "+title)))
	}
	first := true
	for i, e := range piece.Exchanges {
		if t.prominence[e] == open {
			items = append(items, t.openExchange(e, first)...)
			first = false
			continue
		}
		it := t.exchange(e)
		if it == nil {
			continue
		}
		if i == 0 && t.KeepFirst {
			it.Raise(page.Always)
		}
		items = append(items, it)
	}
	return append(items, t.lastSteps()...)
}

// FinishedSection tells the pieces of work before the live one.
func (t *Teller) FinishedSection() []*page.Item {
	var items []*page.Item
	for _, piece := range t.digest.Pieces[:max(0, len(t.digest.Pieces)-1)] {
		for _, e := range piece.Exchanges {
			if it := t.exchange(e); it != nil {
				items = append(items, it)
			}
		}
	}
	if n := t.digest.Rewound; n > 0 {
		note := fmt.Sprintf("(The user took back %s, not shown.)", text.Count(n, "turn"))
		items = append(items, page.NewItem("", page.At(page.Lavish, note)))
	}
	return items
}

// exchange returns a request with what the agent concluded, or nil if there is nothing to say of it.
func (t *Teller) exchange(e *infer.Exchange) *page.Item {
	if e.IsChore() && t.prominence[e] < ongoing && !t.Verbose {
		return page.NewItem(ExchangeNoun, page.At(page.Lavish, "")) // it is only counted
	}
	parts := t.ownParts(e)
	statements := e.Said()
	bonus := page.Worth(0)
	if e == t.digest.Exchanges[len(t.digest.Exchanges)-1] {
		bonus = 0.8 // its answer is the agent's last word
	}
	asked := t.requestAdditions(e, parts, t.prominence[e])
	if e.Request.Source == trail.ApprovedPlan {
		asked = []page.Addition{{Worth: page.Useful, What: e}}
	}
	concluded := t.statementAdditions(statements, bonus)
	plan := t.earlierPlan(e)
	if plan != nil {
		concluded = append(concluded, page.Addition{Worth: page.Whole + 0.3, What: plan})
	}
	pair(e, asked, concluded)
	if len(asked)+len(concluded) == 0 {
		return nil
	}

	it := page.GrowingItem(ExchangeNoun, append(asked, concluded...), func(chosen page.Selection) string {
		prefix := number(e)
		var lines []string
		if len(asked) > 0 {
			lines = append(lines, quoteRequest(e.Request, prefix, chosenWords(e, parts, chosen), t.contextIn(e, parts)))
			prefix = indent(prefix)
		}
		if len(asked) == 0 && len(e.Parts) > 0 && t.elsewhere[e.Parts[0]] {
			prefix += "(its request is listed apart) "
		}
		if note := progressNote(e); note != "" {
			lines = append(lines, prefix+note)
			prefix = indent(number(e))
		}
		if conclusion := t.chosenStatements(statements, chosen); conclusion != "" {
			lines = append(lines, prefix+conclusion)
			prefix = indent(number(e))
		}
		if chosen[plan] > 0 {
			title := quote.Text(text.Head(prose.OutlineOf(text.Head(plan.Text, 400)).Title(), 80))
			lines = append(lines, prefix+"It made the plan "+title+cite(" (%s)", plan.Ref)+".")
		}
		return strings.Join(lines, "\n")
	})
	it.Partial = slices.ContainsFunc(statements, func(s *infer.Statement) bool { return s.Dropped })
	return it
}

// earlierPlan returns the last plan of an exchange of finished work, or nil.
func (t *Teller) earlierPlan(e *infer.Exchange) *trail.Step {
	for i, s := range slices.Backward(e.Work) {
		isLive := t.digest.Plan != nil && t.digest.Plan.Ref == s.Ref
		if s.Kind == trail.Plan && s.Text != "" && !isLive && t.prominence[e] < ongoing {
			return &e.Work[i]
		}
	}
	return nil
}

// pair changes worths so that a conclusion never comes without the gist of what was
// asked, and so that the gist of the answer follows a request closely.
func pair(e *infer.Exchange, asked, concluded []page.Addition) {
	if len(asked) == 0 || len(concluded) == 0 {
		return
	}
	gist := worthiest(asked)
	request, answer := asked[gist].Worth, concluded[worthiest(concluded)].Worth
	conclusion := slices.IndexFunc(concluded, func(a page.Addition) bool { return a.What == e.Conclusion })
	if conclusion >= 0 {
		gap := page.Worth(0.2)
		if e.OnlyAsks() { // a question alone tells nothing
			request, gap = min(request, (request+answer)/2), 0
		}
		const lift = 0.8 // the most that a slight conclusion gains by its request
		own := max(concluded[conclusion].Worth, page.Extra)
		concluded[conclusion].Worth = max(own, min(request-gap, page.Useful-gap, own+lift))
	}
	asked[gist].Worth = max(request, answer)
}

// worthiest returns the index of the first addition of most worth.
func worthiest(additions []page.Addition) int {
	best := 0
	for i, a := range additions {
		if a.Worth > additions[best].Worth {
			best = i
		}
	}
	return best
}

func progressNote(e *infer.Exchange) string {
	switch e.Progress {
	case infer.Open:
		return "(not answered)"
	case infer.Stopped:
		return "(cut short by a limit or an error, so perhaps unfinished)"
	case infer.Cut:
		return "(interrupted)"
	}
	return ""
}
