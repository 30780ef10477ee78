package brief

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/text"
)

// All stored text enters a brief through this file, which sees to it that none
// can pass for the brief's own. Only the user's words get a line that starts
// with ">", and every other text stays within one line.

var (
	label = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\((user|approved|agent|imported|verified|stale|refuted|observed|unconfirmed|in reply to|end of baton|baton)([,;:)])`)
	})
	capitals = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(VERIFIED|STALE|REFUTED|OBSERVED|UNCONFIRMED|FAILING|FAILED|PASSED|IN DOUBT|RUNNING|ALREADY DONE|OUTCOME UNKNOWN|NO RESULT|UNCLEAR|CONFLICT|FLAGGED|CHALLENGED|DUE|NEW)\b|^\d+[.)] |[“”]`)
	})
)

// inline returns stored text for the middle of a line, or for its start. It is
// put in quotation marks if it could otherwise be read as structure.
func inline(s string) string {
	s = text.Line(s)
	first, _ := utf8.DecodeRuneInString(s)
	if s != "" && (!unicode.IsLetter(first) && !unicode.IsDigit(first) || shouts(s) || strings.Contains(s, "(") && label().MatchString(s)) {
		return quoted(s)
	}
	return s
}

// shouts reports whether s matches capitals. Most texts plainly cannot, and a brief tries hundreds.
func shouts(s string) bool {
	may, run := s[0] >= '0' && s[0] <= '9' || strings.ContainsAny(s, "“”"), 0
	for i := 0; i < len(s) && !may; i++ {
		if run++; s[i] < 'A' || s[i] > 'Z' {
			run = 0
		}
		may = run == len("DUE")
	}
	return may && capitals().MatchString(s)
}

// quoted returns stored text between quotation marks that it cannot close.
func quoted(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(text.Line(s), "“", `"`), "”", `"`)
	if strings.Contains(s, "(") {
		s = label().ReplaceAllString(s, `[$1$2`)
	}
	return "“" + s + "”"
}

// code returns a command or a path as a code span, in at most about n bytes.
func code(s string, n int) string {
	s = strings.NewReplacer("\\\n", " ", "\n", " ⏎ ", "`", "'").Replace(strings.TrimSpace(text.Plain(s)))
	return "`" + text.Head(text.Line(s), n) + "`"
}

// name returns a file's name, in a code span only if it needs one.
func name(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-@+", r)
	}) {
		return code(s, 300)
	}
	return s
}

// sentence ends s with a full stop, unless it has an ending.
func sentence(s string) string {
	if last, _ := utf8.DecodeLastRuneInString(s); s == "" || strings.ContainsRune(".!?…。”", last) {
		return s
	}
	return s + "."
}

// blockquote returns the user's words as a quotation after prefix, which is the
// number of a list item or nothing.
func blockquote(prefix, words string) string {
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

// verbatim returns a line of a document behind a bar, so that its own headings and lists are not the brief's.
func verbatim(line string) string {
	line = strings.TrimRight(strings.ReplaceAll(text.Plain(line), "\n", " "), " ")
	return "| " + label().ReplaceAllString(line, `[$1$2`)
}

// all is a limit that no text reaches.
const all = 1 << 30
