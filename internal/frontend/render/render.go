// Package render formats the results of operations as plain text, the same for
// the command line and for MCP. Stored text comes out free of terminal escapes,
// and never at the start of a line.
package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// List returns a line for each entry, and another for the request that a step answers.
func List(entries []view.Entry) string {
	if len(entries) > 0 && entries[0].Blame != nil {
		return origins(entries)
	}
	var b strings.Builder
	for _, e := range entries {
		kind := cmp.Or(e.Step, e.Kind)
		fmt.Fprintf(&b, "%-8s  %-10s  %s %s\n", e.Ref, kind, summary(e), remarks(e))
		if e.Request != "" {
			fmt.Fprintf(&b, "%20s  asked: %s\n", "", oneLine(e.Request, 160))
		}
	}
	return b.String()
}

// ListOn is [List] for a screen. On a terminal, each entry's text wraps beside its id.
func ListOn(s screen.Screen, entries []view.Entry) string {
	const narrowest, mostLines = 24, 20
	refs, kinds := 0, 0 // their widths
	for _, e := range entries {
		refs, kinds = max(refs, screen.Width(e.Ref)), max(kinds, len(cmp.Or(e.Step, e.Kind)))
	}
	room := s.Columns - refs - kinds - 4
	if room < narrowest || len(entries) == 0 || entries[0].Blame != nil {
		return List(entries)
	}
	var rows [][]screen.Cell
	add := func(style screen.Style, said string) {
		for _, line := range screen.Wrap(s.Line(said), room, mostLines) {
			rows = append(rows, []screen.Cell{{}, {}, {Text: line, Style: style}})
		}
	}
	for _, e := range entries {
		first := len(rows)
		add(screen.Plain, summary(e))
		rows[first][0] = screen.Cell{Text: e.Ref, Style: screen.Name}
		rows[first][1] = screen.Cell{Text: cmp.Or(e.Step, e.Kind), Style: screen.Strong}
		add(screen.Faint, remarks(e))
		if e.Request != "" {
			add(screen.Faint, "asked: "+oneLine(e.Request, 160))
		}
	}
	return s.Table(rows)
}

// remarks says how an entry is known and where it stands.
func remarks(e view.Entry) string {
	said := "(" + strings.Join(tags(e), ", ") + ")"
	if e.Status == "rejected" && e.Reason != "" {
		said += ": " + oneLine(e.Reason, 200)
	}
	return said
}

func summary(e view.Entry) string {
	if e.Passage != "" {
		return oneLine(e.Passage, 400)
	}
	parts := []string{oneLine(e.Text, 200)}
	for _, more := range []string{e.Observed, e.Why, text.Head(e.Value, 1000)} {
		if more != "" {
			parts = append(parts, oneLine(more, 120))
		}
	}
	if e.Quote != "" && e.Quote != e.Text {
		parts = append(parts, fmt.Sprintf("quote: %q", oneLine(e.Quote, 120)))
	}
	return strings.Join(parts, " · ")
}

// tags returns what is shown in brackets after an entry: where it came from, and where it stands.
func tags(e view.Entry) []string {
	var list []string
	tag := func(when bool, s string) {
		if when {
			list = append(list, s)
		}
	}
	if e.Step != "" {
		tag(e.Actor.Person, "user")
		list = append(list, "trail of "+e.Actor.Client)
		tag(!e.Time.IsZero(), e.Time.Local().Format(time.DateOnly))
		return list
	}
	tag(authority(e) != "", authority(e))
	tag(e.Source != "", "distilled from "+e.Source)
	tag(e.Source == "" && e.Quote != "", "distilled")
	tag(e.Status != "current" && e.Status != "superseded", e.Status)
	tag(e.Unconfirmed != nil, e.Unconfirmed.Phrase())
	if e.RejectedBefore != nil {
		list = append(list, "LIKE THE REJECTED "+e.RejectedBefore.Entry.Ref)
	}
	for _, by := range e.SupersededBy {
		list = append(list, "superseded by "+by.Ref)
	}
	tag(e.Standing != "", standingOf(e))
	if e.Effect != nil {
		list = append(list, e.Effect.State)
	} else if e.Kind == "receipt" && e.Receipt != nil {
		list = append(list, oneLine(e.Receipt.Seen, 100))
	}
	tag(e.Hold, HoldTag(e))
	tag(e.Deleted, "deleted")
	tag(e.Everywhere, "for all projects")
	tag(e.Private && !e.Everywhere, "private")
	tag(e.Task != "", "task "+text.Line(e.Task))
	for _, other := range e.Conflicts {
		list = append(list, "CONFLICT with "+other.Ref)
	}
	refuted := slices.ContainsFunc(e.Flagged, func(l view.Link) bool { return l.Refuted })
	withdrawn := slices.ContainsFunc(e.Flagged, func(l view.Link) bool {
		return l.Status != "current" && l.Status != "proposed"
	})
	tag(refuted, "FLAGGED: a premise is refuted")
	tag(withdrawn, "FLAGGED: a premise is withdrawn")
	tag(len(e.Flagged) > 0 && !refuted && !withdrawn, "FLAGGED: a premise is flagged")
	tag(len(e.Rivals) > 0 || len(e.Challenges) > 0 && e.Status != "proposed", "challenged")
	return list
}

// HoldTag says how the hold of an entry that has one stands.
func HoldTag(e view.Entry) string {
	switch {
	case e.Holding:
		return "refuses edits"
	case e.Status == "current" || e.Status == "proposed":
		return "refuses edits once approved"
	}
	return "hold"
}

