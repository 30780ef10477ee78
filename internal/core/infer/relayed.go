package infer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// How a brief words such a turn, so that the next reader of it finds the turn again.
const (
	RelayedLead  = "Relayed: "
	RelayedBreak = " ⏎ " // stands for a line break
	ReplyLead    = "(in reply to: "
)

// A quote is a turn as a brief shows it.
type quote struct {
	n       int // its number; an open request has none, and is the latest
	lines   []string
	context string
}

const unnumbered = math.MaxInt

// quotesIn returns the turns that a brief quotes as a user's, in its own order.
func quotesIn(brief string) []quote {
	var quotes []quote
	within := false // the line before was of the last quote
	for line := range strings.Lines(brief) {
		line, n := strings.TrimSpace(line), unnumbered
		if number, rest, ok := strings.Cut(line, ". "); ok {
			if i, err := strconv.Atoi(number); err == nil {
				line, n, within = rest, i, false
			}
		}
		words, ok := strings.CutPrefix(line, "> ")
		if relayed, is := strings.CutPrefix(line, RelayedLead); is {
			words, ok = unquote(relayed), true
		}
		if context, is := strings.CutPrefix(line, ReplyLead); is && within {
			quotes[len(quotes)-1].context = unquote(strings.TrimSuffix(context, ")"))
		}
		if ok && !within {
			quotes = append(quotes, quote{n: n})
		}
		if within = ok; ok {
			last := &quotes[len(quotes)-1]
			last.lines = append(last.lines, strings.Split(strings.TrimSpace(words), RelayedBreak)...)
		}
	}
	return quotes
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
	slices.SortStableFunc(quotes, func(a, b quote) int { return cmp.Compare(a.n, b.n) })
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
