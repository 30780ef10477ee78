package adr

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/core/decisions"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

func write(v bridge.View) (bridge.Output, error) {
	out := bridge.Output{Files: map[string][]byte{}}
	all := map[ledger.Hash]bridge.Known{}
	for _, k := range v.Entries {
		if k.Kind == ledger.Decision {
			all[k.ID] = k
		} else {
			out.Omit(1, "entries that are not decisions")
		}
	}
	for _, k := range all {
		out.Files[fileName(k)] = page(k, all, &out.Omitted)
		markdown.LeaveDetails(k, &out.Omitted)
		out.Omit(len(k.Because), "links to premises")
	}
	out.Entries = len(all)
	return out, nil
}

// fileName numbers a record by its day and its id. A count from 1 would change whenever an
// older decision arrived from a teammate, or one was redacted or private.
func fileName(k bridge.Known) string {
	words := strings.FieldsFunc(strings.ToLower(title(k)), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	slug := strings.Join(words[:min(len(words), 8)], "-")
	slug = strings.TrimRight(slug[:min(len(slug), 60)], "-")
	day := k.When().UTC().Format("20060102")
	return fmt.Sprintf("%s-%s-%s.md", day, markdown.Key(k.ID)[:8], cmp.Or(slug, "decision"))
}

func title(k bridge.Known) string {
	first, _, _ := strings.Cut(k.Entry.Text, "\n")
	return text.Head(first, 100)
}

// statusWords are adr-tools' words for the ledger's statuses.
var statusWords = map[ledger.Status]string{
	ledger.Current:    "Accepted",
	ledger.Proposed:   "Proposed",
	ledger.Rejected:   "Rejected",
	ledger.Closed:     "Deprecated",
	ledger.Superseded: "Superseded",
}

// page returns a decision as a record, with the sections of adr-tools.
func page(k bridge.Known, all map[ledger.Hash]bridge.Known, left *bridge.Omitted) []byte {
	var paragraphs []string
	add := func(format string, args ...any) { paragraphs = append(paragraphs, fmt.Sprintf(format, args...)) }
	link := func(lead string, id ledger.Hash) {
		if other, ok := all[id]; ok {
			add("%s [%s](%s)", lead, markdown.Key(id)[:8], fileName(other))
		} else {
			left.Omit(1, "links to entries that are not in it")
		}
	}
	add("# %s", decisions.Line(title(k)))
	add("Date: %s", k.When().UTC().Format(time.DateOnly))
	add("Recorded: %s", markdown.Tags(k))
	for _, path := range k.Entry.On {
		add("File: %s", markdown.Quote(text.Line(path), ""))
	}
	add("## Status")
	before := len(paragraphs)
	if k.Status == ledger.Superseded {
		for _, by := range k.ReplacedBy {
			link("Superseded by", by.Entry)
		}
	}
	if len(paragraphs) == before {
		add("%s", statusWords[k.Status])
	}
	if k.Reason != "" && (k.Status == ledger.Closed || k.Status == ledger.Rejected) {
		add("Reason: %s", markdown.Quote(text.Line(k.Reason), ""))
	}
	for _, id := range markdown.Replaced(k) {
		link("Supersedes", id)
	}
	if k.Entry.Why != "" {
		add("## Context\n\n%s", strings.TrimPrefix(markdown.Quote(k.Entry.Why, ""), "\n"))
	}
	add("## Decision\n\n%s\n", strings.TrimPrefix(markdown.Quote(k.Entry.Text, ""), "\n"))
	return []byte(strings.Join(paragraphs, "\n\n"))
}
