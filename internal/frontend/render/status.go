package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/upkeep"
)

// Status returns a field for each thing that is known.
func Status(s query.Status) string {
	var b strings.Builder
	if t := s.Task; t != nil {
		name := text.Line(t.Name)
		if t.Done {
			name += " (done)"
		}
		field(&b, "task", name+suffix(text.Head(cmp.Or(t.Goal, t.Title), 100)))
	} else {
		field(&b, "task", "none")
	}
	if session := s.Session; session != nil {
		name := text.Line(session.Agent + " " + session.ID)
		field(&b, "session", name+", "+text.Ago(session.Last, time.Now())+suffix(session.Stopped))
	}
	field(&b, "model", text.Line(s.Model))
	u := s.Usage
	switch {
	case u.Window > 0:
		field(&b, "context", fmt.Sprintf("%.0f%%: %d of %d tokens", u.Percent(), u.Tokens, u.Window))
	case u.Tokens > 0:
		field(&b, "context", fmt.Sprintf("%d tokens; its client does not report the window's size", u.Tokens))
	}
	if u.Plan > 0 {
		plan := fmt.Sprintf("%.0f%% used", u.Plan)
		if !u.Resets.IsZero() {
			plan += ", resets " + u.Resets.Local().Format(minute)
		}
		field(&b, "plan", plan)
	}
	if s.Checks > 0 {
		field(&b, "checks", fmt.Sprintf("%d of %d pass", s.Passing, s.Checks))
	}
	links(&b, "refuted", s.Refuted)
	links(&b, "stale", s.Stale[:min(len(s.Stale), 10)])
	if len(s.Stale) > 0 {
		field(&b, "", text.Count(len(s.Stale), "stale claim")+" in all: baton verify --all")
	}
	if s.InDoubt > 0 {
		field(&b, "in doubt", text.Count(s.InDoubt, "effect")+": baton effect list")
	}
	if s.Pending > 0 {
		field(&b, "pending", text.Count(s.Pending, "entry")+": baton review")
	}
	return b.String()
}

// StatusLine is [Status] for a status bar.
func StatusLine(s query.Status) string {
	parts := []string{"no task"}
	if s.Task != nil {
		parts[0] = oneLine(s.Task.Label(), 40)
	}
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	u := s.Usage
	add(s.Model != "", "%s", oneLine(s.Model, 40))
	add(u.Window > 0, "context %.0f%%", u.Percent())
	add(u.Window == 0 && u.Tokens > 0, "context %dk", (u.Tokens+500)/1000)
	add(u.Plan > 0, "plan %.0f%%", u.Plan)
	add(s.Checks > 0, "checks %d/%d", s.Passing, s.Checks)
	add(len(s.Refuted) > 0, "%d refuted", len(s.Refuted))
	add(len(s.Stale) > 0, "%d stale", len(s.Stale))
	add(s.InDoubt > 0, "%d in doubt", s.InDoubt)
	add(s.Pending > 0, "%d to review", s.Pending)
	return strings.Join(parts, " · ")
}

// Curation returns each suggestion with its commands.
func Curation(c upkeep.Curation) string {
	var b strings.Builder
	for _, s := range c.Suggestions {
		fmt.Fprintf(&b, "%s: %s %s %s\n", s.Reason, s.Entry.Kind, s.Entry.Ref, oneLine(s.Entry.Text, 100))
		field(&b, "because", text.Line(s.Detail))
		label := "run"
		for _, command := range s.Commands {
			field(&b, label, Visible(command))
			label = "or"
		}
	}
	old := text.Count(c.Steps, "step") + " of " + text.Count(c.Sessions, "old session")
	switch {
	case c.Pruned:
		b.WriteString("pruned " + old + "\n")
	case c.Steps > 0:
		b.WriteString("the trail holds " + old + "; baton curate --prune drops them\n")
	case len(c.Suggestions) == 0:
		b.WriteString("there is nothing to tidy\n")
	}
	return b.String()
}
