package workspace

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// This file is what headings say of the text under them.

var (
	aside = markdown.Pattern(`\s*\((.*)\)`)
	// kinds matches the whole of a heading's words. Its groups are in the order of [kindOf]'s list.
	kinds = markdown.Pattern(`^(?:(?:the|my|our|key|current|immediate|important|hard|open|safety|ground) )*(?:` +
		`(goals?|objectives?|focus|task)|` +
		`(next|next (?:steps?|actions?|up)|up next|whats next)|` +
		`(to ?dos?|tasks|action items|remaining(?: work| tasks)?|whats left|pending|follow ups)|` +
		`(constraints|rules|boundaries|red lines|guardrails|safety|non negotiables)|` +
		`(decisions(?: made)?|decided)|` +
		`(dead ends|ruled out|failed (?:approaches|attempts)|what (?:didnt|did not) work|what failed|tried and failed))$`)
	recurs   = markdown.Pattern(`^(?:(?:on )?(?:every|each) .+|hourly|daily|nightly|weekly|monthly)`)
	checkbox = markdown.Pattern(`^\[([ xX])\][ \t]+`)
	// past matches a heading that marks its part as history, and not one that is about archives.
	past = markdown.Pattern(`(?i)(?:[(\[—–:]|\s-)\s*\**(?:archived|obsolete|outdated|superseded)\**\s*(?:$|[)\]—–:,;-]|on\b|by\b|\d)|` +
		`^[^\pL]*(?:archived?|obsolete|outdated|superseded)[^\pL]*(?:$|[:—–\]])|` +
		`\b(?:archived|previous|earlier|prior|older|old|past) (?:hand-?offs?|sessions?)\b`)
	pastStatus = markdown.Pattern(`(?im)^[-*> ]*status\W+(?:archived|obsolete|outdated|superseded)\b`)
	pastName   = markdown.Pattern(`(?i)(?:^|[-_. ])(?:archived?|archives|old)(?:$|[-_. ])`)
)

// kindOf returns the kind that a heading gives to its section in a file with a role.
func kindOf(r role, heading string) ledger.Kind {
	m := kinds().FindStringSubmatch(markdown.Words(aside().ReplaceAllString(heading, "")))
	if m == nil {
		return ledger.Note
	}
	kind := []ledger.Kind{ledger.Goal, ledger.Next, ledger.Todo, ledger.Constraint, ledger.Decision, ledger.DeadEnd}[slices.IndexFunc(m[1:], func(s string) bool { return s != "" })]
	switch {
	case r.isTasks(),
		kind == ledger.Constraint && (r == agents || r == memory || r.isProfile()),
		(kind == ledger.Decision || kind == ledger.DeadEnd) && r == memory:
		return kind
	}
	return ledger.Note
}

// isTasks reports whether a file is about the work in hand.
func (r role) isTasks() bool { return r == now || r == handoff }

func (r role) isProfile() bool { return r == soul || r == identity || r == user }

// isPast reports whether a whole file is marked as history: by its name, by its folder's or
// by a status at its top.
func isPast(f file, doc markdown.Document) bool {
	top := doc.Front
	for _, s := range doc.Sections[:min(2, len(doc.Sections))] {
		top += markdown.Join(s.Blocks) + "\n"
	}
	folder := markdown.Words(filepath.Base(filepath.Dir(f.Path)))
	return pastStatus().MatchString(top) || pastName().MatchString(f.Name()) || slices.Contains([]string{"archive", "archives", "archived"}, folder)
}
