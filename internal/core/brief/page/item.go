package page

import (
	"cmp"
	"slices"
)

// A Worth says how soon a form of an item gets its room: the higher, the sooner.
type Worth float64

// These worths are landmarks. Any value between them will do.
const (
	Always    Worth = 1000 // never cut
	Essential Worth = 4    // the least that makes the item useful
	Useful    Worth = 3
	Whole     Worth = 2 // all that was said
	Extra     Worth = 1 // detail
	Lavish    Worth = 0 // noise to most readers, so only for one who asked for a very large budget
)

// An Item is something that a page may say, in one of several lengths.
type Item struct {
	// If the item is left out, it counts as Count of Noun, or as one of Kind if that is set.
	// With neither, it is left out in silence.
	Noun  string
	Count int
	Kind  string
	// Partial says that even its longest form leaves out words that the reader may miss.
	Partial bool

	worths     []Worth            // of its forms, shortest first; they never rise
	word       func(n int) string // returns the nth form, from 1
	shortens   bool               // a form before the last leaves out words that the reader may miss
	introduces []*Item            // if it is only a lead, it is shown only with one of these

	taken int    // which form has its room; 0 for none
	text  string // that form, as lines
	size  Cost
}

// A Form is one wording of an item.
type Form struct {
	worth Worth
	text  string
}

// At returns a wording that gets its room at the given worth.
func At(w Worth, text string) Form { return Form{worth: w, text: text} }

// NewItem returns an item with the given forms, shortest first.
func NewItem(noun string, forms ...Form) *Item {
	forms = slices.CompactFunc(forms, func(a, b Form) bool { return a.text == b.text })
	worths := make([]Worth, len(forms))
	for i, f := range forms {
		worths[i] = f.worth
	}
	return LazyItem(noun, worths, func(n int) string { return forms[n-1].text })
}

// LazyItem returns an item whose forms are worded only when they have a chance of room.
func LazyItem(noun string, worths []Worth, word func(n int) string) *Item {
	for i := 1; i < len(worths); i++ {
		worths[i] = min(worths[i], worths[i-1])
	}
	return &Item{worths: worths, word: word, Noun: noun, Count: 1}
}

// Fixed returns an item that is never cut.
func Fixed(text string) *Item { return NewItem("", At(Always, text)) }

// Raise gives the item's shortest form at least the worth w.
func (it *Item) Raise(w Worth) { it.worths[0] = max(it.worths[0], w) }

// shown returns the item's lines on the page.
func (it *Item) shown() string {
	if it.introduces != nil && !slices.ContainsFunc(it.introduces, func(other *Item) bool { return other.taken > 0 }) {
		return ""
	}
	return it.text
}

// set gives the item its nth form, or none for 0.
func (it *Item) set(n int) {
	it.taken = n
	it.text = ""
	if n > 0 {
		it.text = it.word(n) + "\n"
	}
	it.size = costOf(it.text)
}

// An Addition is something that can be added to an item, such as a sentence, a line, or more of a paste.
// What is its key in a [Selection].
type Addition struct {
	Worth Worth
	What  any
}

// A Selection counts how often each thing was added. A thing that can be shown at
// several lengths is added once for each, and the count says which length to show.
type Selection map[any]int

// GrowingItem returns an item each of whose forms has more of the additions, the
// worthiest first. From the tenth on they come several at a time, since each form is worded anew.
func GrowingItem(noun string, additions []Addition, word func(Selection) string) *Item {
	slices.SortStableFunc(additions, func(a, b Addition) int { return cmp.Compare(b.Worth, a.Worth) })
	var sizes []int // how many additions each form has
	var worths []Worth
	for n := 0; n < len(additions); {
		first := additions[n].Worth
		end := min(len(additions), n+1+n/10)
		for n < end && additions[n].Worth >= first-0.5 {
			n++
		}
		sizes = append(sizes, n)
		worths = append(worths, first)
	}
	it := LazyItem(noun, worths, func(form int) string {
		chosen := Selection{}
		for _, a := range additions[:sizes[form-1]] {
			chosen[a.What]++
		}
		return word(chosen)
	})
	it.shortens = true
	return it
}

// LeadOf returns a line that is shown just before the worthiest of some items.
func LeadOf(items []*Item, line string) *Item {
	best := slices.MaxFunc(items, func(a, b *Item) int { return cmp.Compare(a.worths[0], b.worths[0]) })
	lead := NewItem("", At(best.worths[0], line))
	lead.introduces = slices.Clone(items)
	return lead
}
