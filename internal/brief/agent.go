package brief

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// These sections are of what the last agent planned, said and delegated.

func (w writer) todos() []*item {
	var items []*item
	for _, t := range w.Trail.Todos {
		note := "the agent's list"
		switch {
		case t.Inherited:
			note = "an earlier agent's list; may be done since"
		case t.Status == "in_progress":
			note += "; in progress"
		}
		line := func(n int) string { return "- " + inline(text.Head(t.Text, n)) + " (" + note + ")" }
		items = append(items, newItem("listed step", form{essential, line(200)}, form{extra, line(all)}))
	}
	return items
}

func (w writer) lastWords() []*item {
	var items []*item
	replies := w.Trail.Replies[max(0, len(w.Trail.Replies)-2):]
	for i, s := range replies {
		lead, first := "- Its answer: ", essential
		switch {
		case w.Trail.Outdated:
			lead = "- Before the last request: "
		case s.Interim:
			lead = "- While it worked: "
		}
		if i < len(replies)-1 {
			lead, first = "- Earlier: ", useful
		} else if w.terse() && (w.Trail.Outdated || s.Interim) {
			first = useful
		}
		it := newItem("reply", form{first, lead + prose(s.Text, w.scaled(500))}, form{useful, lead + prose(s.Text, 500)}, form{whole, lead + prose(s.Text, 900)},
			form{extra, lead + prose(s.Text, 1800)}, form{lavish, lead + prose(s.Text, all)})
		it.rank = -i
		items = append(items, it)
	}
	if s := w.Trail.Summary; s != nil {
		pointer := "- Its client's summary, which may be out of date: "
		it := newItem("summary", form{useful, pointer + "`baton show " + s.Ref + "`"})
		if len(s.Text) <= 600 {
			it = newItem("summary", form{whole, pointer + quoted(s.Text)})
		}
		items = append(items, it)
	}
	return items
}

// helpers lists subagents and background commands, the unfinished ones first.
func (w writer) helpers() []*item {
	var items []*item
	for _, s := range slices.Backward(slices.Concat(w.Trail.Subagents, w.Trail.Background)) {
		what, noun := "Subagent "+quoted(text.Head(s.Text, 100)), "subagent"
		if s.Kind == trail.Command {
			what, noun = "Background "+code(s.Text, 120), "background command"
		}
		line := func(n int) string { return "- " + what + ". Result: " + result(s, n) }
		it := newItem(noun, form{extra, line(180)}, form{lavish, line(600)})
		if open := s.Outcome == "" || s.Outcome == trail.Running; open || len(items) < 2 {
			it.forms[0].tier = useful
			if open {
				it.rank = -1
			}
		}
		items = append(items, it)
	}
	return items
}

func result(s trail.Step, n int) string {
	switch {
	case s.Outcome == trail.Running && s.Kind == trail.Command:
		return "none; it may still be running."
	case s.Kind == trail.Command && s.Outcome == trail.Unknown:
		return "none."
	case s.Kind == trail.Command:
		return fmt.Sprintf("exit %d.", s.Exit)
	case s.Outcome == trail.Failed:
		return "none; it failed: " + quoted(text.Head(cmp.Or(s.Output, "no reason given"), 100))
	case s.Output == "":
		return "none."
	}
	return prose(s.Output, n)
}

func (w writer) hits() []*item {
	var items []*item
	for _, s := range w.Hits {
		line := func(n int) string { return fmt.Sprintf("- %s %s: %s", s.Ref, s.Kind, quoted(text.Head(s.Words(), n))) }
		items = append(items, newItem("search hit", form{essential, line(200)}, form{extra, line(500)}))
	}
	return items
}
