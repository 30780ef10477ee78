package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
		tokens += estimate("- " + text.Head(r.Text(), shortEntry) + " " + text.Head(r.Entry.Why, shortEntry) + " (user, " + r.Ref + ")")
	}
	return tokens > float64(budget)/3
}

// shortEntry is the length at which an entry's shortest form cuts each of its texts.
const shortEntry = 200

// entries returns the items for the entries of one kind, the most telling first.
func (w writer) entries(kind ledger.Kind) []*item {
	var list []*Entry
	urgency := map[*Entry]int{}
	for i := range w.Entries {
		if e := &w.Entries[i]; e.Kind == kind && !w.leads(*e) {
			list, urgency[e] = append(list, e), w.urgency(*e)
		}
	}
	slices.SortFunc(list, func(a, b *Entry) int {
		if kind == ledger.Check { // what remains to do comes first, in order
			return cmp.Or(cmp.Compare(a.passes(), b.passes()), cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
		}
		if kind == ledger.Goal || kind == ledger.Constraint && a.Status == ledger.Current && b.Status == ledger.Current {
			return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID)) // all are shown, and later words win
		}
		return cmp.Or(urgency[b]-urgency[a], b.Weight()-a.Weight(), cmp.Compare(b.Clock, a.Clock), cmp.Compare(a.ID, b.ID))
	})
	items := make([]*item, len(list))
	for i := range list {
		e := *list[i]
		sizes, worths := []int{shortEntry, 600, all}, []worth{useful + 0.5, whole, lavish}
		switch {
		case neverCut(e):
			sizes, worths = []int{all}, []worth{always}
		case kind == ledger.Check && e.passes() > 0:
			worths[0] = whole
		}
		items[i] = lazyItem("", worths, func(n int) string { return w.entry(e, sizes[n-1]) })
		items[i].kind = kind
	}
	return items
}

// NeverCut reports whether a brief shows every current entry of a kind.
func NeverCut(kind ledger.Kind) bool {
	return kind == ledger.Goal || kind == ledger.Next || kind == ledger.Constraint
}

func neverCut(e Entry) bool {
	return NeverCut(e.Kind) && (e.Kind != ledger.Constraint || e.Status == ledger.Current)
}

// urgency orders entries before their weight does. A dispute or a reversal
// counts as much as being of this task: it is what a successor gets wrong.
func (w writer) urgency(e Entry) int {
	u := e.Relevance
	for _, boost := range []bool{e.Weight() >= ledger.WeightReversal, e.Proof.Receipt.ID != "", e.Entry.DueBy(w.Now) || e.Entry.Every != "", w.isNew(e)} {
		if boost {
			u++
		}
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
			parts = append(parts, lead+sentence(inline(text.Head(s, n))))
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
		parts = append(parts, strings.ToUpper(string(e.Proof.Standing)), string(e.Kind), quoted(text.Head(e.Text(), n)))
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
		parts = append(parts, "Command: "+code(c.Command, n)+".")
	}
	say("Pass: ", c.PassMeans)
	say("Fail: ", c.FailMeans)
	say("Seen: ", c.Observed)
	say("How: ", c.How)
	for _, old := range e.Replaces {
		parts = append(parts, "Replaces "+quoted(text.Head(old.Text(), n/2))+".")
	}
	say("Why: ", c.Why)
	if c.Quote != "" && c.Quote != c.Text {
		parts = append(parts, "Quote: "+quoted(text.Head(c.Quote, n)))
	}
	if len(c.On) > 0 && len(e.Proof.Changed) == 0 {
		parts = append(parts, "On: "+names(c.On, n/60)+".")
	}
	return strings.Join(slices.Concat(parts, warnings(e), []string{w.attribution(e)}), " ")
}

func warnings(e Entry) []string {
	var parts []string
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
		switch {
		case ask.Target != "":
			parts = append(parts, "If approved, it replaces "+ask.Target+".")
		case ask.Why != "":
			parts = append(parts, "CHALLENGED, pending review: an agent asks to "+ask.Action+" it: "+quoted(text.Head(ask.Why, 160)))
		default:
			parts = append(parts, "CHALLENGED, pending review: an agent asks to "+ask.Action+" it.")
		}
	}
	return parts
}

func refs(records []ledger.Record) string {
	var list []string
	for _, r := range records {
		list = append(list, r.Ref)
	}
	return names(list, 4)
}

func (w writer) attribution(e Entry) string {
	parts := []string{string(e.Authority)}
	if e.Origin != nil && e.Authority == ledger.ByAgent {
		if parts[0] = e.Origin.Phrase(); e.Origin.Authority == ledger.ByUser || e.Origin.Authority == ledger.ByApproval {
			parts[0] = "imported, as its sender's user's"
		}
	}
	if e.Step != "" {
		parts = append(parts, "distilled from "+e.Step)
	} else if e.Distilled {
		parts = append(parts, "distilled")
	}
	if e.Status == ledger.Proposed {
		parts = append(parts, "proposed")
	}
	if e.Kind == ledger.DeadEnd && e.Proof.Standing == ledger.Unconfirmed {
		parts = append(parts, "unconfirmed")
	}
	if e.Private {
		parts = append(parts, "private")
	}
	if n := len(w.Trail.Exchanges); e.Kind == ledger.Next && n > 0 && w.Trail.Exchanges[n-1].Request.At.After(e.Changed) {
		parts = append(parts, "older than the last request")
	}
	return "(" + strings.Join(append(parts, e.Ref), ", ") + ")"
}

// names lists at most n names, and counts the rest.
func names(list []string, n int) string {
	var shown []string
	for _, s := range list[:min(len(list), n)] {
		shown = append(shown, name(s))
	}
	if len(list) > n {
		shown = append(shown, fmt.Sprintf("%d more", len(list)-n))
	}
	return strings.Join(shown, ", ")
}

func (w writer) ended() []*item {
	var items []*item
	for _, e := range w.Ended {
		items = append(items, newItem("withdrawn entry", form{essential, ended(e)}))
	}
	return items
}

func ended(e Entry) string {
	line := fmt.Sprintf("- The %s %s was %s.", e.Kind, quoted(text.Head(e.Text(), 160)), e.Status)
	if e.Reason != "" {
		line += " Why: " + sentence(inline(text.Head(e.Reason, 160)))
	}
	return line + " (" + e.Ref + ")"
}

func (w writer) tasks() []*item {
	var items []*item
	for _, t := range w.Tasks {
		line := "- " + name(t.Name)
		if t.Goal != "" {
			line += ": " + inline(text.Head(t.Goal, 100))
		} else if t.Request != "" {
			line += ", which began with " + quoted(text.Head(t.Request, 60))
		}
		items = append(items, newItem("unfinished task", form{useful, line}))
	}
	if w.MoreTasks > 0 {
		items = append(items, newItem("", form{essential, fmt.Sprintf("- %d more: `baton task`", w.MoreTasks)}))
	}
	return items
}

func (w writer) due() []*item {
	var items []*item
	for _, d := range w.Due {
		items = append(items, newItem("due todo", form{essential, w.entry(Entry{Record: d.Record}, 160) + " Task: " + name(d.Task) + "."}))
	}
	return items
}