// authority says who stands behind an entry.
func authority(e view.Entry) string {
	from := e.Origin
	switch {
	case from == nil || e.Authority != "agent":
		return e.Authority
	case from.Authority == "user" || from.Authority == "approved":
		return "imported from the sender's user"
	}
	if format := oneLine(from.Format, 16); format != "" {
		return "imported from " + format
	}
	return "imported"
}

// A Field is one of an entry's texts.
type Field struct {
	Name  string
	Value *string
}

// Fields returns the texts of c, empty ones too, in the order in which they are shown.
func Fields(c *view.Content) []Field {
	return []Field{
		{"text", &c.Text},
		{"done when", &c.DoneWhen},
		{"reply to", &c.ReplyTo},
		{"waiting on", &c.WaitingOn},
		{"due", &c.Due},
		{"every", &c.Every},
		{"command", &c.Command},
		{"pass means", &c.PassMeans},
		{"fail means", &c.FailMeans},
		{"observed", &c.Observed},
		{"how", &c.How},
		{"why", &c.Why},
	}
}

// allFields returns the fields of [Fields], and an entry's other texts.
func allFields(e view.Entry) []Field {
	paths := strings.Join(e.On, "\n")
	return append(Fields(&e.Content),
		Field{"value", &e.Value}, Field{"quote", &e.Quote}, Field{"on", &paths}, Field{e.Status, &e.Reason})
}

// Entry returns an entry with all its fields and links.
func Entry(e view.Entry) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s (%s)\n", cmp.Or(e.Step, e.Kind), e.Ref, strings.Join(tags(e), ", "))
	for _, f := range allFields(e) {
		field(&b, f.Name, *f.Value)
	}
	writeEvidence(&b, e)
	links(&b, "supersedes", e.Supersedes)
	links(&b, "replaced by", e.SupersededBy)
	links(&b, "because", e.Because)
	// Each run adds a receipt, and the history lists them all.
	evidence := slices.DeleteFunc(slices.Clone(e.Evidence), func(l view.Link) bool {
		return l.Kind == "receipt" && e.Receipt != nil
	})
	links(&b, "evidence", evidence)
	links(&b, "conflicts", e.Conflicts)
	links(&b, "flagged by", e.Flagged)
	links(&b, "rival", e.Rivals)
	if e.RejectedBefore != nil {
		field(&b, "turned down", rejection(*e.RejectedBefore))
	}
	for _, c := range e.Challenges {
		ask := c.Asker() + " asks to " + c.Action + " it"
		if c.Target != nil {
			ask = "would supersede " + link(*c.Target)
		}
		field(&b, "pending", ask+suffix(c.Why))
		links(&b, "competes with", c.Successors)
	}
	return b.String()
}

// rejection returns the words of a rejected entry, with the person's reason.
func rejection(r view.Rejection) string {
	return fmt.Sprintf("%s %q%s", r.Entry.Ref, oneLine(r.Entry.Text, 200), suffix(text.Head(r.Reason, 400)))
}

func writeEvidence(b *strings.Builder, e view.Entry) {
	r := e.Receipt
	if e.Effect != nil {
		field(b, "key", e.Effect.Key)
		field(b, "target", e.Effect.Target)
		r = e.Effect.Receipt
	}
	if r != nil {
		platform := text.Line(r.OS + "/" + r.Arch)
		field(b, "receipt", fmt.Sprintf("%s, %s, on %s", r.Ref, r.Time.Local().Format(minute), platform))
		receipt(b, *r)
		covers := strings.Join(r.Covers, "\n")
		if covers == "" && r.FilesDigest != "" {
			covers = "the whole worktree"
		}
		field(b, "covers", covers)
		field(b, "changed", strings.Join(e.Changed[:min(len(e.Changed), 200)], "\n"))
		field(b, "output", r.Output)
	}
	if from := e.Origin; from != nil && from.Format != "" {
		field(b, "source", text.Line(from.Source))
	} else if from != nil {
		field(b, "imported", "from a file that "+cmp.Or(from.Signer, "nobody")+" signed")
	}
}

// Detail returns an entry with its history.
func Detail(d query.Detail) string {
	if d.Exchanges != nil {
		return Session(d, 0)
	}
	if d.Brief != "" {
		d.Why = "" // that of a shared state, which the brief gives with whose words are which
	}
	var b strings.Builder
	b.WriteString(Entry(d.Entry))
	links(&b, "premise of", d.Dependents)
	if d.ID != d.Ref {
		field(&b, "id", d.ID)
	}
	var history []string
	for _, e := range d.History {
		action := e.Action
		if e.Target != nil {
			action += " " + e.Target.Ref
		}
		by := who(e.Actor)
		if e.Unconfirmed {
			by = "a person, unconfirmed by a reviewer"
		}
		when := e.Time.Local().Format(minute)
		history = append(history, fmt.Sprintf("%s  %s, by %s%s", when, action, by, suffix(e.Why)))
	}
	field(&b, "history", strings.Join(history, "\n"))
	if d.Brief != "" {
		b.WriteString("\n" + d.Brief)
	}
	return b.String()
}

// Closed says what became of a request to close an entry.
func Closed(e view.Entry) string {
	if e.Status == "closed" {
		return "closed " + e.Kind + " " + e.Ref
	}
	return e.Kind + " " + e.Ref +
		" still holds: only a person can close it, and the request waits for review (baton review)"
}
