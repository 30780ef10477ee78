package infer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// How a brief words a turn that it knows only from another brief, and what a turn replies to.
// They are here so that the next reader of it finds the turn again.
const (
	RelayedLead  = "Relayed: "
	RelayedBreak = " ⏎ " // stands for a line break
	ReplyLead    = "(in reply to: "
)

// A quotedTurn is a turn as a brief shows it.
type quotedTurn struct {
	n       int // its number; an open request has none, and is the latest
	lines   []string
	context string
}

const unnumbered = math.MaxInt

// quotesIn returns the turns that a brief quotes as a user's, in its own order.
func quotesIn(brief string) []quotedTurn {
	var quotes []quotedTurn
	within := false // the line before was of the last quote
	for line := range strings.Lines(brief) {
		n, line := cutNumber(strings.TrimSpace(line))
		if n != unnumbered {
			within = false
		}
		words, ok := strings.CutPrefix(line, "> ")
		if relayed, is := strings.CutPrefix(line, RelayedLead); is {
			words, ok = unquote(relayed), true
		}
		if context, is := strings.CutPrefix(line, ReplyLead); is && within {
			quotes[len(quotes)-1].context = unquote(strings.TrimSuffix(context, ")"))
		}
		if ok && !within {
			quotes = append(quotes, quotedTurn{n: n})
		}
		within = ok
		if ok {
			last := &quotes[len(quotes)-1]
			last.lines = append(last.lines, strings.Split(strings.TrimSpace(words), RelayedBreak)...)
		}
	}
	return quotes
}

// cutNumber returns the number of a list item and the rest of its line, or else unnumbered and the whole line.
func cutNumber(line string) (int, string) {
	number, rest, found := strings.Cut(line, ". ")
	n, err := strconv.Atoi(number)
	if !found || err != nil {
		return unnumbered, line
	}
	return n, rest
}

func unquote(s string) string { return strings.TrimSuffix(strings.TrimPrefix(s, "“"), "”") }

// QuotedIn returns the lines that a brief quotes as a user's.
func QuotedIn(brief string) string {
	var lines []string
	for _, q := range quotesIn(brief) {
		lines = append(lines, q.lines...)
	}
	return strings.Join(lines, "\n")
}

// relay takes over the turns of a brief that this clone has no record of. Each
// stays a turn of its own: as one, they would be shortened again at every hop.
func (d *dialogue) relay(marker *trail.Step) {
	quotes := quotesIn(marker.Text)
	slices.SortStableFunc(quotes, func(a, b quotedTurn) int { return cmp.Compare(a.n, b.n) })
	for _, q := range quotes {
		typed := slices.DeleteFunc(q.lines, func(line string) bool {
			return strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") && strings.Contains(line, " pasted")
		})
		if len(typed) == 0 {
			continue
		}
		settled := d.pending == len(d.Exchanges)
		d.turn(trail.Step{
			Kind: trail.Turn, Text: strings.Join(typed, "\n"), Prompt: q.context,
			Source: trail.Relayed, Session: marker.Session, Ref: marker.Ref,
		})
		if settled && q.n != unnumbered {
			d.settle(Answered)
		}
	}
}
