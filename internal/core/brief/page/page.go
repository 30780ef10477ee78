// Package page fits text to a budget of tokens and bytes. It knows nothing of what the text is about.
//
// A [Page] has sections, and a [Section] has items. Each [Item] has several forms, from the
// least that is useful to the whole, and each form has a [Worth]. [Page.Fill] gives room to the
// worthiest forms first, and the page ends by counting what it left out.
package page

import (
	"slices"
	"strings"
)

// A Page is sections between a head and a foot. A warning, if any, follows the head.
type Page struct {
	Head, Warning, Foot string
	Sections            []*Section
	// More words what is left out. It goes before the foot, and takes its share of the budget.
	More func(Omitted) string
}

// Omitted counts what a page does not show.
type Omitted struct {
	ByKind, ByNoun map[string]int
	Shortened      bool // an item is shown without words that the reader may miss
}

func (p *Page) omitted() Omitted {
	o := Omitted{ByKind: map[string]int{}, ByNoun: map[string]int{}}
	for _, s := range p.Sections {
		for _, it := range s.Items {
			switch {
			case it.taken == 0 && it.Kind != "":
				o.ByKind[it.Kind]++
			case it.taken == 0 && it.Noun != "":
				o.ByNoun[it.Noun] += it.Count
			case it.Partial, it.shortens && it.taken < len(it.worths):
				o.Shortened = true
			}
		}
	}
	return o
}

// Fill chooses the items' forms, of those that have at least the worth least. It reports
// whether the page is within budget.
// If what is never cut overflows, the rest still gets half a budget.
func (p *Page) Fill(budget Cost, least Worth) bool {
	for _, s := range p.Sections {
		s.prepare(least)
	}
	size := costOf(p.String())
	if !size.within(budget) {
		p.choose(budget, budget.times(0.5))
		return false
	}
	// The count of what is left out takes room too, and mostly shrinks as the page fills.
	taken := p.choose(budget, budget.minus(size))
	for range 2 {
		taken = append(taken, p.choose(budget, budget.minus(costOf(p.String())))...)
	}
	for _, o := range slices.Backward(taken) {
		if costOf(p.String()).within(budget) {
			break
		}
		o.set(o.n - 1)
	}
	return true
}

// choose takes offers, the strongest claim first, until the room is used. It returns them in that order.
func (p *Page) choose(budget, left Cost) []offer {
	const patience = 30 // offers in a row that do not fit
	var taken []offer
	missed := map[*Section][]offer{}
	for misses := 0; misses < patience; {
		s := p.strongest(budget)
		if s == nil {
			break
		}
		o := s.offers[0]
		s.offers = s.offers[1:]
		if o.taken != o.n-1 {
			missed[s] = append(missed[s], o) // a shorter form did not fit
			continue
		}
		more, fits := s.take(o, left)
		if !fits {
			missed[s] = append(missed[s], o)
			misses++
			continue
		}
		taken = append(taken, o)
		left = left.minus(more)
		misses = 0
	}
	for s, offers := range missed {
		s.offers = append(offers, s.offers...)
	}
	return taken
}

func (p *Page) strongest(budget Cost) *Section {
	var best *Section
	for _, s := range p.Sections {
		if len(s.offers) > 0 && (best == nil || s.claim(budget) > best.claim(budget)) {
			best = s
		}
	}
	return best
}

// String returns the page with the forms that were chosen.
func (p *Page) String() string {
	var b strings.Builder
	b.WriteString(p.Head)
	if p.Warning != "" {
		b.WriteString(p.Warning + "\n")
	}
	b.WriteString("\n")
	for _, s := range p.Sections {
		b.WriteString(s.String())
	}
	return b.String() + p.More(p.omitted()) + p.Foot
}
