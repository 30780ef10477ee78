// Package quote is the one way in which stored text enters a brief. It sees to it that none
// can pass for the brief's own: only the user's words get a line that starts with ">", and
// every other text stays within one line.
package quote

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

var (
	// label matches the start of a note in brackets with which a brief says whose words are which.
	label = pattern.Lazy(`(?i)\((user|approved|agent|imported|verified|stale|refuted|observed|unconfirmed|` +
		`in reply to|end of baton|baton)([,;:)])`)
	numberedItem = pattern.Lazy(`^\d+[.)] `)
	// statusWord matches the words in capitals with which a brief says how something stands.
	statusWord = pattern.Lazy(`\b(` + strings.Join(statusWords, "|") + `)\b`)
)

var statusWords = []string{
	"VERIFIED", "STALE", "REFUTED", "OBSERVED", "UNCONFIRMED", "FAILING", "FAILED", "PASSED", "IN DOUBT", "RUNNING",
	"ALREADY DONE", "OUTCOME UNKNOWN", "NO RESULT", "UNCLEAR", "CONFLICT", "FLAGGED", "CHALLENGED", "DUE", "NEW",
	"DID NOT RUN",
}

// Inline returns stored text for the middle of a line, or for its start. It is
// put in quotation marks if it could otherwise be read as structure.
func Inline(s string) string {
	s = text.Line(s)
	if s != "" && looksLikeStructure(s) {
		return Text(s)
	}
	return s
}

// looksLikeStructure reports whether s could be read as a brief's own list item, quotation, status or label.
func looksLikeStructure(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	switch {
	case !unicode.IsLetter(first) && !unicode.IsDigit(first):
		return true
	case unicode.IsDigit(first) && numberedItem().MatchString(s):
		return true
	case strings.Contains(s, "“"), strings.Contains(s, "”"), hasStatusWord(s):
		return true
	}
	return strings.Contains(s, "(") && label().MatchString(s)
}

// hasStatusWord runs the slow pattern only on the few texts that have a status word's letters.
func hasStatusWord(s string) bool {
	in := func(word string) bool { return strings.Contains(s, word) }
	return slices.ContainsFunc(statusWords, in) && statusWord().MatchString(s)
}

// Text returns stored text between quotation marks that it cannot close.
func Text(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(text.Line(s), "“", `"`), "”", `"`)
	if strings.Contains(s, "(") {
		s = label().ReplaceAllString(s, `[$1$2`)
	}
	return "“" + s + "”"
}

// Code returns a command or a path as a code span, in at most about n bytes.
func Code(s string, n int) string {
	s = strings.NewReplacer("\\\n", " ", "\n", " ⏎ ", "`", "'").Replace(strings.TrimSpace(text.Plain(s)))
	return "`" + text.Head(text.Line(s), n) + "`"
}

// Name returns a file's name, in a code span only if it needs one.
func Name(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-@+", r)
	}) {
		return Code(s, 300)
	}
	return s
}

// Sentence ends s with a full stop, unless it has an ending.
func Sentence(s string) string {
	if last, _ := utf8.DecodeLastRuneInString(s); s == "" || strings.ContainsRune(".!?…。”", last) {
		return s
	}
	return s + "."
}

// Block returns the user's words as a quotation after prefix, which is the
// number of a list item or nothing.
func Block(prefix, words string) string {
	var lines []string
	for line := range strings.Lines(text.Plain(words)) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		bare := strings.TrimSpace(line)
		if bare == "" {
			continue
		}
		if bare[0] == '#' && strings.HasPrefix(strings.TrimLeft(bare, "#"), " ") || strings.Trim(bare, "-=") == "" {
			line = `\` + bare // it would be a heading, or make one of the line above
		}
		lines = append(lines, prefix+"> "+line)
		prefix = strings.Repeat(" ", len(prefix))
	}
	return strings.Join(lines, "\n")
}

// Verbatim returns a line of a document behind a bar, so that its own headings and lists are not the brief's.
func Verbatim(line string) string {
	line = strings.TrimRight(strings.ReplaceAll(text.Plain(line), "\n", " "), " ")
	return "| " + label().ReplaceAllString(line, `[$1$2`)
}

// Reported is [Verbatim] for a line that another clone's baton worded. What that one saw, this one has only been told.
func Reported(line string) string {
	line = strings.ReplaceAll(line, "(observed", "(reported")
	return Verbatim(strings.NewReplacer("PASSED", "Passed there:", "VERIFIED", "Verified there:").Replace(line))
}

// All is a limit that no text or list reaches.
const All = 1 << 30

// Names lists at most n names, and counts the rest.
func Names(list []string, n int) string {
	var shown []string
	for _, s := range list[:min(len(list), n)] {
		shown = append(shown, Name(s))
	}
	if len(list) > n {
		shown = append(shown, fmt.Sprintf("%d more", len(list)-n))
	}
	return strings.Join(shown, ", ")
}
