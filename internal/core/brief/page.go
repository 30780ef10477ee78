package brief

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// A section is a heading and its items.
type section struct {
	title string
	// share is the part of the budget that the section may take for each point of
	// worth. So its claim weakens as it grows, and none can crowd out the others.
	share float64
	items []*item

	offers []offer // that are still to be tried, the worthiest first
	used   cost
}

// An offer is the nth form of an item.
type offer struct {
	*item
	n int
}

func (o offer) worth() worth { return o.worths[o.n-1] }

func (s *section) heading() string { return "## " + s.title + "\n" }

func (s *section) String() string {
	var b strings.Builder
	for _, it := range s.items {
		b.WriteString(it.shown())
	}
	if b.Len() == 0 {
		return ""
	}
	return s.heading() + b.String()
}

// prepare gives the items what is never cut, and lists their other forms down to the least worth.
func (s *section) prepare(least worth) {
	for _, it := range s.items {
		kept := 0
		for i, w := range it.worths {
			switch {
			case w == always:
				kept++
			case w >= least:
				s.offers = append(s.offers, offer{it, i + 1})
			}
		}
		it.set(kept)
		s.used = s.used.plus(it.size)
	}
	slices.SortStableFunc(s.offers, func(a, b offer) int { return cmp.Compare(b.worth(), a.worth()) })
}

// claim is how much the section's next offer deserves room.
func (s *section) claim(budget cost) worth {
	return s.offers[0].worth() - worth(s.used.shareOf(budget)/s.share)
}

// take gives an item its next form if that fits in the room that is left, and returns what it took.
func (s *section) take(o offer, left cost) (cost, bool) {
	before := *o.item
	o.set(o.n)
	more := o.size.minus(before.size)
	if s.used.bytes == 0 {
		more = more.plus(costOf(s.heading()))
	}
	if !more.within(left) {
		*o.item = before
		return cost{}, false
	}
	s.used = s.used.plus(more)
	return more, true
}

// A page is a whole brief.
type page struct {
	head, warning, foot string
	sections            []*section

	// These are for saying what is left out.
	everything string   // the command that prints the brief with nothing left out
	sessions   []string // the ids by which its sessions are read
	commands   int
	unlimited  bool                // this is that brief
	terse      bool                // only entries and exchanges are counted apart
	beyond     map[ledger.Kind]int // entries that were not even candidates
}

// fill chooses the items' forms, and reports whether the page is within budget.
// If what is never cut overflows, the rest still gets half a budget.
func (p *page) fill(budget cost, least worth) bool {
	for _, s := range p.sections {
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
func (p *page) choose(budget, left cost) []offer {
	const patience = 30 // offers in a row that do not fit
	var taken []offer
	missed := map[*section][]offer{}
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
		taken, left, misses = append(taken, o), left.minus(more), 0
	}
	for s, offers := range missed {
		s.offers = append(offers, s.offers...)
	}
	return taken
}

func (p *page) strongest(budget cost) *section {
	var best *section
	for _, s := range p.sections {
		if len(s.offers) > 0 && (best == nil || s.claim(budget) > best.claim(budget)) {
			best = s
		}
	}
	return best
}

func (p *page) String() string {
	var b strings.Builder
	b.WriteString(p.head)
	if p.warning != "" {
		b.WriteString(p.warning + "\n")
	}
	b.WriteString("\n")
	for _, s := range p.sections {
		b.WriteString(s.String())
	}
	return b.String() + p.more() + p.foot
}
