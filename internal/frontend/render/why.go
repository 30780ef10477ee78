package render

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/view"
)

// origins lists what explains some lines: a paragraph for each of their origins, and then the other entries.
func origins(entries []view.Entry) string {
	var parts []string
	for len(entries) > 0 && entries[0].Blame != nil {
		end := 1
		for end < len(entries) && entries[end].Explains == entries[0].ID {
			end++
		}
		parts = append(parts, origin(entries[0], entries[1:end]))
		entries = entries[end:]
	}
	if len(entries) > 0 {
		parts = append(parts, List(entries))
	}
	return strings.Join(parts, "\n")
}

// ties words each way in which lines are tied to an edit. Only the first names an author.
var ties = map[view.Known]struct{ verdict, evidence string }{
	view.ByText:   {"written by %s", "it added this very text"},
	view.ByWhole:  {"author unknown; %s wrote a whole file that had this", "the text may have been there before"},
	view.ByCommon: {"author unknown; %s added the same text", "there is too little of it to rule out chance"},
	view.ByPart:   {"author unknown; %s added a part of this", "it replaced some words within a line"},
	view.ByTime:   {"author unknown; %s changed the file", "only its time and its file fit; its text is not known"},
	view.ByAround: {"author unknown; %s wrote lines beside this", "this has no words, or was changed since"},
}

// origin words an entry of the kind "lines", and its steps, of which the first is the edit.
func origin(head view.Entry, steps []view.Entry) string {
	var b strings.Builder
	row := func(label, id, more string) { fmt.Fprintf(&b, "  %-8s %-9s %s\n", label, id, more) }
	tie := ties[head.Blame.Known]
	verdict := "not traced to any session"
	if len(steps) > 0 {
		who := steps[0].Actor.Client
		if head.Blame.Subagent {
			who = "a subagent of " + who
		}
		verdict = fmt.Sprintf(tie.verdict, who)
	}
	fmt.Fprintf(&b, "%s:%s  %s\n", text.Line(head.Blame.Path), spans(head.Blame.Lines), verdict)
	if head.Commit == "" {
		row("commit", "none", "it is not committed")
	} else {
		about := fmt.Sprintf("%s, %s: %s", head.Time.Local().Format(minute), head.Blame.Author, oneLine(head.Text, 200))
		if head.Blame.Was != "" {
			about += " (in " + text.Line(head.Blame.Was) + ")"
		}
		row("commit", head.Commit[:8], about)
	}
	if len(steps) == 0 {
		return b.String()
	}
	edit := steps[0]
	session, _, _ := strings.Cut(edit.Ref, ".")
	row("session", session, fmt.Sprintf("%s, %s, %s",
		edit.Time.Local().Format(minute), edit.Actor.Client, text.Line(edit.Session)))
	row(edit.Step, edit.Ref, tie.evidence)
	for _, s := range steps[1:] {
		row(speaker(s), s.Ref, quoted(s))
	}
	return b.String()
}

func speaker(s view.Entry) string {
	switch {
	case s.Actor.Person:
		return "user"
	case s.Step == "turn": // a script's, another agent's or the client's
		return "prompt"
	}
	return "agent"
}

func quoted(s view.Entry) string {
	if s.ReplyTo != "" {
		return fmt.Sprintf("“%s” (in reply to “%s”)", oneLine(s.Text, 400), oneLine(s.ReplyTo, 200))
	}
	if s.Step == "turn" {
		return "“" + oneLine(s.Text, 400) + "”"
	}
	return "“" + text.Line(s.Text) + "”"
}

func spans(list []view.Span) string {
	var parts []string
	for _, s := range list {
		part := fmt.Sprint(s.From)
		if s.To > s.From {
			part += fmt.Sprint("-", s.To)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}
