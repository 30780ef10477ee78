package brief

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// unloaded notes how many entries of a kind there are beyond those that are loaded.
func (p *page) unloaded(kind ledger.Kind, total int, loaded []Entry) {
	for _, e := range loaded {
		if e.Kind == kind {
			total--
		}
	}
	p.beyond[kind] = max(0, total)
}

// omissions is a count of all that a page does not show.
type omissions struct {
	entries   map[ledger.Kind]int
	others    map[string]int // by noun
	shortened bool
}

func (p *page) omissions() omissions {
	o := omissions{entries: maps.Clone(p.beyond), others: map[string]int{}}
	count := func(noun string, n int) {
		if p.terse && noun != exchangeNoun {
			noun = "other item"
		}
		o.others[noun] += n
	}
	count("command", p.commands)
	for _, s := range p.sections {
		for _, it := range s.items {
			switch {
			case it.taken == 0 && it.kind != "":
				o.entries[it.kind]++
			case it.taken == 0 && it.noun != "":
				count(it.noun, it.count)
			case it.partial, it.shortens && it.taken < len(it.worths):
				o.shortened = true
			}
		}
	}
	return o
}

// more counts all that the page does not show, and says how to see it.
func (p *page) more() string {
	o := p.omissions()
	var lines, counts []string
	for _, kind := range append(ledger.Authored(), ledger.Effect) {
		if n := o.entries[kind]; n > 0 {
			counts = append(counts, fmt.Sprintf("%s (`baton log --kind %s`)", text.Count(n, string(kind)), kind))
		}
	}
	fewestFirst := func(a, b string) int { return cmp.Or(o.others[a]-o.others[b], strings.Compare(a, b)) }
	for _, noun := range slices.SortedFunc(maps.Keys(o.others), fewestFirst) {
		if o.others[noun] > 0 {
			counts = append(counts, text.Count(o.others[noun], noun))
		}
	}
	if o.shortened && (!p.terse || counts == nil) {
		counts = append(counts, "parts of what was said")
	}
	if counts == nil {
		return ""
	}
	lines = append(lines, "Left out: "+strings.Join(counts, ", ")+".", p.howToReadMore())
	return "## More\n" + strings.Join(lines, " ") + "\n"
}

func (p *page) howToReadMore() string {
	if p.terse {
		return "All: `" + p.everything + "`."
	}
	how := "All: `" + p.everything + "`; "
	if p.unlimited {
		how = "See "
	}
	if n := len(p.sessions); n > 0 {
		how += "exchanges and commands in order: `baton show " + p.sessions[n-1] + "`"
		if n > 1 {
			how += ", and before it " + strings.Join(p.sessions[max(0, n-6):n-1], ", ")
		}
		how += "; "
	}
	return how + "by topic: `baton search WORDS`."
}
