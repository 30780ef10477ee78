package brief

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// A worth says how soon a form of an item gets its room. These are landmarks, and
// any value between them will do.
type worth float64

const (
	always    worth = 1000 // never cut
	essential worth = 4    // the least that makes the item useful
	useful    worth = 3
	whole     worth = 2 // all that was said
	extra     worth = 1 // detail
	lavish    worth = 0 // noise to most readers, so only for one who asked for a very large budget
)

// An item is something that a brief may say, in one of several lengths.
type item struct {
	worths []worth            // of its forms, shortest first; they never rise
	word   func(n int) string // returns the nth form, from 1
	// If the item is left out, it counts as this many of noun. An entry's kind
	// names the command that lists it.
	noun  string
	count int
	kind  ledger.Kind
	// shortens says that a form before the last leaves out words that the reader may miss.
	shortens bool
	// partial says that even its last form does.
	partial bool
	// introduces is the items without which it is not shown, if it is only a lead.
	introduces []*item

	taken int    // which form has its room; 0 for none
	text  string // that form, as lines
	size  cost
}

// A form is one wording of an item.
type form struct {
	worth worth
	text  string
}

// newItem returns an item with the given forms, shortest first.
func newItem(noun string, forms ...form) *item {
	forms = slices.CompactFunc(forms, func(a, b form) bool { return a.text == b.text })
	worths := make([]worth, len(forms))
	for i, f := range forms {
		worths[i] = f.worth
	}
	return lazyItem(noun, worths, func(n int) string { return forms[n-1].text })
}

// lazyItem returns an item whose forms are worded only when they have a chance of room.
func lazyItem(noun string, worths []worth, word func(n int) string) *item {
	for i := 1; i < len(worths); i++ {
		worths[i] = min(worths[i], worths[i-1])
	}
	return &item{worths: worths, word: word, noun: noun, count: 1}
}

func fixed(text string) *item { return newItem("", form{always, text}) }

// shown returns the item's lines on the page.
func (it *item) shown() string {
	if it.introduces != nil && !slices.ContainsFunc(it.introduces, func(other *item) bool { return other.taken > 0 }) {
		return ""
	}
	return it.text
}

// set gives the item its nth form, or none for 0.
func (it *item) set(n int) {
	it.taken, it.text = n, ""
	if n > 0 {
		it.text = it.word(n) + "\n"
	}
	it.size = costOf(it.text)
}

// An addition is something that can be added to an item: a sentence, a line, or more of a paste.
type addition struct {
	worth worth
	what  any
}

// A selection counts how often each thing was added. Only a paste is added more
// than once, and the count says how much of it to show.
type selection map[any]int

// growingItem returns an item each of whose forms has more of the additions, the
// worthiest first. From the tenth on they come several at a time, since each form is worded anew.
func growingItem(noun string, additions []addition, word func(selection) string) *item {
	slices.SortStableFunc(additions, func(a, b addition) int { return cmp.Compare(b.worth, a.worth) })
	var sizes []int // how many additions each form has
	var worths []worth
	for n := 0; n < len(additions); {
		first := additions[n].worth
		end := min(len(additions), n+1+n/10)
		for n < end && additions[n].worth >= first-0.5 {
			n++
		}
		sizes, worths = append(sizes, n), append(worths, first)
	}
	it := lazyItem(noun, worths, func(form int) string {
		chosen := selection{}
		for _, a := range additions[:sizes[form-1]] {
			chosen[a.what]++
		}
		return word(chosen)
	})
	it.shortens = true
	return it
}

// A cost is room on the page, by both measures.
type cost struct{ tokens, bytes float64 }

func costOf(s string) cost            { return cost{estimate(s), float64(len(s))} }
func (c cost) plus(d cost) cost       { return cost{c.tokens + d.tokens, c.bytes + d.bytes} }
func (c cost) times(f float64) cost   { return cost{c.tokens * f, c.bytes * f} }
func (c cost) minus(d cost) cost      { return c.plus(d.times(-1)) }
func (c cost) within(limit cost) bool { return c.tokens <= limit.tokens && c.bytes <= limit.bytes }

// shareOf returns the part of a budget that c takes, by the tighter measure.
func (c cost) shareOf(budget cost) float64 { return max(c.tokens/budget.tokens, c.bytes/budget.bytes) }
