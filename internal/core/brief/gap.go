package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/text"
)

// Gaps is what a session that starts should know that nobody wrote down.
type Gaps struct {
	Unclean []Unclean
	// Commits and Edits were made after Since, when the last known session was active.
	Since   time.Time
	Commits []activity.Commit
	Edits   []string
}

func (g Gaps) count() int { return len(g.Unclean) + min(len(g.Commits)+len(g.Edits), 1) }

// An Unclean is an earlier session that did not end its last turn.
type Unclean struct {
	Title, Task string
	Last        time.Time
	Trail       infer.Digest
}

// gapSection lists the sessions that ended uncleanly, and the changes that nobody recorded.
func (w writer) gapSection() []*page.Item {
	var items []*page.Item
	for _, u := range w.Gaps.Unclean {
		short, long := w.unclean(u, 300), w.unclean(u, 900)
		it := page.NewItem("unclean ending",
			page.At(page.Essential, short),
			page.At(page.Useful, long),
		)
		items = append(items, it)
	}
	var parts []string
	if n := len(w.Gaps.Commits); n > 0 {
		latest := w.Gaps.Commits[0]
		subject := quote.Text(text.Head(latest.Subject, 80))
		parts = append(parts, fmt.Sprintf("%s, the latest %.7s %s", text.Count(n, "commit"), latest.Hash, subject))
	}
	if len(w.Gaps.Edits) > 0 {
		parts = append(parts, "edits of "+quote.Names(w.Gaps.Edits, 6))
	}
	if len(parts) > 0 {
		ago := text.Ago(w.Gaps.Since, w.Now)
		line := "- Nobody recorded these, made since the last session (" + ago + "): " + strings.Join(parts, "; ") + "."
		items = append(items, page.NewItem("unrecorded change", page.At(page.Essential, line)))
	}
	return items
}

// unclean words a session's ending, with about n bytes of its user's words.
func (w writer) unclean(u Unclean, n int) string {
	ending := HowItEnded(u.Trail, w.Now)
	if u.Trail.Stop == nil {
		ending = "Its record ends in the middle of a turn: it crashed, or is still running."
	}
	parts := []string{fmt.Sprintf("- A %s session ended uncleanly, %s.", u.Title, text.Ago(u.Last, w.Now)), ending}
	for _, s := range u.Trail.InFlight[:min(len(u.Trail.InFlight), 3)] {
		parts = append(parts, "NO RESULT for "+call(s)+".")
	}
	for _, act := range u.Trail.Acts {
		if !act.Done() && !act.Missed() {
			parts = append(parts, strings.TrimPrefix(acted(act, 120), "- "))
		}
	}
	if len(u.Trail.Edited) > 0 {
		parts = append(parts, "It edited "+quote.Names(u.Trail.Edited, 5)+".")
	}
	if said := userWords(u.Trail, n); said != "" {
		parts = append(parts, "Its user had said: "+said)
	}
	if u.Task != "" {
		takeUp := quote.Code("baton task "+u.Task, 120)
		parts = append(parts, "Only if asked to go on with it: "+takeUp+", then `baton brief`.")
	}
	return strings.Join(parts, " ")
}

// userWords quotes the last request, and before it as many of the rules and the
// request that began the work as fit in about n bytes.
func userWords(d infer.Digest, n int) string {
	live := d.Live().Exchanges
	said := map[*infer.Exchange]string{}
	for _, rule := range d.Rules {
		said[rule.Exchange] = rule.Text()
	}
	for i, e := range live {
		if (i == 0 || i == len(live)-1) && e.Request.ByAPerson() {
			said[e] = text.Ends(e.Typed(), max(n/2, 200))
		}
	}
	var quotes []string
	for _, e := range slices.Backward(d.Exchanges) {
		if said[e] != "" && (len(quotes) == 0 || len(said[e]) <= n) {
			quotes = append(quotes, quote.Text(said[e]))
			n -= len(said[e])
		}
	}
	slices.Reverse(quotes)
	return strings.Join(quotes, " ")
}
