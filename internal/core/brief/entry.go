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

func (w writer) has(kind ledger.Kind) bool {
	return slices.ContainsFunc(w.Entries, func(e Entry) bool { return e.Kind == kind })
}

// FillSection reports whether entries, at their shortest, take more room than a section gets of a budget.
func FillSection(entries []ledger.Record, budget int) bool {
	tokens := 0.0
	for _, r := range entries {
		what, why := text.Head(r.Text(), shortEntry), text.Head(r.Entry.Why, shortEntry)
		tokens += page.Estimate("- " + what + " " + why + " (user, " + r.Ref + ")")
	}
	return tokens > float64(budget)/3
}

// shortEntry is the length at which an entry's shortest form cuts each of its texts.
const shortEntry = 200

// entryItems returns the items for the entries of one kind, the most telling first.
func (w writer) entryItems(kind ledger.Kind) []*page.Item {
	var list []*Entry
	urgency := map[*Entry]int{}
	for i := range w.Entries {
		if e := &w.Entries[i]; e.Kind == kind && !w.isListedAsRefuted(*e) {
			list = append(list, e)
			urgency[e] = w.urgency(*e)
		}
	}
	slices.SortFunc(list, func(a, b *Entry) int {
		oldestFirst := cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
		bothCurrent := a.Status == ledger.Current && b.Status == ledger.Current
		switch {
		case kind == ledger.Check: // what remains to do comes first
			return cmp.Or(a.passes()-b.passes(), oldestFirst)
		case kind == ledger.Goal, kind == ledger.Constraint && bothCurrent: // all are shown, and later words win
			return oldestFirst
		}
		newestFirst := cmp.Or(cmp.Compare(b.Clock, a.Clock), cmp.Compare(a.ID, b.ID))
		return cmp.Or(urgency[b]-urgency[a], b.Weight()-a.Weight(), newestFirst)
	})
	items := make([]*page.Item, len(list))
	for i := range list {
		e := *list[i]
		sizes, worths := []int{shortEntry, 600, quote.All}, []page.Worth{page.Useful + 0.5, page.Whole, page.Lavish}
		switch {
		case neverCut(e):
			sizes, worths = []int{quote.All}, []page.Worth{page.Always}
		case kind == ledger.Check && e.passes() > 0:
			worths[0] = page.Whole
		}
		items[i] = page.LazyItem("", worths, func(n int) string { return w.entry(e, sizes[n-1]) })
		items[i].Kind = string(kind)
	}
	return items
}

// NeverCut reports whether a brief shows every current entry of a kind.
func NeverCut(kind ledger.Kind) bool {
	return kind == ledger.Goal || kind == ledger.Next || kind == ledger.Constraint
}

func neverCut(e Entry) bool {
	if e.Scope == ledger.Everywhere { // the command by which a brief points to the rest would not list it
		return true
	}
	return NeverCut(e.Kind) && (e.Kind != ledger.Constraint || e.Status == ledger.Current)
}

// urgency orders entries before their weight does. A dispute or a reversal
// counts as much as being of this task: it is what a successor gets wrong.
func (w writer) urgency(e Entry) int {
	u := e.Relevance
	if e.Weight() >= ledger.WeightReversal {
		u++
	}
	if e.Proof.Receipt.ID != "" {
		u++
	}
	if e.Entry.DueBy(w.Now) || e.Entry.Every != "" {
		u++
	}
	if w.isNew(e) {
		u++
	}
	if neverCut(e) {
		u += 100
	}
	return u
}

func (w writer) isNew(e Entry) bool { return !w.Since.IsZero() && e.Changed.After(w.Since) }

// entry words one entry, with each of its texts in about n bytes.
func (w writer) entry(e Entry, n int) string {
	var parts []string
	say := func(lead, s string) {
		if s != "" {
			parts = append(parts, lead+quote.Sentence(quote.Inline(text.Head(s, n))))
		}
	}
	if e.Kind != ledger.Goal && e.Kind != ledger.Next {
		parts = append(parts, "-")
	}
	if w.isNew(e) {
		parts = append(parts, "NEW")
	}
	if e.Entry.DueBy(w.Now) {
		parts = append(parts, "DUE")
	}
	c := e.Entry
	if e.Kind.IsClaim() && (e.Kind != ledger.DeadEnd || e.Proof.Standing != ledger.Unconfirmed) {
		standing := strings.ToUpper(string(e.Proof.Standing))
		if e.freshnessUnknown() {
			standing = "(freshness unknown)"
		}
		parts = append(parts, standing, string(e.Kind), quote.Text(text.Head(e.Text(), n)))
	} else {
		say("", e.Text())
	}
	say("Done when: ", c.DoneWhen)
	say("Reply to: ", c.ReplyTo)
	say("Waiting on: ", c.WaitingOn)
	say("Due: ", c.Due)
	say("Every: ", c.Every)
	if run := e.Proof.Receipt.Entry.Run; run != nil {
		parts = append(parts, e.evidence(*run, n))
	} else if c.Command != "" {
		parts = append(parts, "Command: "+quote.Code(c.Command, n)+".")
	}
	say("Pass: ", c.PassMeans)
	say("Fail: ", c.FailMeans)
	say("Seen: ", c.Observed)
	say("How: ", c.How)
	for _, old := range e.Replaces {
		parts = append(parts, "Replaces "+quote.Text(text.Head(old.Text(), n/2))+".")
	}
	say("Why: ", c.Why)
	if c.Quote != "" && c.Quote != c.Text {
		parts = append(parts, "Quote: "+quote.Text(text.Head(c.Quote, n)))
	}
	if len(c.On) > 0 && len(e.Proof.Changed) == 0 {
		parts = append(parts, "On: "+quote.Names(c.On, n/60)+".")
	}
	if e.Holds() {
		parts = append(parts, "Edits there are refused.")
	}
	return strings.Join(slices.Concat(parts, warnings(e), []string{w.attribution(e)}), " ")
}

