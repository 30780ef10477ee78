package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// leads reports whether an entry is listed as refuted. In a relay a failing check is
// no news, but the work itself.
func (w writer) leads(e Entry) bool {
	return e.Proof.Standing == ledger.Refuted && (w.Leg == nil || e.Kind != ledger.Check)
}

// refuted leads a brief, with the latest first.
func (w writer) refuted() []*item {
	var list []Entry
	for _, e := range w.Entries {
		if w.leads(e) {
			list = append(list, e)
		}
	}
	slices.SortFunc(list, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.Proof.Receipt.Clock, a.Proof.Receipt.Clock), cmp.Compare(a.ID, b.ID))
	})
	items := make([]*item, len(list))
	for i, e := range list {
		items[i] = newItem("", form{essential, w.entry(e, 160)}, form{whole, w.entry(e, 500)}, form{lavish, w.entry(e, all)})
		items[i].kind = e.Kind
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

// checklist points to the checks that fail, which lead the brief.
func (w writer) checklist() []*item {
	items, failing := w.entries(ledger.Check), 0
	for _, e := range w.Entries {
		if e.Kind == ledger.Check && w.leads(e) {
			failing++
		}
	}
	if failing > 0 {
		items = slices.Insert(items, 0, fixed(fmt.Sprintf("- The failing ones (%d) are listed at the top.", failing)))
	}
	return items
}

func (w writer) checklistTitle() string {
	passing, total := 0, 0
	for _, e := range w.Entries {
		if e.Kind == ledger.Check && !e.Usurps() {
			passing, total = passing+e.passes(), total+1
		}
	}
	if w.Audience == Resumed {
		return "Checks"
	}
	return fmt.Sprintf("Checks: %d of %d pass", passing, total)
}

// evidence words a claim's receipt. The command always comes with it, since a
// receipt does not show that the claim follows.
func (e Entry) evidence(run ledger.Run, n int) string {
	s := code(e.Proof.Receipt.Entry.Text, n)
	if run.Dir != "." {
		s += " in " + code(run.Dir, 80)
	}
	if e.Proof.Standing == ledger.Observed && run.Files != "" {
		s += ", on another machine,"
	}
	if s += " gave " + inline(text.Head(run.Seen(), n)); !run.Met {
		s += ", not " + inline(text.Head(run.Expected(), n))
		if run.Output != "" {
			s += ": " + quoted(text.Tail(strings.ReplaceAll(run.Output, "\n", " | "), n))
		}
	}
	parts := []string{sentence(s)}
	switch changed := e.Proof.Changed; {
	case len(run.Changed) > 0:
		parts = append(parts, "It changed "+names(changed, 3)+" while it ran.")
	case len(changed) > 0:
		parts = append(parts, "Changed since: "+names(changed, min(3+n/200, 50))+".")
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
	switch {
	case slices.ContainsFunc(w.Entries, func(e Entry) bool { return e.Proof.Receipt.ID != "" || e.Kind == ledger.Check && e.Entry.Command != "" }):
		return "run `baton verify`"
	case w.Trail.LastTest != nil:
		return "repeat the last test run"
	}
	return "check it"
}
