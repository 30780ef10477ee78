package brief

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

const reading = "Lines with > are the user's words; numbered requests are history, but rules in them still hold. " +
	"The rest is a record of what the agent said and did, where later words win. Before you build on a claim, %s."

func heading(title, id string) string {
	return trail.Heading(strings.ReplaceAll(text.Line(title), "(baton:", "(baton "), id)
}

func (w writer) header() string {
	lines := []string{heading(w.Title, w.ID)}
	switch {
	case w.Audience == Fresh:
		lines = []string{"# Project notes: " + name(w.Title), "No task was handed to this session. This is what is known here; the user will say what to do."}
	case w.Audience == Resumed:
		lines = append(lines, "This is only what happened here since your last turn.")
	case w.Compacted:
		lines = append(lines, "Your context was compacted. This is the record of your own session, so go on from it.")
	case w.Source == nil:
		lines = append(lines, "No agent session was found, so this is from the ledger and the worktree alone.")
	}
	if w.Source != nil && !w.Compacted {
		lines = append(lines, w.source())
	}
	if w.Partial {
		lines = append(lines, "The session is long, and only part of it was read in time; `baton brief` reads all.")
	}
	if w.Unsynced {
		lines = append(lines, "This project shares its ledger, and this clone has not fetched it: run `baton sync --pull`.")
	}
	if w.Newer > 0 {
		lines = append(lines, fmt.Sprintf("The ledger has %s of a newer format, which this brief misses: upgrade baton.", text.Count(w.Newer, "event")))
	}
	if w.Leg != nil {
		return strings.Join(append(lines, w.Leg.orders()), "\n") + "\n"
	}
	if w.terse() {
		return strings.Join(append(lines, "Lines with > are the user's; their rules still hold. Check claims."), "\n") + "\n"
	}
	return strings.Join(append(lines, fmt.Sprintf(reading, w.howToCheck())), "\n") + "\n"
}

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
	s = strings.TrimSpace(s + ". " + w.ending())
	if w.Source.Elsewhere != "" {
		on := ""
		if !slices.Contains([]string{"", "HEAD", w.Title}, w.Source.Branch) {
			on = " on " + code(w.Source.Branch, 60)
		}
		if w.terse() {
			return s + " It ran in another worktree."
		}
		s += " It ran in " + code(w.Source.Elsewhere, 120) + on + ", not in this worktree."
	}
	return s
}

var resets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:resets?|try again) (at |in |on )?([\w ,:/()+-]{2,50})|\|(\d{10})\b`)
})

func (w writer) ending() string {
	stop := w.Trail.Stop
	switch {
	case stop == nil && w.Trail.Unfinished:
		return "Its record ends in the middle of a turn."
	case stop == nil:
		return ""
	case stop.Outcome == trail.Interrupted:
		return "The user interrupted it."
	case stop.Outcome == trail.Errored:
		return "It stopped on an error: " + quoted(text.Head(stop.Text, 100))
	}
	m := resets().FindStringSubmatch(stop.Text)
	if m == nil || strings.HasPrefix(m[2], "later") {
		return "It stopped at a usage limit."
	}
	if unix, err := strconv.ParseInt(m[3], 10, 64); err == nil {
		m[2] = time.Unix(unix, 0).In(w.Now.Location()).Format("Jan 2 15:04")
	}
	return "It stopped at a usage limit that resets " + cmp.Or(strings.ToLower(m[1]), "at ") + inline(m[2]) + "."
}
