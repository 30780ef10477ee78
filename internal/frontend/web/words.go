package web

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/overview"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/reading"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/view"
)

// functions are those of the templates. Stored text goes through plain or short, which drop
// what could hide or reorder it. None returns markup, so the templates escape all of it.
func functions() template.FuncMap {
	return template.FuncMap{
		"plain": text.Plain,
		"short": func(n int, s string) string { return text.Head(text.Line(s), n) },
		"head":  func(n int, s string) string { return text.Head(text.Plain(s), n) },
		"count": func(n int, noun string) string {
			return number(n) + strings.TrimLeft(text.Count(n, noun), "0123456789")
		},
		"ago":     func(t time.Time) string { return text.Ago(t, time.Now()) },
		"stamp":   func(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) },
		"list":    func(items ...any) []any { return items },
		"lines":   func(s string) []string { return slices.Collect(strings.Lines(s)) },
		"heading": func(line string) bool { return strings.HasPrefix(line, "#") },
		"plus":    func(a, b int) int { return a + b },
		"minus":   func(a, b int) int { return a - b },

		"address":   addressOf,
		"blocks":    blocks,
		"pieces":    pieces,
		"matches":   matches,
		"client":    source.AgentTitle,
		"state":     render.SessionState,
		"stretches": reading.Stretches,
		"hasStep":   reading.HasStep,
		"workDone":  reading.WorkDone,
		"lastSaid":  overview.LastSaid,

		"number":         number,
		"who":            who,
		"tags":           tags,
		"fields":         fields,
		"shares":         shares,
		"took":           render.Took,
		"lasted":         lasted,
		"happened":       happened,
		"turning":        turning,
		"recorded":       recorded,
		"replaced":       replaced,
		"erases":         erases,
		"waits":          waits,
		"otherConflicts": otherConflicts,
		"competitors":    competitors,
		"conflictID":     conflictID,
		"asker":          asker,
		"eventWords":     eventWords,
	}
}

// number formats n with commas between the thousands.
func number(n int) string {
	if n >= 1000 {
		return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
	}
	return strconv.Itoa(n)
}

func lasted(from, to time.Time) string {
	switch d := to.Sub(from); {
	case d < time.Minute:
		return "under a minute"
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", int(d.Hours()))
	default:
		return fmt.Sprintf("%d days", int(d.Hours()/24))
	}
}

// who names an actor. A server knows the account or the token, also of what came from a clone.
func who(a view.Actor) string {
	reviewer, _, isServers := strings.Cut(a.Session, "/")
	if reviewer == "oidc" {
		reviewer = a.Session
	}
	name := a.Caller
	if a.Person && isServers { // a clone has only what the event says
		name = cmp.Or(name, reviewer)
	}
	switch {
	case name != "" && a.Sender != "":
		return text.Line(name + ", sent by " + a.Sender)
	case name != "":
		return text.Line(name)
	case a.Person && a.Client != "":
		return text.Line(cmp.Or(a.Sender, "a person") + ", in " + a.Client)
	case a.Person:
		return text.Line(cmp.Or(a.Sender, "a person"))
	}
	name = cmp.Or(a.Client, "a program")
	if a.Sender != "" {
		name = a.Sender + "’s " + cmp.Or(a.Client, "program")
	}
	if a.Model != "" {
		name += " (" + a.Model + ")"
	}
	return text.Line(name)
}

// asker names who made a challenge, at the start of a sentence.
func asker(c view.Challenge) string {
	switch {
	case c.By == view.Actor{} && c.ByPerson:
		return "A person who is no reviewer"
	case c.By == view.Actor{}:
		return "An agent"
	case c.ByPerson:
		return who(c.By) + ", who is no reviewer,"
	}
	return who(c.By)
}

// A tag is a word on an entry. Its class gives it a colour.
type tag struct{ Text, Class string }

func tags(e view.Entry) (list []tag) {
	add := func(when bool, text, class string) {
		if when {
			list = append(list, tag{text, class})
		}
	}
	add(e.Status != "current", e.Status, e.Status)
	add(e.Standing != "" && e.Step == "", e.Standing, e.Standing)
	if e.Effect != nil {
		add(true, strings.ReplaceAll(e.Effect.State, "-", " "), e.Effect.State)
	}
	add(e.Authority == "approved", "approved", "approved")
	add(e.Authority == "user" && slices.Contains(view.Kinds(), e.Kind), "user", "user")
	add(e.Authority == "agent" && e.Status == "current" && slices.Contains(view.Kinds(), e.Kind), "agent", "")
	add(e.Unconfirmed != nil, "no reviewer confirmed", "proposed")
	add(e.RejectedBefore != nil, "rejected before", "refuted")
	add(len(e.Conflicts) > 0, "conflict", "refuted")
	add(len(e.Flagged) > 0, "shaky premise", "stale")
	add(len(e.Rivals) > 0 || len(e.Challenges) > 0 && e.Status != "proposed", "challenged", "proposed")
	add(e.Origin != nil, "imported", "")
	add(e.Hold, render.HoldTag(e), "")
	add(e.Private && e.Step == "", "private", "")
	return list
}

// A field is one of an entry's texts.
type field struct{ Name, Value string }

