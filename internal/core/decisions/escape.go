package decisions

import (
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// This file keeps stored text from being read as Markdown: CommonMark, and GitHub's
// tables, footnotes, mathematics and bare links.

// The characters that need a backslash: anywhere, and where a block could start.
const (
	inlineMarks = "\\`*_[]<>&|~$#{}"
	blockMarks  = "-+=:.)"
)

// lines returns stored text as one paragraph that keeps its line breaks. Each line but the
// first starts with indent.
func lines(stored, indent string) string {
	var kept []string
	for one := range strings.Lines(text.Plain(stored)) {
		if escaped := Line(one); escaped != "" {
			kept = append(kept, escaped)
		}
	}
	// Without the space, some renderers misread a line whose own text ends in a backslash.
	return strings.Join(kept, " \\\n"+indent)
}

// Line returns stored text on one line, which is safe in a heading or a link, and at the start of a block.
func Line(stored string) string {
	var b strings.Builder
	for word := range strings.FieldsSeq(text.Plain(stored)) {
		opens := -1 // where a mark would start a list, a rule or a table
		if b.Len() == 0 {
			opens = len(word) - len(strings.TrimLeft(word, "0123456789"))
		} else {
			b.WriteByte(' ')
		}
		if isAddress(word) {
			b.WriteString(code(word))
			continue
		}
		for i := range len(word) {
			c := word[i]
			if strings.IndexByte(inlineMarks, c) >= 0 || i == opens && strings.IndexByte(blockMarks, c) >= 0 {
				b.WriteByte('\\')
			}
			b.WriteByte(c)
		}
	}
	return b.String()
}

// isAddress reports whether a renderer may make a link of word. Escapes do not stop all of them.
func isAddress(word string) bool {
	lower := strings.ToLower(word)
	return strings.Contains(lower, "@") || strings.Contains(lower, "://") || strings.Contains(lower, "www.")
}

// code returns stored text as a code span.
func code(stored string) string {
	stored = text.Line(stored)
	longest, run := 0, 0
	for i := range len(stored) {
		run++
		if stored[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest > 0 || stored == "" {
		stored = " " + stored + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + stored + fence
}
