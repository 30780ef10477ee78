package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/query"
)

// Session returns a session's exchanges in order. If limit is not 0 it stops within
// about that many bytes, and gives the id that shows the rest.
func Session(d query.Detail, limit int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s  %s.\n", d.Ref, text.Line(d.Text))
	b.WriteString("Lines with > are the user's words, and those with | the agent's.\n")
	for n, e := range d.Exchanges {
		for i, p := range paragraphs(e) {
			if limit > 0 && len(p.text) > limit*3/4 {
				p.text = text.Head(p.text, limit*3/4) + "\n  shortened; all: baton show " + p.ref + "\n"
			}
			// The next page starts with the request again. So that paging makes progress, a page
			// always has the first request and the step after it.
			canStop := n > 0 || i > 1
			if limit > 0 && b.Len()+len(p.text) > limit && canStop {
				fmt.Fprintf(&b, "\nThis is cut short. The id %s- shows the rest.\n", p.ref)
				return b.String()
			}
			b.WriteString(p.text)
		}
	}
	return b.String()
}

// A paragraph is the text of one step.
type paragraph struct{ ref, text string }

func paragraphs(e query.Exchange) []paragraph {
	const maxRequest = 2000 // bytes of a request, which may be mostly a paste
	who := text.Line(cmp.Or(e.Source, "the user"))
	head := fmt.Sprintf("\n%s  %s  %s, %s\n", e.Ref, e.Time.Local().Format(minute), who, e.State)
	if e.ReplyTo != "" {
		head += "  in reply to: " + oneLine(e.ReplyTo, 300) + "\n"
	}
	mark := "> "
	if e.Source != "" {
		mark = "  | "
	}
	head += prefixed(mark, text.Ends(e.Request, maxRequest))
	if len(e.Request) > maxRequest {
		head += "  shortened; all: baton show " + e.Ref + "\n"
	}
	if len(e.Edited) > 0 {
		head += "  edited: " + oneLine(strings.Join(e.Edited, ", "), 600) + "\n"
	}
	all := []paragraph{{e.Ref, head}}
	for _, s := range e.Steps {
		body := "\n" + prefixed("  | ", s.Text)
		if s.Kind == "command" {
			body = ", " + cmp.Or(s.Outcome, "no result") + ": " + oneLine(s.Text, 200) + "\n"
		}
		all = append(all, paragraph{s.Ref, "  " + s.Ref + " " + s.Kind + body})
	}
	return all
}

// prefixed returns the lines of s that are not blank, each after a mark.
func prefixed(mark, s string) string {
	var b strings.Builder
	for line := range strings.Lines(text.Plain(s)) {
		if strings.TrimSpace(line) != "" {
			b.WriteString(mark + strings.TrimRight(line, "\n") + "\n")
		}
	}
	return b.String()
}
