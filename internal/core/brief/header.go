package brief

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

const userLines = "Lines with > are the user's words; numbered requests are history, but rules in them still hold."

func heading(title, id string) string {
	return trail.Heading(strings.ReplaceAll(quote.Inline(title), "(baton:", "(baton "), id)
}

// header returns the lines above the first section.
func (w writer) header() string {
	lines := []string{heading(w.Title, w.ID)}
	switch {
	case w.Audience == Fresh:
		lines = []string{
			"# Project notes: " + quote.Name(w.Title),
			"No task was handed to this session. This is what is known here; the user will say what to do.",
		}
	case w.Audience == Resumed:
		lines = append(lines, "This is only what happened here since your last turn.")
	case w.Compacted:
		lines = append(lines, "Your context was compacted. This is the record of your own session, so go on from it.")
	case w.Source == nil && len(w.Shared) == 0:
		lines = append(lines, "No agent session was found, so this is from the ledger and the worktree alone.")
	}
	if w.Source != nil && !w.Compacted {
		lines = append(lines, w.source())
	}
	lines = append(lines, w.sharedIntros()...)
	if w.Partial {
		lines = append(lines,
			"The session is long, and only part of it was read in time; `baton brief` reads all.")
	}
	if w.Unsynced {
		lines = append(lines,
			"This project shares its ledger, and this clone has not fetched it: run `baton sync --pull`.")
	}
	if w.Unreadable {
		lines = append(lines, "The user's rules for all projects could not be read; `baton log --everywhere` says why.")
	}
	if w.Newer > 0 {
		events := text.Count(w.Newer, "event")
		lines = append(lines, "The ledger has "+events+" of a newer format, which this brief misses: upgrade baton.")
	}
	lines = append(lines, w.howToRead())
	return strings.Join(lines, "\n") + "\n" + w.relayedNote()
}

// howToRead tells the reader whose words are which, and what to do with them.
func (w writer) howToRead() string {
	switch {
	case w.Leg != nil:
		return w.Leg.orders() + "\n" + userLines
	case w.onlyShared():
		return "Before you build on a claim, " + w.howToCheck() + "."
	case w.terse():
		return "Lines with > are the user's; their rules still hold. Check claims."
	}
	return userLines + " The rest is a record of what the agent said and did, where later words win. " +
		"Before you build on a claim, " + w.howToCheck() + "."
}

// source says which session is handed over, and how it ended.
func (w writer) source() string {
	s := "From " + w.Source.Title
	if w.Source.Delegated {
		s += " (a session that another agent drove)"
	}
	if w.Source.Imported {
		s += " elsewhere (imported)"
	}
	s += ", " + text.Ago(w.Source.Last, w.Now)
	if w.Source.Earlier > 0 {
		s += ", after " + text.Count(w.Source.Earlier, "earlier session")
	}
	s = strings.TrimSpace(s + ". " + HowItEnded(w.Trail, w.Now))
	if w.Source.Elsewhere != "" {
		on := ""
		if !slices.Contains([]string{"", "HEAD", w.Title}, w.Source.Branch) {
			on = " on " + quote.Code(w.Source.Branch, 60)
		}
		if w.terse() {
			return s + " It ran in another worktree."
		}
		s += " It ran in " + quote.Code(w.Source.Elsewhere, 120) + on + ", not in this worktree."
	}
	return s
}

// resets finds when a usage limit ends: in words, with their preposition, or as a Unix time.
var resets = pattern.Lazy(`(?i)(?:resets?|try again) (at |in |on )?([\w ,:/()+-]{2,50})|\|(\d{10})\b`)

// HowItEnded says why a session's last turn ended early, or returns "" if it did not.
func HowItEnded(d infer.Digest, now time.Time) string {
	stop := d.Stop
	switch {
	case stop == nil && d.Unfinished:
		return "Its record ends in the middle of a turn."
	case stop == nil:
		return ""
	case stop.Outcome == trail.Interrupted:
		return "The user interrupted it."
	case stop.Outcome == trail.Errored:
		return "It stopped on an error: " + quote.Text(text.Head(stop.Text, 100))
	}
	m := resets().FindStringSubmatch(stop.Text)
	if m == nil || strings.HasPrefix(m[2], "later") {
		return "It stopped at a usage limit."
	}
	preposition := cmp.Or(strings.ToLower(m[1]), "at ")
	when := m[2]
	if unix, err := strconv.ParseInt(m[3], 10, 64); err == nil {
		when = time.Unix(unix, 0).In(now.Location()).Format("Jan 2 15:04")
	}
	return "It stopped at a usage limit that resets " + preposition + quote.Inline(when) + "."
}

// relayedNote says what a relayed turn is, if the brief may have one.
func (w writer) relayedNote() string {
	relayed := func(e *infer.Exchange) bool { return e.Request.Source == trail.Relayed }
	if !slices.ContainsFunc(w.Trail.Exchanges, relayed) {
		return ""
	}
	return "What is marked Relayed is not the user's words, but from " + trail.Relayed + ".\n"
}
