package brief

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/text"
)

// A tier says how soon a form of an item gets its room. All items get their
// forms of one tier before any gets a form of the next.
type tier int

const (
	always    tier = iota // never cut
	essential             // the least that makes the item useful
	useful
	whole  // typed words in full
	extra  // pasted text, and other detail
	lavish // noise to most readers, so only for one who asked for a large budget
)

// A form is one wording of an item.
type form struct {
	tier tier
	text string
}

// An item is something that a brief may say, in one of several lengths.
type item struct {
	forms []form // shortest first
	rank  int    // within a tier and a section, lower gets its room first
	// If the item is left out, it counts as this many of noun. An entry's kind
	// names the command that lists it.
	noun  string
	count int
	kind  ledger.Kind
	// quote marks the user's words, whose shortening is counted too.
	quote bool

	taken int    // how many of the forms have had their room
	costs []cost // of the forms' lines, as far as they are known
}

func newItem(noun string, forms ...form) *item {
	it := &item{noun: noun, count: 1}
	for _, f := range forms {
		if !slices.ContainsFunc(it.forms, func(had form) bool { return had.text == f.text }) {
			it.forms = append(it.forms, f)
		}
	}
	return it
}

func fixed(text string) *item { return newItem("", form{always, text}) }

func (it *item) text() string {
	if it.taken == 0 {
		return ""
	}
	return it.forms[it.taken-1].text + "\n"
}

// cost returns the room that the item takes with so many of its forms.
func (it *item) cost(taken int) cost {
	for len(it.costs) < taken {
		it.costs = append(it.costs, costOf(it.forms[len(it.costs)].text+"\n"))
	}
	if taken == 0 {
		return cost{}
	}
	return it.costs[taken-1]
}

// A section is a heading and its items. Floor and ceiling are shares of the
// room that is left once what is never cut has had its own.
type section struct {
	title          string
	floor, ceiling float64
	items          []*item
	used           cost
	opened         bool
}

func (s *section) heading() string { return "## " + s.title + "\n" }

func (s *section) String() string {
	var b strings.Builder
	for _, it := range s.items {
		b.WriteString(it.text())
	}
	if b.Len() == 0 {
		return ""
	}
	return s.heading() + b.String()
}

// A cost is room on the page, by both measures.
type cost struct{ tokens, bytes float64 }

func costOf(s string) cost            { return cost{estimate(s), float64(len(s))} }
func (c cost) plus(d cost) cost       { return cost{c.tokens + d.tokens, c.bytes + d.bytes} }
func (c cost) times(f float64) cost   { return cost{c.tokens * f, c.bytes * f} }
func (c cost) minus(d cost) cost      { return c.plus(d.times(-1)) }
func (c cost) within(limit cost) bool { return c.tokens <= limit.tokens && c.bytes <= limit.bytes }

// A page is a whole brief.
type page struct {
	head, warning, foot string
	everything          string // the command that prints it with nothing left out
	sections            []*section
	commands            int
	terse               bool                // of what is left out, only entries and turns are counted apart
	beyond              map[ledger.Kind]int // entries that were not even candidates
}

func (p *page) unloaded(kind ledger.Kind, total int, loaded []Entry) {
	if p.beyond == nil {
		p.beyond = map[ledger.Kind]int{}
	}
	for _, e := range loaded {
		if e.Kind == kind {
			total--
		}
	}
	p.beyond[kind] = max(0, total)
}

// fill chooses the items' forms, and reports whether the page is within budget.
// If what is never cut overflows, the other sections still get their floors: a
// long request must not cost its reader all else.
func (p *page) fill(budget cost) bool {
	p.choose(cost{}, always)
	least := costOf(p.String())
	if !least.within(budget) {
		p.choose(budget.times(0.5), useful)
		return false
	}
	// The count of what is left out takes room too, and changes with the choice.
	room := budget.minus(least)
	last := extra
	if budget.tokens > 2*DefaultBudget {
		last = lavish
	}
	for range 8 {
		p.choose(room, last)
		size := costOf(p.String())
		if size.within(budget) {
			return true
		}
		excess := size.minus(budget)
		room = room.minus(cost{max(0, excess.tokens) + 2, max(0, excess.bytes) + 8})
	}
	p.choose(cost{}, always)
	return true
}

