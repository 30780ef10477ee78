package workspace

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// This file decides what a heading says of the text under it: its kind, and whether it is history.

// headingKinds are the kinds that a heading can give, in the order of [kindHeading]'s groups.
var headingKinds = []ledger.Kind{
	ledger.Goal, ledger.Next, ledger.Todo, ledger.Constraint, ledger.Decision, ledger.DeadEnd,
}

var (
	// kindHeading matches the whole of a heading's words.
	kindHeading = pattern.Lazy(`^(?:(?:the|my|our|key|current|immediate|important|hard|open|safety|ground) )*(?:` +
		`(goals?|objectives?|focus|task)|` +
		`(next|next (?:steps?|actions?|up)|up next|whats next)|` +
		`(to ?dos?|tasks|action items|remaining(?: work| tasks)?|whats left|pending|follow ups)|` +
		`(constraints|rules|boundaries|red lines|guardrails|safety|non negotiables)|` +
		`(decisions(?: made)?|decided)|` +
		`(dead ends|ruled out|failed (?:approaches|attempts)|` +
		`what (?:didnt|did not) work|what failed|tried and failed))$`)
	parenthesis = pattern.Lazy(`\s*\((.*)\)`)
	recurs      = pattern.Lazy(`^(?:(?:on )?(?:every|each) .+|hourly|daily|nightly|weekly|monthly)`)
	checkbox    = pattern.Lazy(`^\[([ xX])\][ \t]+`)

	goalLabel    = pattern.Lazy(`(?i)^\*\*(?:goal|objective)(?::\*\*|\*\*:) +(\S.{0,600})$`)
	closingOffer = pattern.Lazy(`(?i)^(?:would you like|let me know|(?:do you )?want me to|shall i|good luck|` +
		`if you(?:['’]d)? (?:want|like), i)\b.{0,400}$`)

	// pastHeading matches a heading that marks its part as history, and not one that is about
	// archives. Its three forms are like "Plan (archived)", "Archive: plan" and "Earlier sessions".
	pastHeading = pattern.Lazy(`(?i)` +
		`(?:[(\[—–:]|\s-)\s*\**(?:archived|obsolete|outdated|superseded)\**\s*(?:$|[)\]—–:,;-]|on\b|by\b|\d)|` +
		`^[^\pL]*(?:archived?|obsolete|outdated|superseded)[^\pL]*(?:$|[:—–\]])|` +
		`\b(?:archived|previous|earlier|prior|older|old|past) (?:hand-?offs?|sessions?)\b`)
	pastStatus = pattern.Lazy(`(?im)^[-*> ]*status\W+(?:archived|obsolete|outdated|superseded)\b`)
	pastName   = pattern.Lazy(`(?i)(?:^|[-_. ])(?:archived?|archives|old)(?:$|[-_. ])`)
)

// kindOf returns the kind that a heading gives to its section in a file with a role.
func kindOf(r role, heading string) ledger.Kind {
	m := kindHeading().FindStringSubmatch(markdown.Words(parenthesis().ReplaceAllString(heading, "")))
	if m == nil {
		return ledger.Note
	}
	group := slices.IndexFunc(m[1:], func(s string) bool { return s != "" })
	if kind := headingKinds[group]; r.holds(kind) {
		return kind
	}
	return ledger.Note
}

// holds reports whether a file's headings can give its sections a kind.
func (r role) holds(kind ledger.Kind) bool {
	if r.isTasks() {
		return true
	}
	switch kind {
	case ledger.Constraint:
		return r == agents || r == memory || r.isProfile()
	case ledger.Decision, ledger.DeadEnd:
		return r == memory
	}
	return false
}

// isTasks reports whether a file is about the work in hand.
func (r role) isTasks() bool { return r == now || r == handoff }

func (r role) isProfile() bool { return r == soul || r == identity || r == user }

// isPast reports whether a whole file is marked as history: by its name, by its folder's or
// by a status at its top.
func isPast(f file, doc outline.Document) bool {
	top := doc.Front
	for _, s := range doc.Sections[:min(2, len(doc.Sections))] {
		top += outline.Join(s.Blocks) + "\n"
	}
	folder := markdown.Words(filepath.Base(filepath.Dir(f.Path)))
	inArchive := slices.Contains([]string{"archive", "archives", "archived"}, folder)
	return inArchive || pastName().MatchString(f.Name()) || pastStatus().MatchString(top)
}
