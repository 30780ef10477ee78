package install

import (
	"slices"
	"strings"
)

// A Part is one thing that baton keeps in a file. Its methods are pure, and take
// the file's text without a byte order mark; a missing file is "".
type Part interface {
	// in reports whether text holds the part, in any version.
	in(text string) (bool, error)
	// add returns text with the current version. It is idempotent.
	add(text string, m memo) (string, error)
	// remove undoes add byte for byte, given the same memo, and as nearly as it
	// can with an empty one. It returns "" if nothing of the user's is left.
	remove(text string, m memo) (string, error)
}

// A memo is what removal must know about a file and cannot read from it: which
// empty containers the user had, by JSON pointer and with the space inside, and
// who wrote an entry that anyone might have. It holds none of the user's values.
type memo map[string]string

// The other keys of a memo, and the writers of an entry.
const (
	blankKey  = "blank"  // the file was there, with only this space in it
	serverKey = "server" // who wrote the MCP entry

	ours   = "baton"
	theirs = "user"
)

func blank(s string) bool { return strings.Trim(s, " \t\r\n") == "" }

// lineEnding returns that of the first line.
func lineEnding(text string) string {
	if line, _, ok := strings.Cut(text, "\n"); ok && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// appendParagraph adds lines after a blank one. The result ends in a line break
// only if text does, which is how cutParagraph can restore either.
func appendParagraph(text, lines string) string {
	eol := lineEnding(text)
	lines = strings.ReplaceAll(lines, "\n", eol)
	switch {
	case text == "":
		return lines + eol
	case strings.HasSuffix(text, "\n"):
		return text + eol + lines + eol
	}
	return text + eol + eol + lines
}

// cutParagraph deletes the lines from start to end, where the last one's break
// begins, and the blank line before them unless it still parts two paragraphs.
func cutParagraph(text string, start, end int) string {
	before, after, eol := text[:start], text[end:], lineEnding(text[start:])
	if after == "" {
		return strings.TrimSuffix(strings.TrimSuffix(before, eol), eol)
	}
	_, after, _ = strings.Cut(after, "\n")
	if next, _, _ := strings.Cut(after, "\n"); blank(next) {
		if before == "" {
			return strings.TrimPrefix(after, eol)
		}
		if strings.HasSuffix(before, "\n"+eol) {
			before = strings.TrimSuffix(before, eol)
		}
	}
	return before + after
}

func cutParagraphs(text string, spans [][2]int) string {
	for _, span := range slices.Backward(spans) {
		text = cutParagraph(text, span[0], span[1])
	}
	return text
}
