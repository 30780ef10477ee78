// Package brief chooses and words what the next agent is told, within a budget.
// It is pure: the same [Input] always gives the same text. [Write] is the way in.
//
// Three packages below it do the rest: page fits items to the budget, quote makes stored
// text safe to show, and story tells what the user and the agent said.
//
// # Adding a section
//
//  1. If it needs something that [Input] lacks, add a field in input.go, and fill it in ops/briefing.
//  2. Write a method that returns its items, as searchSection in search.go does. Pass all
//     stored text through package quote.
//  3. Add a line to the list in sections.go, where it is to be read, and a row to docs/brief.md.
//  4. Run go test ./internal/core/brief -run Golden -update, and read the change in testdata.
package brief

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/story"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

const (
	// DefaultBudget is in estimated tokens.
	DefaultBudget = 2000
	// PromptBudget is the default for a brief that is an agent's first prompt, which no client cuts.
	PromptBudget = 5000
	// PromptBytes is the most that such a brief takes.
	PromptBytes = 20_000
	// Unlimited is the budget of a brief that leaves nothing out.
	Unlimited = 1 << 28
	// bytesPerToken makes the default at most 9,000 bytes: clients cut the
	// output of a hook near 10,000.
	bytesPerToken = 4.5
	// lavishAbove is the budget beyond which a brief has even what is noise to most readers.
	lavishAbove = 10_000
	// margin is the share of a budget that is used, since the estimate can be low.
	margin = 0.95
	// terseBelow is the budget under which baton's own words give way to the record's.
	terseBelow = 1000
)

// A Brief is the text, and how it fared against its budget.
type Brief struct {
	Text       string
	Tokens     int  // an estimate
	Over       bool // what is never cut exceeds the budget
	Weaknesses []string
	Gist       string // what it holds, in a few words for a person
}

// Write returns the brief for in.
func Write(in Input) Brief {
	w := newWriter(in)
	least := page.Extra
	if w.story.Verbose {
		least = page.Lavish
	}
	p := w.newPage()
	over := !p.Fill(page.Cost{Tokens: float64(in.Budget) * margin, Bytes: w.bytes()}, least)
	if over {
		const warning = "This brief is over its budget of %d tokens: what is never cut does not fit."
		p.Warning = fmt.Sprintf(warning, in.Budget)
	}
	out := p.String()
	if in.Limit > 0 && len(out) > in.Limit {
		out = w.cut(p)
	}
	return Brief{Text: out, Tokens: page.Tokens(out), Over: over, Weaknesses: w.weaknesses(), Gist: w.gist()}
}

// cut ends a brief at the limit, and opens it with what is missing.
func (w writer) cut(p *page.Page) string {
	const room = 400 // for the warning and the last line
	p.Warning = ""
	kept := text.Head(p.String(), max(0, w.Limit-room))
	var missing []string
	for _, s := range p.Sections {
		if body := s.String(); body != "" && !strings.Contains(kept, body) {
			missing = append(missing, s.Title)
		}
	}
	first, rest, _ := strings.Cut(kept, "\n")
	return fmt.Sprintf("%s\nINCOMPLETE. Cut or missing: %s. Run `%s` for all of it before you start.\n%s\n%s",
		first, text.Head(strings.Join(missing, ", "), 200), w.commandForAll(), rest, p.Foot)
}

// A writer words the sections of one brief.
type writer struct {
	Input
	story *story.Teller
}

func newWriter(in Input) writer {
	w := writer{Input: in}
	w.story = story.New(in.Trail, story.Options{
		Bytes:       w.bytes(),
		Terse:       w.terse(),
		Verbose:     in.Budget > lavishAbove,
		KeepFirst:   in.Audience == Successor && !w.terse(),
		EndingBytes: min(max(in.Budget/5, 160), 400), // less for a budget below the default
	})
	return w
}

// bytes returns the budget's size in bytes.
func (w writer) bytes() float64 {
	size := float64(w.Budget) * bytesPerToken
	if w.Budget <= PromptBudget {
		size = min(size, PromptBytes)
	}
	if w.Limit > 0 {
		size = min(size, float64(w.Limit))
	}
	return size
}

func (w writer) terse() bool { return w.Budget < terseBelow }

// newPage returns all that the brief may say, before anything is chosen.
func (w writer) newPage() *page.Page {
	p := &page.Page{Head: w.header(), Sections: w.sections()}
	if w.Audience != Fresh && w.ID != "" { // a fresh session is handed nothing, so its brief has no marker
		p.Foot = trail.Footer(w.ID) + "\n"
	}
	unloaded := w.unloaded()
	p.More = func(omitted page.Omitted) string { return w.more(omitted, unloaded) }
	return p
}

// gist counts what the reader was given.
func (w writer) gist() string {
	var parts []string
	count := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, text.Count(n, noun))
		}
	}
	for _, s := range w.Shared {
		parts = append(parts, "what "+s.Who()+" shared")
	}
	count(len(w.Trail.Exchanges), story.ExchangeNoun)
	count(len(w.Trail.Lessons), "lesson")
	for _, kind := range ledger.Authored() {
		count(w.Totals[kind], strings.NewReplacer("dead-end", "dead end", "next", "next step").Replace(string(kind)))
	}
	count(len(w.Standing), "standing rule")
	count(len(w.Effects), "effect")
	count(len(w.Tasks), "unfinished task")
	count(len(w.Due), "due todo")
	count(w.Gaps.count(), "gap")
	return strings.Join(parts, ", ")
}
