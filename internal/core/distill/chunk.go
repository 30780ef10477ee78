// Package distill prepares a trail for a model, and decides which of the entries
// that the model returns are borne out by it. It is pure, and believes nothing
// that the model says.
package distill

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Piece is a step, or a part of a long one, as a model sees it.
type Piece struct {
	Step trail.Step
	Part int    // from 0
	Text string // all that may be quoted
}

// ByUser reports whether a person gave the words to a session of this clone.
func (p Piece) ByUser() bool { return p.Step.Kind == trail.Turn && p.Step.Source == "" }

// A Chunk is the pieces of one request, in order.
type Chunk []Piece

// pieceBytes is the size limit of a piece. It is the same for every size of chunk,
// so that a later run with another size knows which pieces were sent.
const pieceBytes = 3000

// MinChunk is the least size of a chunk that any piece fits in.
const MinChunk = 4000

// Pieces returns what is worth a model's reading.
func Pieces(steps []trail.Step) []Piece {
	var pieces []Piece
	for _, s := range infer.Kept(steps) {
		for i, part := range split(wordsOf(s)) {
			pieces = append(pieces, Piece{Step: s, Part: i, Text: part})
		}
	}
	return pieces
}

// wordsOf returns the text of a step that a model is sent. Speech is sent whole, a
// command as its start and the output that matters, and an edit not at all.
func wordsOf(s trail.Step) string {
	var words string
	switch s.Kind {
	case trail.Turn, trail.Reply, trail.Question, trail.Summary, trail.Plan:
		words = s.Text
	case trail.Subagent:
		words = text.Head(s.Text, 400) + "\n" + s.Output
	case trail.Command:
		words = text.Head(s.Text, 300) + "\n" + text.Ends(s.Verdict(), 600)
	}
	return norm.NFC.String(text.Plain(words))
}

// split cuts s into parts of at most pieceBytes, between sentences where it can.
func split(s string) []string {
	var parts []string
	for s = strings.TrimSpace(s); len(s) > pieceBytes; s = strings.TrimSpace(s) {
		head := strings.TrimSuffix(text.Head(s, pieceBytes), " …")
		sentences := text.Sentences(head)
		if last := sentences[len(sentences)-1]; len(last) < len(head)/2 {
			head = strings.TrimSuffix(head, last)
		}
		parts = append(parts, strings.TrimSpace(head))
		s = s[len(head):]
	}
	if s != "" {
		parts = append(parts, s)
	}
	return parts
}

// Chunks packs pieces into requests of about size bytes of trail each.
func Chunks(pieces []Piece, size int) []Chunk {
	var chunks []Chunk
	room := 0
	for _, p := range pieces {
		need := len(p.line(0))
		if need > room {
			chunks = append(chunks, nil)
			room = size
		}
		last := len(chunks) - 1
		chunks[last] = append(chunks[last], p)
		room -= need
	}
	return chunks
}

// line returns p as step n of a prompt. It is JSON, so that no text can pose as
// another step or another speaker.
func (p Piece) line(n int) string {
	from, answers := "agent", ""
	switch s := p.Step; {
	case p.ByUser():
		from = "user"
		answers = text.Tail(text.Line(s.Prompt), 400)
	case s.Kind == trail.Turn:
		from = "relayed, not the user"
	case s.Kind == trail.Plan:
		from = "agent's plan (approval: " + cmp.Or(string(s.Outcome), "none") + ")"
	case s.Kind == trail.Command, s.Kind == trail.Subagent, s.Kind == trail.Summary:
		from = string(s.Kind)
	}
	return jsonLine(struct {
		Step    int    `json:"step"`
		From    string `json:"from"`
		Answers string `json:"in_reply_to,omitempty"`
		Text    string `json:"text"`
	}{n, from, answers, p.Text})
}
