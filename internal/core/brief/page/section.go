package page

import (
	"cmp"
	"slices"
	"strings"
)

// A Section is a heading and its items.
type Section struct {
	Title string
	// Share is the part of the budget that the section may take for each point of
	// worth. So its claim weakens as it grows, and none can crowd out the others.
	Share float64
	Items []*Item

	offers []offer // that are still to be tried, the worthiest first
	used   Cost
}

// An offer is the nth form of an item.
type offer struct {
	*Item
	n int
}

func (o offer) worth() Worth { return o.worths[o.n-1] }

func (s *Section) heading() string { return "## " + s.Title + "\n" }

// String returns the heading and the items that have room, or "" if none has.
func (s *Section) String() string {
	var b strings.Builder
	for _, it := range s.Items {
		b.WriteString(it.shown())
	}
	if b.Len() == 0 {
		return ""
	}
	return s.heading() + b.String()
}

// prepare gives the items what is never cut, and lists their other forms down to the least worth.
func (s *Section) prepare(least Worth) {
	for _, it := range s.Items {
		kept := 0
		for i, w := range it.worths {
			switch {
			case w == Always:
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
func (s *Section) claim(budget Cost) Worth {
	return s.offers[0].worth() - Worth(s.used.shareOf(budget)/s.Share)
}

// take gives an item its next form if that fits in the room that is left, and returns what it took.
func (s *Section) take(o offer, left Cost) (Cost, bool) {
	before := *o.Item
	o.set(o.n)
	more := o.size.minus(before.size)
	if s.used.Bytes == 0 {
		more = more.plus(costOf(s.heading()))
	}
	if !more.within(left) {
		*o.Item = before
		return Cost{}, false
	}
	s.used = s.used.plus(more)
	return more, true
}
