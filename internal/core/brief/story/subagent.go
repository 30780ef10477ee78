package story

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// Subagents lists the subagents, the latest first.
func (t *Teller) Subagents() []*page.Item {
	var items []*page.Item
	reports := map[string]infer.Message{}
	askedIn := map[string]*infer.Exchange{}
	for _, e := range t.digest.Exchanges {
		for _, m := range e.Messages {
			reports[m.Ref], askedIn[m.Ref] = m, e
		}
	}
	for _, s := range slices.Backward(t.digest.Subagents) {
		items = append(items, t.subagent(s, reports[s.Ref].Statements, askedIn[s.Ref]))
	}
	return items
}

// subagent gives an assignment, with the findings of its report. That stands below the
// exchanges, so it says which one it is of, so that it does not read as newer.
// e is nil if there is no report.
func (t *Teller) subagent(s trail.Step, report []*infer.Statement, e *infer.Exchange) *page.Item {
	lead := "- Subagent " + quote.Text(text.Head(s.Text, 100))
	if e != nil && e.N < len(t.digest.Exchanges) {
		lead += fmt.Sprintf(", back in request %d,", e.N)
	}
	bonus := page.Worth(0)
	if t.prominence[e] >= ongoing {
		bonus = 0.2
	}
	findings := t.statementAdditions(report, bonus)
	switch {
	case s.Outcome == trail.Failed:
		reason := quote.Text(text.Head(cmp.Or(s.Output, "no reason given"), 100))
		return page.NewItem("subagent", page.At(page.Whole, lead+". Result: none; it failed: "+reason))
	case s.Output == "":
		return page.NewItem("subagent", page.At(page.Useful, lead+". Result: none."))
	case len(findings) == 0:
		return page.NewItem("subagent", page.At(page.Extra, lead+" reported: "+quote.Text(text.Head(s.Output, 200))))
	}
	it := page.GrowingItem("subagent", findings, func(chosen page.Selection) string {
		return lead + " reported: " + t.chosenStatements(report, chosen) + " (" + s.Ref + ")"
	})
	it.Raise(page.Whole)
	return it
}
