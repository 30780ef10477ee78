package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file tells the exchanges, each as a request with what the agent concluded.

const exchangeNoun = "exchange"

func (w writer) goal() []*item {
	switch {
	case w.has(ledger.Goal) || w.Audience != Successor || len(w.Trail.Exchanges) > 0 || w.Trail.Opening != nil:
		return w.entries(ledger.Goal)
	case w.Leg != nil:
		return []*item{fixed("That the checks pass.")}
	}
	return []*item{fixed("None is recorded. Ask the user.")}
}

func (w writer) liveTitle() string {
	if len(w.Trail.OpenExchanges()) == 0 {
		return "Worked on last; no request is open"
	}
	return "Working on"
}

// live tells the live piece of work, from the request that began it to the last thing that the agent did.
func (w writer) live() []*item {
	piece := w.Trail.Live()
	var items []*item
	if piece.Title != nil {
		title := quoted(text.Head(piece.Title.Text, 100))
		items = append(items, newItem("", form{useful, "The session's title: " + title}))
	}
	first := true
	for i, e := range piece.Exchanges {
		if w.prominence[e] == open {
			items = append(items, w.openExchange(e, first)...)
			first = false
			continue
		}
		it := w.exchange(e)
		if it == nil {
			continue
		}
		if i == 0 && w.Audience == Successor && !w.terse() {
			it.worths[0] = always
		}
		items = append(items, it)
	}
	return append(items, w.lastSteps()...)
}

// finished tells the pieces of work before the live one.
func (w writer) finished() []*item {
	var items []*item
	for _, piece := range w.Trail.Pieces[:max(0, len(w.Trail.Pieces)-1)] {
		for _, e := range piece.Exchanges {
			if it := w.exchange(e); it != nil {
				items = append(items, it)
			}
		}
	}
	if n := w.Trail.Rewound; n > 0 {
		note := fmt.Sprintf("(The user took back %s, not shown.)", text.Count(n, "turn"))
		items = append(items, newItem("", form{lavish, note}))
	}
	return items
}

// exchange returns a request with what the agent concluded, or nil if there is nothing to say of it.
func (w writer) exchange(e *infer.Exchange) *item {
	if e.IsChore() && w.prominence[e] < ongoing && !w.verbose {
		return newItem(exchangeNoun, form{lavish, ""}) // it is only counted
	}
	parts, statements := w.ownParts(e), e.Said()
	bonus := worth(0)
	if e == w.Trail.Exchanges[len(w.Trail.Exchanges)-1] {
		bonus = 0.8 // its answer is the agent's last word
	}
	asked := w.requestAdditions(e, parts, w.prominence[e])
	if e.Request.Source == trail.ApprovedPlan {
		asked = []addition{{useful, e}}
	}
	concluded := w.statementAdditions(statements, bonus)
	plan := w.earlierPlan(e)
	if plan != nil {
		concluded = append(concluded, addition{whole + 0.3, plan})
	}
	pair(e, asked, concluded)
	if len(asked)+len(concluded) == 0 {
		return nil
	}

	it := growingItem(exchangeNoun, append(asked, concluded...), func(chosen selection) string {
		prefix := number(e)
		var lines []string
		if len(asked) > 0 {
			lines = append(lines, quoteRequest(e.Request, prefix, chosenWords(e, parts, chosen), w.contextIn(e, parts)))
			prefix = indent(prefix)
		}
		if len(asked) == 0 && len(e.Parts) > 0 && w.elsewhere[e.Parts[0]] {
			prefix += "(its request is listed apart) "
		}
		if note := progressNote(e); note != "" {
			lines = append(lines, prefix+note)
			prefix = indent(number(e))
		}
		if conclusion := w.chosenStatements(statements, chosen); conclusion != "" {
			lines = append(lines, prefix+conclusion)
			prefix = indent(number(e))
		}
		if chosen[plan] > 0 {
			title := quoted(text.Head(prose.OutlineOf(text.Head(plan.Text, 400)).Title(), 80))
			lines = append(lines, prefix+"It made the plan "+title+" ("+plan.Ref+").")
		}
		return strings.Join(lines, "\n")
	})
	it.partial = slices.ContainsFunc(statements, func(s *infer.Statement) bool { return s.Dropped })
	return it
}

// earlierPlan returns the last plan of an exchange of finished work, or nil.
func (w writer) earlierPlan(e *infer.Exchange) *trail.Step {
	for i, s := range slices.Backward(e.Work) {
		isLive := w.Trail.Plan != nil && w.Trail.Plan.Ref == s.Ref
		if s.Kind == trail.Plan && s.Text != "" && !isLive && w.prominence[e] < ongoing {
			return &e.Work[i]
		}
	}
	return nil
}

// pair changes worths so that a conclusion never comes without the gist of what was
// asked, and so that the gist of the answer follows a request closely.
func pair(e *infer.Exchange, asked, concluded []addition) {
	if len(asked) == 0 || len(concluded) == 0 {
		return
	}
	gist := worthiest(asked)
	request, answer := asked[gist].worth, concluded[worthiest(concluded)].worth
	conclusion := slices.IndexFunc(concluded, func(a addition) bool { return a.what == e.Conclusion })
	if conclusion >= 0 {
		gap := worth(0.2)
		if e.OnlyAsks() { // a question alone tells nothing
			request, gap = min(request, (request+answer)/2), 0
		}
		const lift = 0.8 // the most that a slight conclusion gains by its request
		own := max(concluded[conclusion].worth, extra)
		concluded[conclusion].worth = max(own, min(request-gap, useful-gap, own+lift))
	}
	asked[gist].worth = max(request, answer)
}

// worthiest returns the index of the first addition of most worth.
func worthiest(additions []addition) int {
	best := 0
	for i, a := range additions {
		if a.worth > additions[best].worth {
			best = i
		}
	}
	return best
}

// contextIn returns what a request replies to, unless its opening is shown elsewhere with that.
func (w writer) contextIn(e *infer.Exchange, parts []*infer.Part) string {
	if len(parts) == 0 || parts[0] != e.Parts[0] {
		return ""
	}
	return w.contextOf(e)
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
