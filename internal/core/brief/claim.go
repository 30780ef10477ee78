package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// isListedAsRefuted reports whether an entry is listed as refuted. In a relay a failing check is
// no news, but the work itself.
func (w writer) isListedAsRefuted(e Entry) bool {
	return e.Proof.Standing == ledger.Refuted && (w.Leg == nil || e.Kind != ledger.Check)
}

// refutedSection lists the claims that proved false, the latest first.
func (w writer) refutedSection() []*page.Item {
	var list []Entry
	for _, e := range w.Entries {
		if w.isListedAsRefuted(e) {
			list = append(list, e)
		}
	}
	slices.SortFunc(list, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.Proof.Receipt.Clock, a.Proof.Receipt.Clock), cmp.Compare(a.ID, b.ID))
	})
	items := make([]*page.Item, len(list))
	for i, e := range list {
		items[i] = page.NewItem("",
			page.At(page.Essential, w.entry(e, 160)),
			page.At(page.Whole, w.entry(e, 500)),
			page.At(page.Lavish, w.entry(e, quote.All)),
		)
		items[i].Kind = string(e.Kind)
	}
	return items
}

// passes is 1 for a claim that is verified, and else 0.
func (e Entry) passes() int {
	if e.Proof.Standing == ledger.Verified {
		return 1
	}
	return 0
}

// freshnessUnknown reports whether a claim held when it was run, and nobody knows if its files have changed.
func (e Entry) freshnessUnknown() bool { return e.Proof.Unchecked && e.Proof.Standing == ledger.Stale }

// checkSection lists the checks. Those that fail are at the top of the brief, so it only points to them.
func (w writer) checkSection() []*page.Item {
	items := w.entryItems(ledger.Check)
	failing := 0
	for _, e := range w.Entries {
		if e.Kind == ledger.Check && w.isListedAsRefuted(e) {
			failing++
		}
	}
	if failing > 0 {
		pointer := fmt.Sprintf("- The failing ones (%d) are listed at the top.", failing)
		items = slices.Insert(items, 0, page.Fixed(pointer))
	}
	return items
}

func (w writer) checkTitle() string {
	passing, total := 0, 0
	for _, e := range w.Entries {
		if e.Kind == ledger.Check && !e.AwaitsSuperseding() {
			passing += e.passes()
			total++
		}
	}
	if w.Audience == Resumed || slices.ContainsFunc(w.Entries, Entry.freshnessUnknown) {
		return "Checks"
	}
	return fmt.Sprintf("Checks: %d of %d pass", passing, total)
}

// evidence words a claim's receipt. The command always comes with it, since a
// receipt does not show that the claim follows.
func (e Entry) evidence(run ledger.Run, n int) string {
	s := quote.Code(e.Proof.Receipt.Entry.Text, n)
	if run.Dir != "." {
		s += " in " + quote.Code(run.Dir, 80)
	}
	if e.Proof.Standing == ledger.Observed && run.Files != "" {
		s += ", on another machine,"
	}
	s += " gave " + quote.Inline(text.Head(run.Seen(), n))
	if !run.Met {
		s += ", not " + quote.Inline(text.Head(run.Expected(), n))
		if run.Output != "" {
			s += ": " + quote.Text(text.Tail(strings.ReplaceAll(run.Output, "\n", " | "), n))
		}
	}
	parts := []string{quote.Sentence(s)}
	switch changed := e.Proof.Changed; {
	case e.Proof.FailedIn != "":
		parts = append(parts, "It has failed since, in "+e.Proof.FailedIn+".")
	case len(run.Changed) > 0:
		parts = append(parts, "It changed "+quote.Names(changed, 3)+" while it ran.")
	case len(changed) > 0:
		parts = append(parts, "Changed since: "+quote.Names(changed, min(3+n/200, 50))+".")
	case e.freshnessUnknown():
		return parts[0] + " Its files were not checked."
	case e.Proof.Standing == ledger.Stale:
		parts = append(parts, "Its files have changed since.")
	}
	if e.Kind == ledger.DeadEnd && (e.Proof.Standing == ledger.Stale || e.Proof.Standing == ledger.Refuted) {
		parts = append(parts, "It may work now.")
	}
	return strings.Join(parts, " ")
}

// howToCheck tells the reader what to do before building on a claim.
func (w writer) howToCheck() string {
	verifiable := func(e Entry) bool {
		return e.Proof.Receipt.ID != "" || e.Kind == ledger.Check && e.Entry.Command != ""
	}
	switch {
	case slices.ContainsFunc(w.Entries, verifiable):
		return "run `baton verify`"
	case w.Trail.LastTest != nil:
		return "repeat the last test run"
	}
	return "check it"
}
