package story

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file quotes requests, in whole sentences, with every cut marked.

// A prominence is how much of a request the reader needs.
type prominence int

const (
	past    prominence = iota // of finished work
	began                     // it began a piece of work that is finished
	ongoing                   // of the live piece of work
	leading                   // it began that piece, or is one of its last
	open                      // it is still to be answered
)

// requestAdditions returns what can be shown of some parts of a request.
func (t *Teller) requestAdditions(e *infer.Exchange, parts []*infer.Part, p prominence) []page.Addition {
	var additions []page.Addition
	offset := 0
	for i, part := range parts {
		// A request that the reader works from is read from its start, and its end often says what is wanted.
		fromStart := page.Worth(float64(offset) / max(0.1*t.Bytes, 600))
		if part.Pasted {
			additions = append(additions, pasteAdditions(part, p, fromStart)...)
			offset += min(len(part.Text), smallPaste)
			continue
		}
		value := page.Whole + page.Worth(2*part.Weight)
		switch {
		case p == open && i == len(parts)-1:
			value = max(value, page.Essential)
		case p == open:
			value = max(value, page.Essential+1-fromStart)
		case p == leading:
			value = max(value, page.Essential+0.3-3*fromStart)
		case p == began && i < 2 && e.N == 1:
			value = max(value, page.Essential-3*fromStart) // the rest of the session may have grown from it
		case p == began && i < 2:
			value += 0.4
		case p == ongoing:
			value += 0.15
		}
		if e.Routine && !part.Binds && p == ongoing {
			value = page.Extra // it only comes with its conclusion
		}
		if e.Request.TurnsDown() {
			value += 0.3
		}
		if !e.Request.ByAPerson() && p != open {
			value -= 0.5
		}
		additions = append(additions, page.Addition{Worth: value, What: part})
		offset += len(part.Text)
	}
	return additions
}

// How much of a paste is shown, by how often it was added.
const (
	pasteGist = iota + 1
	pasteStart
	pasteWhole
)

// smallPaste is the size in bytes up to which a paste is its own gist.
const smallPaste = 240

// gistWorth is the worth of a paste's gist, by the prominence of its request.
var gistWorth = [...]page.Worth{
	past:    page.Whole - 0.3,
	began:   page.Whole + 0.6,
	ongoing: page.Whole + 0.4,
	leading: page.Useful + 0.3,
	open:    page.Essential,
}

func pasteAdditions(part *infer.Part, p prominence, fromStart page.Worth) []page.Addition {
	gist := max(page.Extra, gistWorth[p]-fromStart)
	if len(part.Text) <= smallPaste {
		return []page.Addition{{Worth: gist + 0.5, What: part}}
	}
	// More of a log is noise, but what was pasted may be a specification.
	start := page.Lavish
	if p == open || prose.HoldsRule(part.Text) {
		start = gist - 1.5
	}
	return []page.Addition{
		{Worth: gist, What: part},
		{Worth: start, What: part},
		{Worth: page.Lavish, What: part},
	}
}

// chosenWords returns the chosen parts of a request. It marks where others are left out.
func chosenWords(e *infer.Exchange, parts []*infer.Part, chosen page.Selection) string {
	var b strings.Builder
	// What has been left out since the last chosen part.
	typed := false
	pasted := 0 // lines
	markGap := func() {
		switch {
		case pasted > 0:
			endLine(&b)
			fmt.Fprintf(&b, "[%s pasted%s]\n", text.Count(pasted, "line"), cite(", in %s", e.Request.Ref))
		case typed:
			b.WriteString("… ")
		}
		typed = false
		pasted = 0
	}
	for _, part := range parts {
		switch {
		case chosen[part] == 0 && part.Pasted:
			pasted += countLines(part.Text)
		case chosen[part] == 0:
			typed = true
		case part.Pasted:
			markGap()
			endLine(&b)
			b.WriteString(paste(part, chosen[part], e.Request.Ref))
		default:
			markGap()
			if part.Echo {
				b.WriteString("[quoting the agent] ")
			}
			b.WriteString(part.Text)
		}
	}
	markGap()
	return gapAtLineStart().ReplaceAllString(b.String(), " … ")
}

var gapAtLineStart = pattern.Lazy(`\s*\n\s*… `)

func endLine(b *strings.Builder) {
	if b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
		b.WriteString("\n")
	}
}

func countLines(s string) int { return strings.Count(strings.TrimSpace(s), "\n") + 1 }

// paste returns as much of a paste as its level says: its gist, its start or a log's errors, or all.
func paste(part *infer.Part, level int, ref string) string {
	const start = 1200
	pasted := part.Text
	if len(pasted) <= smallPaste || level == pasteWhole || level == pasteStart && len(pasted) <= start {
		return pasted
	}
	mark := func(gist string) string {
		size := text.Count(countLines(pasted), "line")
		return fmt.Sprintf("[%s pasted%s: %s]\n", size, cite(", in %s", ref), text.Line(gist))
	}
	if level == pasteGist {
		return mark(text.Ends(part.Gist(), 200))
	}
	if prose.IsLog(pasted) {
		return mark(cmp.Or(strings.Join(trail.Errors(pasted), " | "), part.Gist()))
	}
	return text.Head(pasted, start) + "\n" + mark("its start is above")
}

// quoteRequest returns what was said in a request after prefix, with whose words they are.
func quoteRequest(request trail.Step, prefix, said, context string) string {
	var out string
	switch request.Source {
	case "":
		out = quote.Block(prefix, said)
	case trail.NoWords:
		out = prefix + quote.Inline(text.Head(request.Text, 300))
	case trail.ApprovedPlan:
		fromHeading := request.Text[max(0, strings.Index(request.Text, "#")):]
		title := quote.Text(text.Head(prose.OutlineOf(text.Head(fromHeading, 400)).Title(), 120))
		out = prefix + "The user approved the agent's plan " + title + cite(" (%s)", request.Ref) + "."
	case trail.ImportedUser:
		out = prefix + "Imported, as the sender's user: " + quote.Text(said)
	case trail.Relayed:
		oneLine := strings.ReplaceAll(strings.TrimSpace(said), "\n", infer.RelayedBreak)
		out = prefix + infer.RelayedLead + quote.Text(oneLine)
	default:
		out = fmt.Sprintf("%sNot the user's words, but from %s: %s", prefix, request.Source, quote.Text(said))
	}
	if context != "" {
		out += "\n" + indent(prefix) + infer.ReplyLead + quote.Text(text.Ends(context, 320)) + ")"
	}
	if len(request.Attached) > 0 && request.Source != trail.NoWords {
		out += "\n" + indent(prefix) + "(with " + quote.Inline(text.Head(request.Attachments(), 300)) + ")"
	}
	return out
}

func indent(prefix string) string { return strings.Repeat(" ", len(prefix)) }

func number(e *infer.Exchange) string { return fmt.Sprintf("%d. ", e.N) }
