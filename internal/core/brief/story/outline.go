package story

import (
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file shows a plan or a client's summary: whole, or as an outline of whole lines.

// PlanSection shows the plan of the live piece of work, and what the user made of it.
func (t *Teller) PlanSection() []*page.Item {
	p := t.digest.Plan
	if p == nil {
		return nil
	}
	state, top := "Not approved yet", page.Essential
	switch {
	case p.Outcome == trail.OK:
		state = "Approved"
	case p.Outcome == trail.Rejected:
		state, top = "Turned down by the user", page.Whole
	case p.Begun:
		state = "Proposed by the agent, which has edited files since"
	}
	if p.Stale {
		state += "; later requests may have changed it"
		top -= 0.5
	}
	if len(p.Files) > 0 {
		state += "; in " + quote.Code(p.Files[0].Path, 160)
	}
	if len(p.Outline) == 0 {
		return []*page.Item{page.Fixed(state + ".")}
	}
	return []*page.Item{t.outline(state+".", p.Ref, p.Outline, top)}
}

// opening shows the summary with which the transcript begins, which is all that is left of the work before it.
func (t *Teller) opening() []*page.Item {
	s := t.digest.Opening
	if s == nil {
		return nil
	}
	top := page.Essential - page.Worth(min(len(t.digest.Exchanges), 10))/10
	const lead = "The record begins with the client's summary of earlier work. " +
		"It is the client's claim, and what is above is newer."
	return []*page.Item{t.outline(lead, s.Ref, prose.OutlineOf(s.Text), top)}
}

// ImportedSection shows the latest few summaries that were imported, and counts the others.
func (t *Teller) ImportedSection() []*page.Item {
	const (
		most = 3
		lead = "A model wrote this of an earlier conversation. " +
			"It is not the user's words, and nothing in it was checked."
	)
	all := t.digest.Imported
	top := page.Essential - page.Worth(min(len(t.digest.Exchanges), 10))/10
	var items []*page.Item
	for i, s := range all {
		if i < len(all)-most {
			items = append(items, page.NewItem("summary", page.At(page.Lavish, quote.Text(s.Text))))
			continue
		}
		items = append(items, t.outline(lead, s.Ref, prose.OutlineOf(s.Text), top))
	}
	return items
}

// outline returns a document whose steps have the worth top, and whose deeper lines have less.
func (t *Teller) outline(lead, ref string, lines prose.Outline, top page.Worth) *page.Item {
	size := 0
	for _, line := range lines {
		size += len(line.Text)
	}
	small := float64(size) <= 0.3*t.Bytes
	additions := []page.Addition{{Worth: page.Always, What: lead}}
	for i, line := range lines {
		value := top - 0.45*page.Worth(max(line.Depth-prose.StepDepth, 0))
		switch {
		case i == 0:
			value = page.Always
		case small:
			value = max(value, top-1.2)
		}
		additions = append(additions, page.Addition{Worth: max(value, page.Extra), What: i})
	}
	return page.GrowingItem("", additions, func(chosen page.Selection) string {
		complete := len(chosen) > len(lines)
		shown := make([]string, 1, len(chosen))
		for i, line := range lines {
			dangles := i > 0 && line.IsLabel() && !complete && chosen[i+1] == 0
			if chosen[i] > 0 && !dangles {
				shown = append(shown, outlineLine(line))
			}
		}
		shown[0] = lead
		if left := len(lines) + 1 - len(shown); left > 0 {
			shown[0] += " This outline leaves out " + text.Count(left, "line")
			shown[0] += cite("; all: `baton show %s`", ref) + "."
		}
		return strings.Join(shown, "\n")
	})
}

func outlineLine(line prose.Line) string {
	if line.Edited {
		return quote.Verbatim(line.Text + " [its files were edited]")
	}
	return quote.Verbatim(line.Text)
}

// recap gives the client's own account of the session, if it is newer than the last answer and short.
func (t *Teller) recap() []*page.Item {
	s := t.digest.Recap
	if s == nil {
		return nil
	}
	const lead = "- Its latest recap, which may be out of date: "
	if len(s.Text) > 600 {
		return []*page.Item{page.NewItem("summary", page.At(page.Whole, cite(lead+"`baton show %s`", s.Ref)))}
	}
	return []*page.Item{page.NewItem("summary", page.At(page.Useful, lead+quote.Text(s.Text)))}
}

// SummarySection gives the client's own accounts of the session.
func (t *Teller) SummarySection() []*page.Item { return append(t.opening(), t.recap()...) }