// fields returns those that c has, besides its main text.
func fields(c view.Content) (list []field) {
	for _, f := range render.Fields(&c)[1:] {
		if *f.Value != "" {
			list = append(list, field{f.Name, text.Plain(*f.Value)})
		}
	}
	return list
}

// waits reports whether an entry waits for a verdict.
func waits(e view.Entry) bool { return e.Status == "proposed" || len(e.Challenges) > 0 }

// erases reports whether approving an entry would redact it, which cannot be undone.
func erases(e view.Entry) bool {
	asked := slices.ContainsFunc(e.Challenges, func(c view.Challenge) bool { return c.Action == "redact" })
	return asked && e.Status != "proposed"
}

// replaced returns what an entry that waits would replace, or as a proposal already has.
func replaced(e view.Entry) (list []view.Link) {
	for _, c := range e.Challenges {
		if c.Target != nil {
			list = append(list, *c.Target)
		}
	}
	if e.Status == "proposed" {
		list = append(list, e.Supersedes...)
	}
	return list
}

// competitors returns the live entries that e conflicts with, or would if it were approved.
func competitors(e view.Entry) []view.Link {
	list := slices.Clone(e.Conflicts)
	for _, c := range e.Challenges {
		for _, l := range c.Successors {
			if !slices.Contains(list, l) {
				list = append(list, l)
			}
		}
	}
	return list
}

// conflictID returns what a link to a conflict on the review page names. Its last side is in no other's list.
func conflictID(sides []view.Entry) string { return "sides-" + sides[len(sides)-1].ID }

// otherConflicts returns the entries that e conflicts with, apart from the sides of this conflict.
func otherConflicts(sides []view.Entry, e view.Entry) []view.Link {
	return slices.DeleteFunc(slices.Clone(e.Conflicts), func(l view.Link) bool {
		return slices.ContainsFunc(sides, func(side view.Entry) bool { return side.ID == l.ID })
	})
}

// A share is the claims of one standing, and their part of a bar.
type share struct {
	view.Selection
	Standing, Meaning string
	X, Width          percent
}

// shares returns those that have claims, the most urgent first.
func shares(claims map[string]view.Selection) (list []share) {
	total := 0
	for _, s := range claims {
		total += s.Total
	}
	var x percent
	for _, s := range []share{
		{Standing: "refuted", Meaning: "the latest run did not end as expected"},
		{Standing: "stale", Meaning: "since it was verified, files have changed or its command has failed"},
		{Standing: "verified", Meaning: "baton ran it, and the files are the same"},
		{Standing: "observed", Meaning: "seen elsewhere, not run here"},
		{Standing: "unconfirmed", Meaning: "somebody said so"},
	} {
		s.Selection = claims[s.Standing]
		if s.Total == 0 {
			continue
		}
		s.X = x
		s.Width = percent(100 * float64(s.Total) / float64(total))
		list = append(list, s)
		x += s.Width
	}
	return list
}

var actionWords = map[string]string{
	"add":         "recorded",
	"approve":     "approved",
	"reject":      "rejected",
	"close":       "closed",
	"reopen":      "reopened",
	"redact":      "redacted",
	"supersedes":  "set to replace",
	"because":     "set to rest on",
	"evidence":    "given evidence",
	"done":        "settled as done",
	"failed":      "settled as failed",
	"not-done":    "settled as not done",
	"handoff":     "handed over",
	"replaced":    "replaced by",
	"outlasted":   "conflict with",
	"yielded":     "conflict with",
	"taken":       "took over",
	"compaction":  "compacted",
	"limit":       "hit a usage limit",
	"error":       "stopped at an error",
	"interrupted": "interrupted",
	"crash":       "crashed, or silent in mid-turn",
}

// happened describes a mark of the timeline, or an event of an entry's history.
func happened(what string) string { return cmp.Or(actionWords[what], what) }

// eventWords describes an event of an entry's history.
func eventWords(h query.Happening) string {
	request := func(action string) string { return strings.Replace(action, "supersedes", "replace", 1) }
	switch {
	case h.IsRequest:
		return "asked to " + request(h.Action)
	case len(h.Answers) == 0, isApproval(h):
		return happened(h.Action)
	}
	asked := request(strings.Join(slices.Compact(slices.Clone(h.Answers)), " and "))
	if h.Action == "approve" {
		return "allowed the request to " + asked
	}
	return "turned down the request to " + asked
}

// isTurningPoint reports whether a mark is about the session itself, such as a compaction or a handoff.
func isTurningPoint(m query.Mark) bool { return m.Entry == nil || m.What == "handoff" }

// A tally is how often one sort of thing happened.
type tally struct {
	What  string
	Times int
}

// turning counts the marks that are about the session itself.
func turning(marks []query.Mark) (list []tally) {
	for _, m := range marks {
		if i := slices.IndexFunc(list, func(t tally) bool { return t.What == m.What }); i >= 0 {
			list[i].Times++
		} else if isTurningPoint(m) {
			list = append(list, tally{m.What, 1})
		}
	}
	return list
}

// recorded returns the marks that are about entries.
func recorded(marks []query.Mark) []query.Mark {
	return slices.DeleteFunc(slices.Clone(marks), func(m query.Mark) bool { return m.Entry == nil })
}
