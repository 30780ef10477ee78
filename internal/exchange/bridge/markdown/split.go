// Package markdown splits the Markdown that people and agents keep into parts that make sense
// alone, and writes entries as Markdown that reads back as the same entries.
package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
)

const (
	// noteSize is where a section is split, if it can be without cutting a block.
	noteSize = 1200
	// blockSize is where a block is cut after all, at a line's end.
	blockSize = 16 << 10
	// RulesSize is how many bytes of one file may become constraints, which every brief holds whole.
	RulesSize = 1200
)

// Words returns a heading or a label in lower case, with only its words and without its numbering.
func Words(heading string) string {
	heading = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(heading))
	words := strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.TrimLeft(strings.Join(words, " "), "0123456789 ")
}

// Nearest returns the last two headings of a path, after any earlier one that has a date. A
// brief shows only the start of a note, and headings must not fill that.
func Nearest(path []string) []string {
	far := max(0, len(path)-2)
	dated := slices.DeleteFunc(slices.Clone(path[:far]), func(h string) bool { return DateAt(h) == nil })
	return append(dated, path[far:]...)
}

// Context returns headings on one line, with all but the last shortened.
func Context(path ...string) string {
	path = slices.DeleteFunc(slices.Clone(path), func(h string) bool { return h == "" })
	for i, h := range path {
		h = strings.TrimRight(strings.ReplaceAll(h, "**", ""), ": ")
		if i < len(path)-1 {
			h = text.Head(h, 40)
		}
		path[i] = text.Head(h, noteSize)
	}
	return strings.Join(path, " › ")
}

// Under returns a text after its context.
func Under(context, body string) string {
	switch {
	case context == "" || body == "":
		return context + body
	case strings.Contains(body, "\n") || outline.IsItem(body):
		return context + ":\n" + body
	}
	return context + ": " + body
}

// Notes returns blocks as one text, or as several if they are long. Each starts with the
// context, and where a list is split, with the line that led into that.
func Notes(context string, blocks []outline.Block) (notes []string) {
	var part, lead []outline.Block
	size := 0
	flush := func() {
		if len(part) > 0 {
			notes = append(notes, Under(context, outline.Join(part)))
		}
		part = nil
		size = 0
	}
	for _, b := range cut(blocks) {
		if size+len(b.Text) > noteSize && !endsInLead(part) {
			flush()
			if b.Item {
				part = slices.Clone(lead)
			}
		}
		part = append(part, b)
		size += len(b.Text)
		if b.Leads() {
			lead = []outline.Block{b}
		} else if !b.Item {
			lead = nil
		}
	}
	flush()
	return notes
}

func endsInLead(part []outline.Block) bool { return len(part) > 0 && part[len(part)-1].Leads() }

// cut returns blocks with those that are too long for an entry in pieces.
func cut(blocks []outline.Block) (pieces []outline.Block) {
	for _, b := range blocks {
		for len(b.Text) > blockSize {
			end := strings.LastIndexByte(b.Text[:blockSize], '\n')
			if end <= 0 {
				end = strings.LastIndexByte(b.Text[:blockSize], ' ')
			}
			if end <= 0 {
				break
			}
			pieces = append(pieces, outline.Block{Text: b.Text[:end], Code: true})
			b.Text = b.Text[end+1:]
		}
		pieces = append(pieces, b)
	}
	return pieces
}

// IsStatement reports whether a heading is long enough to be a statement, as a log's often is.
func IsStatement(heading string) bool { return len(strings.Fields(heading)) >= 4 }

// LeaveComments counts a document's comments, which are in no block.
func LeaveComments(state *bridge.State, d outline.Document) { state.Omit(d.Comments, "HTML comments") }
