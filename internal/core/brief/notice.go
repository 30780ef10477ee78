package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/text"
)

// A Notice is a few entries that a session is told of while it works. Unlike a
// brief it has no marker, and hands nothing over.
type Notice struct {
	Lead     string // baton's own words
	Now      time.Time
	Entries  []Entry // withdrawn ones are shown as such
	Effects  []Effect
	Rules    []infer.Rule // of the user's, from the trail
	Standing []recall.Rule
	More     bool // there are entries beyond those given
	Limit    int  // in bytes; what does not fit is counted
}

// String returns the text, which is empty if there is nothing to tell.
func (n Notice) String() string {
	s, _ := n.write()
	return s
}

// Shown returns the ids of the entries and effects that are in the text.
func (n Notice) Shown() []ledger.Hash {
	_, shown := n.write()
	return shown
}

func (n Notice) write() (string, []ledger.Hash) {
	var (
		w     = writer{Input: Input{Now: n.Now}}
		lines []string
		shown []ledger.Hash
		left  int
	)
	room := n.Limit
	add := func(id ledger.Hash, line string) {
		if len(line) > room && len(lines) > 0 {
			left++
			return
		}
		lines = append(lines, line)
		shown = append(shown, id)
		room -= len(line)
	}
	if said := ruleWords(n.Rules, n.Limit/6); said != "" {
		lines = append(lines, "- The user told the main agent: "+said)
		room -= len(said)
	}
	for _, e := range n.Effects {
		add(e.ID, w.effect(e, 200))
	}
	for _, e := range n.Entries {
		add(e.ID, "- "+noticeLine(w, e, 500))
	}
	standing := standingLines(w, withoutTold(n.Standing, n.Rules), n.Limit/3)
	if len(lines)+len(standing) == 0 {
		return "", nil
	}
	if n.More {
		lines = append(lines, "- and many others: `baton log`")
	} else if left > 0 {
		lines = append(lines, fmt.Sprintf("- and %s: `baton log`", text.Count(left, "other")))
	}
	return "baton: " + n.Lead + "\n" + strings.Join(append(lines, standing...), "\n") + "\n", shown
}

// noticeLine words an entry outside any section, with each of its texts in about n bytes.
func noticeLine(w writer, e Entry, n int) string {
	if !e.Status.Live() {
		return strings.TrimPrefix(ended(e), "- ")
	}
	line := strings.TrimPrefix(w.entry(e, n), "- ")
	if !e.Kind.IsClaim() || e.Kind == ledger.DeadEnd && e.Proof.Standing == ledger.Unconfirmed {
		return strings.ReplaceAll(string(e.Kind), "-", " ") + ": " + line
	}
	return line
}

// standingLines quotes as many of the latest standing rules as fit in about n bytes, in their order.
func standingLines(w writer, rules []recall.Rule, n int) (lines []string) {
	for _, rule := range slices.Backward(rules) {
		if line := w.standingRule(rule); len(line) <= n {
			lines = append(lines, line)
			n -= len(line)
		}
	}
	if len(lines) > 0 {
		lines = append(lines, "The user's standing rules, from earlier sessions; later words win:")
	}
	slices.Reverse(lines)
	return lines
}

// ruleWords quotes as many of the latest rules as fit in about n bytes, in their order.
func ruleWords(rules []infer.Rule, n int) string {
	var quotes []string
	for _, rule := range slices.Backward(rules) {
		said := quote.Text(text.Ends(rule.Text(), max(n/2, 200)))
		if rule.Context != "" {
			said += " " + infer.ReplyLead + quote.Text(text.Ends(rule.Context, 200)) + ")"
		}
		if len(quotes) == 0 || len(said) <= n {
			quotes = append(quotes, said)
			n -= len(said)
		}
	}
	slices.Reverse(quotes)
	return strings.Join(quotes, " ")
}
