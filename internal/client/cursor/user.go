package cursor

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// user reads a message in the user's role. The client puts its own text around the query.
func user(rec *trail.Recorder, message []block) {
	var texts, things []string
	for _, b := range message {
		switch summary, isSummary := strings.CutPrefix(b.Text, "[Previous conversation summary]:"); {
		case isSummary:
			rec.Compacted(summary)
		case b.Type == "image":
			things = append(things, trail.Picture(""))
		case b.Type == "text":
			texts = append(texts, b.Text)
		}
	}
	around, query := cutQuery(texts)
	rec.Mark(around)
	turn := trail.Step{Kind: trail.Turn, Text: strings.TrimSpace(query)}
	told(rec, turn, attachments(around, things, turn.Text == ""))
}

func approvesPlan(query string) bool {
	return strings.Contains(query, "\nImplement the plan as specified")
}

// told records a query, which may be one that the client made up.
func told(rec *trail.Recorder, turn trail.Step, attached []string) {
	switch {
	case strings.HasPrefix(turn.Text, "Briefly inform the user about the task result"),
		strings.HasPrefix(turn.Text, "Perform any necessary follow-up actions"):
		rec.Prompted(turn.Text) // the client's own, when work in the background ends
	case approvesPlan(turn.Text):
		rec.Update("plan", func(s *trail.Step) { s.Outcome = trail.OK })
		turn.Source = trail.ApprovedPlan
		rec.Add(turn)
	default:
		turn.Attach(attached...)
		rec.Told(turn)
	}
}

// cutQuery parts the user's query from the client's own text around it.
func cutQuery(texts []string) (around, query string) {
	before, rest, tagged := strings.Cut(strings.Join(texts, "\n"), "<user_query>")
	if !tagged {
		return cutUntagged(texts)
	}
	end := strings.LastIndex(rest, "</user_query>")
	if end < 0 {
		return before, rest
	}
	return before + rest[end:], rest[:end]
}

// cutUntagged is for the versions that put no tag around the query.
func cutUntagged(texts []string) (around, query string) {
	for _, t := range texts {
		if start := strings.TrimSpace(t); strings.HasPrefix(start, "<") || strings.HasPrefix(start, placeholder) {
			around += t + "\n"
		} else {
			query += t + "\n"
		}
	}
	return around, query
}

// placeholder stands for a picture, before the list of their files.
const placeholder = "[Image]\n"

var listedPath = pattern.Lazy(`(?m)^\s*(?:\d+\. )?((?:/|[A-Za-z]:\\).*)$`)

// attachments returns the pictures that the client's text lists, or else those that
// the message held. Files are often the editor's choice, so they count only by themselves.
func attachments(around string, held []string, alone bool) []string {
	list, hasList := text.Tagged(around, "image_files")
	var things []string
	for _, m := range listedPath().FindAllStringSubmatch(list, -1) {
		things = append(things, trail.Picture(m[1]))
	}
	switch {
	case len(things) > 0:
		return things
	case len(held) > 0:
		return held
	case hasList, strings.Contains(around, placeholder):
		return []string{trail.Picture("")}
	case alone && strings.Contains(around, "<attached_files>") && strings.Contains(around, "</user_query>"):
		return []string{trail.File("")}
	}
	return nil
}
