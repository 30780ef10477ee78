package prose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// A Passage is a run of lines of a turn that were either typed or pasted.
type Passage struct {
	Text   string
	Pasted bool
}

// logLine matches the start of a line that a program printed.
var logLine = pattern.Lazy(`^(\[[^ \]]{2,}\]( |$)|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d|\[?\d\d:\d\d:\d\d|time=|[❯➜$] |` +
	`=== |--- |\+\+\+ |@@ |(FAIL|PASS|ERROR|WARN|INFO|DEBUG|FATAL)\b|ok\s+\S+/|` +
	`(error|fatal|warning|panic|remote|hint|\w+Error|\w+Exception): |exit status \d|Traceback \(|at \S+ ?\(|` +
	`File "|\S+\.\w+:\d+(:\d+)?: |npm (ERR!|error|warn) |\{"|[│┃├└┌╭╰⎿⏺]|[|*/\\ ]*\|( |$)|` +
	`[|* ]*commit [0-9a-f]{7}|diff --git |index [0-9a-f]{7}|[A-Z][a-z]{2} +\d\d? \d\d:\d\d|\S+@\S+ \S+ [%$] )`)

// HoldsRule reports whether a paste has a line of prose that sounds like a rule, as a specification does.
func HoldsRule(paste string) bool {
	return slices.ContainsFunc(strings.Split(text.Head(paste, 8<<10), "\n"), func(line string) bool {
		isProse := proseShare(line) > 0.8 && !indented(line) && tagOf(line) == ""
		return isProse && !isLogLine(line) && soundsLikeRule(line)
	})
}

// IsLog reports whether a paste is a program's output, of which only the errors matter.
func IsLog(paste string) bool {
	lines := strings.Split(text.Head(paste, 4<<10), "\n")
	logged := 0
	for _, line := range lines {
		if isLogLine(strings.TrimSpace(line)) {
			logged++
		}
	}
	return 2*logged > len(lines)
}

func soundsLikeRule(line string) bool {
	return CuesIn(line).Has(CueBinding | CueSoft)
}

func isLogLine(line string) bool { return logLine().MatchString(text.Head(line, 120)) }

// Passages splits a turn into what was typed and what was pasted. In doubt a
// line counts as typed, since pasted text is the first to be shortened.
func Passages(turn string) []Passage {
	lines := strings.SplitAfter(turn, "\n")
	pasted := pastedLines(lines)
	var passages []Passage
	for start, end := 0, 1; start < len(lines); end++ {
		if end == len(lines) || pasted[end] != pasted[start] {
			passages = append(passages, Passage{Text: strings.Join(lines[start:end], ""), Pasted: pasted[start]})
			start = end
		}
	}
	return passages
}

// pastedLines reports for each line of a turn whether it was pasted.
func pastedLines(lines []string) []bool {
	pasted := make([]bool, len(lines))
	if len(lines) == 1 && len(lines[0]) < 400 {
		return pasted
	}
	fenced, tagged := false, logTags(lines)
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		fence := isFence(trimmed)
		continues := i > 0 && pasted[i-1]
		switch {
		case fenced || fence || tagged[tagOf(line)] || isLogLine(trimmed):
			pasted[i] = true
		case trimmed == "":
			pasted[i] = continues
		case isListItem(trimmed) && (!continues || !indented(line)): // typed
		case continues && indented(line):
			pasted[i] = true
		case len(trimmed) < 400 && proseShare(trimmed) > 0.3 && soundsLikeRule(trimmed): // typed
		default:
			pasted[i] = len(lines) > 1 && proseShare(trimmed) < 0.5 || len(trimmed) > 400 && proseShare(trimmed) < 0.3
		}
		fenced = fenced != fence
	}
	return pasted
}

// logTags returns the words, like "stderr:", that start several lines of a turn
// which has other signs of a log.
func logTags(lines []string) map[string]bool {
	count, tags := map[string]int{}, map[string]bool{}
	for _, line := range lines {
		tag := tagOf(line)
		if tag == "" {
			continue
		}
		count[tag]++
		if count[tag] >= 2 {
			tags[tag] = true
		}
	}
	if len(tags) > 0 && slices.ContainsFunc(lines, logLine().MatchString) {
		return tags
	}
	return nil
}

// tagOf returns the first word of a line if that ends in a colon, or else "".
func tagOf(line string) string {
	if word, _, _ := strings.Cut(strings.TrimRight(line, "\n"), " "); strings.HasSuffix(word, ":") {
		return word
	}
	return ""
}

// proseShare returns the share of line's words that are plain words.
func proseShare(line string) float64 {
	fields := strings.Fields(line)
	plain := 0
	for _, field := range fields {
		if isPlainWord(strings.Trim(field, `.,;:!?()"'*#“”`)) {
			plain++
		}
	}
	return float64(plain) / float64(max(len(fields), 1))
}

// isPlainWord reports whether a word is only letters. In a script beyond Latin-1, which
// may have no spaces, one letter is enough.
func isPlainWord(word string) bool {
	beyondLatin := func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsLetter(r) }
	symbol := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("'’-", r) }
	return strings.ContainsFunc(word, beyondLatin) || word != "" && !strings.ContainsFunc(word, symbol)
}
