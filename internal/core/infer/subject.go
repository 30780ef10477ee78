package infer

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// This file says what a session is about, for choosing among sessions and for naming their tasks.

// Opening returns the intent of the user's first turn that is more than a greeting, and the words
// with which it may name earlier work. It is [prose.Greeting] if there is no such turn yet. Questions may
// come before a turn that asks for an earlier session's work in so many words, as long as no file was edited.
func Opening(steps []trail.Step) (intent prose.Intent, about string) {
	intent = prose.Greeting
	for _, s := range Kept(steps) {
		asked := intent != prose.Greeting
		switch {
		case asked && len(s.Files) > 0:
			return intent, about
		case s.Kind != trail.Turn:
		case !s.ByAPerson():
			return prose.NewWork, ""
		case !asked || prose.MeansEarlierSession(s.Text):
			intent, about = prose.IntentOf(s.Text)
		}
		if intent == prose.GoOn || intent == prose.GoOnIfSuch {
			break
		}
	}
	return intent, about
}

// HasRequest reports whether anything was asked that is more than a greeting or a "continue".
func (d Digest) HasRequest() bool {
	return slices.ContainsFunc(d.Exchanges, func(e *Exchange) bool { return namesWork(e) || len(e.Edited()) > 0 })
}

// FirstRequest returns the first request that is more than a greeting or a "continue", or "".
func (d Digest) FirstRequest() string {
	if i := slices.IndexFunc(d.Exchanges, namesWork); i >= 0 {
		return d.Exchanges[i].Request.Text
	}
	return ""
}

// IsMereTalk reports whether nothing was left to go on with: no edit, plan, rule, failure or open request.
func (d Digest) IsMereTalk() bool {
	edits := slices.ContainsFunc(d.Exchanges, func(e *Exchange) bool { return len(e.Edited()) > 0 })
	return !edits && d.Plan == nil && len(d.Imported)+len(d.Rules)+len(d.Failing)+len(d.OpenExchanges()) == 0
}

func namesWork(e *Exchange) bool {
	if e.Routine || e.Request.Text == "" {
		return false
	}
	intent, about := prose.IntentOf(e.Request.Text)
	if intent == prose.NewWork || intent == prose.Greeting {
		return intent == prose.NewWork
	}
	_, telling := Overlap(about, "")
	return intent == prose.GoOn && (len(about) >= 20 || len(e.Request.Text) >= 60) ||
		intent == prose.GoOnIfSuch && telling > 0
}

// Title returns a few words that say what the work is, or "". They are of the latest piece of work
// that changed a file, unless a later one is still open: the client's name for it, or the start of its request.
func (d Digest) Title() string {
	var latest string
	for _, piece := range slices.Backward(d.Pieces) {
		title := piece.title()
		counts := slices.ContainsFunc(piece.Exchanges, func(e *Exchange) bool {
			return len(e.Edited()) > 0 || e.Progress == Open
		})
		if title != "" && counts {
			return title
		}
		if latest == "" {
			latest = title
		}
	}
	if latest == "" && d.Plan != nil {
		return ShortTitle(d.Plan.Outline.Title())
	}
	if n := len(d.Imported); latest == "" && n > 0 {
		return titleOf(d.Imported[n-1].Text)
	}
	return latest
}

// titleOf returns the heading near the start of a document, or else its first line.
func titleOf(document string) string {
	start := prose.OutlineOf(text.Head(document, 400))
	heading := slices.IndexFunc(start, func(line prose.Line) bool { return strings.HasPrefix(line.Text, "#") })
	return ShortTitle(start[max(heading, 0):].Title())
}

func (p Piece) title() string {
	if p.Title != nil {
		return ShortTitle(p.Title.Text)
	}
	for _, e := range p.Exchanges {
		if !e.Request.ByAPerson() || !namesWork(e) {
			continue
		}
		for _, part := range e.Parts {
			if intent, _ := prose.IntentOf(part.Text); !part.Pasted && intent != prose.Greeting {
				return ShortTitle(part.Text)
			}
		}
	}
	return ""
}

// ShortTitle cuts a text to the length of a title.
func ShortTitle(s string) string {
	const longest = 60 // bytes
	return text.Head(strings.TrimRight(text.Line(s), ".:"), longest)
}

// Overlap returns how many of the telling words of about are in a text, and how many it has.
// Words that begin alike count as the same, so "invoices" finds "invoice".
func Overlap(about, in string) (found, all int) {
	const stem = 5 // letters
	have := map[string]bool{}
	cut := func(word string) string { return string([]rune(word)[:min(len([]rune(word)), stem)]) }
	for word := range strings.FieldsSeq(words.Index(in)) {
		have[cut(word)] = true
	}
	for _, term := range words.Query(about) {
		isNumber := strings.Trim(term.Text, "0123456789") == "" && len(term.Text) < 3 // as in "step 2"
		if isNumber || words.IsFiller(term.Text) || slices.Contains(wordsForWork, term.Text) {
			continue
		}
		all++
		if have[cut(term.Text)] {
			found++
		}
	}
	return found, all
}

// wordsForWork are those by which people refer to any piece of work.
var wordsForWork = strings.Fields(`task work working job thing stuff feature session rest remaining please thanks
	next step steps phase part plan todo todos list summary implementation implementing fix fixing change changes
	test tests failing`)
