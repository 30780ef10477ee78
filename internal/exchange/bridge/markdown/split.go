package markdown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/text"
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
	case strings.Contains(body, "\n") || bullet().MatchString(body):
		return context + ":\n" + body
	}
	return context + ": " + body
}

// Notes returns blocks as one text, or as several if they are long. Each starts with the
// context, and where a list is split, with the line that led into that.
func Notes(context string, blocks []Block) (notes []string) {
	var part, lead []Block
	size := 0
	flush := func() {
		if len(part) > 0 {
			notes = append(notes, Under(context, Join(part)))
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
			lead = []Block{b}
		} else if !b.Item {
			lead = nil
		}
	}
	flush()
	return notes
}

func endsInLead(part []Block) bool { return len(part) > 0 && part[len(part)-1].Leads() }

// Leads reports whether b is a short line that introduces what follows.
func (b Block) Leads() bool {
	if b.Item || b.Code || len(b.Text) >= 200 || strings.Contains(b.Text, "\n") {
		return false
	}
	return strings.HasSuffix(strings.TrimRight(b.Text, "*_"), ":")
}

// cut returns blocks with those that are too long for an entry in pieces.
func cut(blocks []Block) (pieces []Block) {
	for _, b := range blocks {
		for len(b.Text) > blockSize {
			end := strings.LastIndexByte(b.Text[:blockSize], '\n')
			if end <= 0 {
				end = strings.LastIndexByte(b.Text[:blockSize], ' ')
			}
			if end <= 0 {
				break
			}
			pieces = append(pieces, Block{Text: b.Text[:end], Code: true})
			b.Text = b.Text[end+1:]
		}
		pieces = append(pieces, b)
	}
	return pieces
}

// IsEmpty reports whether the section at an index has neither text nor sections under it.
func (d Document) IsEmpty(i int) bool {
	s := d.Sections[i]
	return i > 0 && len(s.Blocks) == 0 && (i+1 == len(d.Sections) || d.Sections[i+1].Level <= s.Level)
}

// IsStatement reports whether a heading is long enough to be a statement, as a log's often is.
func IsStatement(heading string) bool { return len(strings.Fields(heading)) >= 4 }
