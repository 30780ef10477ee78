package infer

import (
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Statement is a sentence, an item of a list or a row of a table.
type Statement struct {
	Text string
	Ref  string // of its step
	// Weight is how much a successor needs it, from 0 for not at all to about 1. It is
	// low for what a weightier statement says too.
	Weight float64
	// Slight says that it would weigh little even if it were new, as "Let me look at the file" does.
	Slight bool
	// Needs is the statement without which this one would be misread, such as the line
	// that introduces its list. It is earlier in the same message, or nil.
	Needs *Statement
	// Lesson is the lesson that quotes it, if one does.
	Lesson *Lesson
	// Dropped says that the agent later took it back, or that it proved not to be enough.
	Dropped bool

	cues     prose.Cue
	exchange *Exchange
	terms    []prose.Term
	lead     bool    // it only introduces what follows
	listed   bool    // it is in a list or a table
	listing  bool    // it is several lines of code
	bold     bool    // its author stressed some of it
	noted    bool    // it was said in the middle of work
	narrates bool    // it only says what the agent is about to do
	opens    bool    // it is the first of its line
	merit    float64 // its weight, before what it repeats is taken off
}

// A Message is what the agent said at one time, or what a subagent reported.
type Message struct {
	*trail.Step
	Statements []*Statement
}

// IsNote reports whether m was said in the middle of work.
func (m Message) IsNote() bool { return m.Kind == trail.Reply && m.Interim }

// IsAnswer reports whether m ended a turn.
func (m Message) IsAnswer() bool { return m.Kind == trail.Reply && !m.Interim }

// readMessage splits the Markdown of a reply or a report into statements.
func readMessage(step *trail.Step) Message {
	body := step.Text
	if step.Kind == trail.Subagent {
		body = step.Output
	}
	r := messageReader{ref: step.Ref}
	for _, b := range prose.Blocks(body) {
		r.read(b)
	}
	return Message{Step: step, Statements: r.statements}
}

type messageReader struct {
	ref        string
	statements []*Statement
	heading    *Statement // the latest heading
	lead       *Statement // what introduces the list or the code that may come next
	item       *Statement // the latest list item that is not indented
}

func (r *messageReader) read(b prose.Block) {
	switch b.Kind {
	case prose.HeadingBlock:
		r.heading = r.add(strings.TrimRight(b.Text, ":：")+":", nil)
		r.heading.lead = true
		r.lead, r.item = r.heading, nil
	case prose.CodeBlock:
		r.readCode(b.Text)
	case prose.ItemBlock, prose.RowBlock:
		r.readItem(b)
	default:
		r.readParagraph(b.Text)
	}
}

// readCode takes a piece of code, or the start of a long one, as one statement.
func (r *messageReader) readCode(code string) {
	const short = 140 // bytes: a command, or an error
	code = strings.TrimSpace(code)
	if code == "" {
		return
	}
	line := strings.NewReplacer("`", "'", "\n", RelayedBreak).Replace(text.Head(code, prose.LongestSentence))
	s := r.add("`"+line+"`", r.lead)
	s.listed, s.listing = true, len(code) > short || strings.Count(code, "\n") > 1
}

func (r *messageReader) readItem(b prose.Block) {
	needs := r.lead
	if b.Indented && r.item != nil {
		needs = r.item
	}
	added := r.addSentences(b.Text, needs)
	if len(added) == 0 {
		return
	}
	for i, s := range added {
		s.listed = true
		if i > 0 && s.Needs == nil {
			s.Needs = added[0]
		}
	}
	if first := added[0]; r.item != nil && !b.Indented && first.cues.Has(prose.CueBackwards) {
		first.Needs = r.item
	}
	switch {
	case b.Header:
		added[0].lead = true
		r.lead = added[0]
	case !b.Indented:
		r.item = added[0]
	}
}

func (r *messageReader) readParagraph(paragraph string) {
	var needs *Statement
	if n := len(r.statements); n > 0 && r.statements[n-1].lead {
		needs = r.statements[n-1]
	}
	added := r.addSentences(paragraph, needs)
	r.lead, r.item = r.heading, nil
	if len(added) == 0 {
		return
	}
	last := added[len(added)-1]
	if prose.EndsInColon(last.Text) {
		last.lead = len(last.Text) < 60
		r.lead = last
	}
}

// addSentences adds the sentences of one line, of which the first needs what is given.
func (r *messageReader) addSentences(line string, needs *Statement) []*Statement {
	start := len(r.statements)
	for _, sentence := range prose.Sentences(line) {
		s := r.add(sentence, needs)
		needs = nil
		at := len(r.statements) - 1
		s.opens = at == start
		if at > start && s.cues.Has(prose.CueBackwards) {
			s.Needs = r.statements[at-1]
		}
	}
	return r.statements[start:]
}

func (r *messageReader) add(sentence string, needs *Statement) *Statement {
	if needs != nil && needs.lead && needs.cues.Has(prose.CuePreamble|prose.CueCourtesy) {
		needs = nil
	}
	s := &Statement{Ref: r.ref, Needs: needs, bold: strings.Contains(sentence, "**")}
	s.Text = text.Line(strings.ReplaceAll(sentence, "**", ""))
	s.cues = prose.CuesIn(s.Text)
	r.statements = append(r.statements, s)
	return s
}
