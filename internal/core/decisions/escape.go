package decisions

import (
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// This file keeps stored text from being read as Markdown: CommonMark, and GitHub's
// tables, footnotes, mathematics and bare links.

// lines returns stored text as one paragraph that keeps its line breaks. Each line but the
// first starts with indent.
func lines(stored, indent string) string {
	var kept []string
	for one := range strings.Lines(text.Plain(stored)) {
		if one = line(one); one != "" {
			kept = append(kept, one)
		}
	}
	return strings.Join(kept, " \\\n"+indent) // with no space, some renderers misread a line that ends in a backslash
}

// line returns stored text on one line, which is safe at the start of a block too.
func line(stored string) string {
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
			if c := word[i]; strings.IndexByte("\\`*_[]<>&|~$#{}", c) >= 0 || i == opens && strings.IndexByte("-+=:.)", c) >= 0 {
				b.WriteByte('\\')
			}
			b.WriteByte(word[i])
		}
	}
	return b.String()
}

// isAddress reports whether a renderer may make a link of word. Escapes do not stop all of them.
func isAddress(word string) bool {
	return strings.Contains(word, "@") || strings.Contains(word, "://") || strings.Contains(strings.ToLower(word), "www.")
}

// code returns stored text as a code span.
func code(stored string) string {
	stored = text.Line(stored)
	longest, run := 0, 0
	for i := range len(stored) {
		if run++; stored[i] != '`' {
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

// Line returns stored text on one line, for a heading or the text of a link.
func Line(stored string) string { return line(stored) }