func (p *page) choose(room cost, last tier) {
	for _, s := range p.sections {
		s.used, s.opened = cost{}, false
		for _, it := range s.items {
			if it.taken = 0; it.forms[0].tier == always {
				it.taken, s.opened = 1, true
			}
		}
	}
	left := room
	// A floor can be less than one line, and then a list of turns would take the room of the only failure.
	for _, s := range p.sections {
		s.open(min(essential, last), room.times(0.3), &left)
	}
	for _, s := range p.sections {
		for t := essential; t <= min(useful, last); t++ {
			s.grow(t, room.times(s.floor), &left)
		}
	}
	for t := essential; t <= last; t++ {
		// By parts, so that the first sections do not take all that is left.
		for _, part := range []float64{0.5, 0.75, 1} {
			for _, s := range p.sections {
				s.grow(t, room.times(s.ceiling*part), &left)
			}
		}
	}
}

func (s *section) ranked() []*item {
	return slices.SortedStableFunc(slices.Values(s.items), func(a, b *item) int { return a.rank - b.rank })
}

// open gives a section that has a floor its first form up to tier t, beside what is never cut.
func (s *section) open(t tier, share cost, left *cost) {
	if s.floor == 0 {
		return
	}
	for _, it := range s.ranked() {
		if it.taken < len(it.forms) && it.forms[it.taken].tier <= t {
			s.take(it, share, left)
			return
		}
	}
}

// grow gives items their forms up to tier t, as far as they fit.
func (s *section) grow(t tier, share cost, left *cost) {
	for _, it := range s.ranked() {
		for fits := true; fits && it.taken < len(it.forms) && it.forms[it.taken].tier <= t; {
			fits = s.take(it, share, left)
		}
	}
}

// take gives an item its next form, if the section stays within share and the page has room left.
func (s *section) take(it *item, share cost, left *cost) bool {
	more := it.cost(it.taken + 1).minus(it.cost(it.taken))
	if !s.opened {
		more = more.plus(costOf(s.heading()))
	}
	if !more.within(*left) || !s.used.plus(more).within(share) {
		return false
	}
	it.taken++
	s.used, s.opened, *left = s.used.plus(more), true, left.minus(more)
	return true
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
	return b.String() + p.leftOut() + p.foot
}

// leftOut counts all that the page does not show, and says how to see it.
func (p *page) leftOut() string {
	entries, others, shortened := maps.Clone(p.beyond), map[string]int{"command": p.commands}, 0
	if p.terse {
		others = map[string]int{"other item": p.commands}
	}
	if entries == nil {
		entries = map[ledger.Kind]int{}
	}
	for _, s := range p.sections {
		for _, it := range s.items {
			switch {
			case it.taken == 0 && it.kind != "":
				entries[it.kind]++
			case it.taken == 0 && it.noun != "" && p.terse && !it.quote:
				others["other item"] += it.count
			case it.taken == 0 && it.noun != "":
				others[it.noun] += it.count
			case it.quote && it.taken < len(it.forms):
				shortened++
			}
		}
	}

	var lines, counts []string
	for _, kind := range append(ledger.Authored(), ledger.Effect) {
		if n := entries[kind]; n > 0 {
			counts = append(counts, fmt.Sprintf("%s (`baton log --kind %s`)", text.Count(n, string(kind)), kind))
		}
	}
	if counts != nil {
		lines = append(lines, strings.Join(counts, ", ")+".")
	}
	counts = nil
	for _, noun := range slices.SortedFunc(maps.Keys(others), func(a, b string) int { return cmp.Or(others[a]-others[b], strings.Compare(a, b)) }) {
		if others[noun] > 0 {
			counts = append(counts, text.Count(others[noun], noun))
		}
	}
	if shortened > 0 && (!p.terse || counts == nil) {
		counts = append([]string{"parts of " + text.Count(shortened, "user turn")}, counts...)
	}
	if counts != nil && p.terse {
		lines = append(lines, fmt.Sprintf("%s: `%s`.", strings.Join(counts, ", "), p.everything))
	} else if counts != nil {
		lines = append(lines, fmt.Sprintf("%s: `%s`, `baton search WORDS`.", strings.Join(counts, ", "), p.everything))
	}
	if lines == nil {
		return ""
	}
	return "## Left out\n" + strings.Join(lines, "\n") + "\n"
}