func warnings(e Entry) []string {
	var parts []string
	if e.Repeats != nil {
		parts = append(parts, "Ask before you act on it. "+e.Repeats.words(shortEntry))
	}
	if len(e.Conflicts) > 0 {
		parts = append(parts, "CONFLICT with "+refs(e.Conflicts)+": ask the user which holds.")
	}
	if len(e.Rivals) > 0 {
		parts = append(parts, "CHALLENGED by "+refs(e.Rivals)+", pending review; this holds until then.")
	}
	for _, p := range e.Premises {
		state := string(p.Status)
		if p.Refuted {
			state = "refuted"
		} else if p.Status.Live() {
			state = "flagged too"
		}
		// A withdrawn entry's own words appear only beside what replaced it.
		parts = append(parts, fmt.Sprintf("FLAGGED: it rests on %s %s, which is %s.", p.Kind, p.Ref, state))
	}
	for _, ask := range e.Asks {
		challenged := "CHALLENGED, pending review: " + cmp.Or(ask.Who, "an agent") + " asks to " + ask.Action + " it"
		switch {
		case ask.Target != "":
			parts = append(parts, "If approved, it replaces "+ask.Target+".")
		case ask.Why != "":
			parts = append(parts, challenged+": "+quote.Text(text.Head(ask.Why, 160)))
		default:
			parts = append(parts, challenged+".")
		}
	}
	return parts
}

func refs(records []ledger.Record) string {
	var list []string
	for _, r := range records {
		list = append(list, r.Ref)
	}
	return quote.Names(list, 4)
}

// author says on whose authority an entry stands.
func author(e Entry) string {
	if e.Origin == nil || e.Authority != ledger.ByAgent {
		return string(e.Authority)
	}
	if e.Origin.Authority == ledger.ByUser || e.Origin.Authority == ledger.ByApproval {
		return "imported, as its sender's user's"
	}
	return e.Origin.Phrase()
}

// attribution returns the note in brackets that ends an entry: whose it is, how firm it is, and its id.
func (w writer) attribution(e Entry) string {
	parts := []string{author(e)}
	if e.Step != "" {
		parts = append(parts, "distilled from "+e.Step)
	} else if e.Distilled {
		parts = append(parts, "distilled")
	}
	if e.Status == ledger.Proposed {
		parts = append(parts, "proposed")
	}
	if e.Unconfirmed != "" {
		parts = append(parts, e.Unconfirmed)
	}
	if e.Kind == ledger.DeadEnd && e.Proof.Standing == ledger.Unconfirmed {
		parts = append(parts, "unconfirmed")
	}
	if e.Scope == ledger.Everywhere {
		parts = append(parts, "for all projects")
	} else if e.Private {
		parts = append(parts, "private")
	}
	n := len(w.Trail.Exchanges)
	if e.Kind == ledger.Next && n > 0 && w.Trail.Exchanges[n-1].Request.At.After(e.Changed) {
		parts = append(parts, "older than the last request")
	}
	return "(" + strings.Join(append(parts, e.Ref), ", ") + ")"
}

// endedSection lists what a resumed session knew that no longer holds.
func (w writer) endedSection() []*page.Item {
	var items []*page.Item
	for _, e := range w.Ended {
		items = append(items, page.NewItem("withdrawn entry", page.At(page.Essential, ended(e))))
	}
	return items
}

func ended(e Entry) string {
	line := fmt.Sprintf("- The %s %s was %s.", e.Kind, quote.Text(text.Head(e.Text(), 160)), e.Status)
	if e.Reason != "" {
		line += " Why: " + quote.Sentence(quote.Inline(text.Head(e.Reason, 160)))
	}
	return line + " (" + e.Ref + ")"
}

// goalSection gives the recorded goal, or says that there is none if no request can stand for one.
func (w writer) goalSection() []*page.Item {
	switch {
	case w.has(ledger.Goal) || w.Audience != Successor || len(w.Trail.Exchanges) > 0 || w.Trail.HasSummary():
		return w.entryItems(ledger.Goal)
	case w.Leg != nil:
		return []*page.Item{page.Fixed("That the checks pass.")}
	case w.onlyShared():
		return nil
	}
	return []*page.Item{page.Fixed("None is recorded. Ask the user.")}
}
