package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Passage is a run of lines of a turn that were either typed or pasted.
type Passage struct {
	Text   string
	Pasted bool
}

var (
	logLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\[[^ \]]{2,}\]( |$)|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d|\[?\d\d:\d\d:\d\d|time=|[❯➜$] |=== |--- |\+\+\+ |@@ |` +
			`(FAIL|PASS|ERROR|WARN|INFO|DEBUG|FATAL)\b|ok\s+\S+/|(error|fatal|warning|panic|remote|hint|\w+Error|\w+Exception): |` +
			`exit status \d|Traceback \(|at \S+ ?\(|File "|\S+\.\w+:\d+(:\d+)?: |npm (ERR!|error|warn) |` +
			`\{"|[│┃├└┌╭╰⎿⏺]|[|*/\\ ]*\|( |$)|[|* ]*commit [0-9a-f]{7}|diff --git |index [0-9a-f]{7}|[A-Z][a-z]{2} +\d\d? \d\d:\d\d|\S+@\S+ \S+ [%$] )`)
	})
)

// HoldsRule reports whether a paste has a line of prose that sounds like a rule, as a specification does.
func HoldsRule(paste string) bool {
	return slices.ContainsFunc(strings.Split(text.Head(paste, 8<<10), "\n"), func(line string) bool {
		return prose(line) > 0.8 && !indented(line) && tagOf(line) == "" && !isLogLine(line) && soundsLikeRule(line)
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

func soundsLikeRule(line string) bool { return cuesIn(line).has(cueBinding | cueSoft) }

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
		case isListItem(trimmed) && (!continues || !indented(line)):
		case continues && indented(line):
			pasted[i] = true
		case len(trimmed) < 400 && prose(trimmed) > 0.3 && soundsLikeRule(trimmed):
		default:
			pasted[i] = len(lines) > 1 && prose(trimmed) < 0.5 || len(trimmed) > 400 && prose(trimmed) < 0.3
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
		if tag := tagOf(line); tag != "" {
			if count[tag]++; count[tag] >= 2 {
				tags[tag] = true
			}
		}
	}
	if len(tags) > 0 && slices.ContainsFunc(lines, logLine().MatchString) {
		return tags
	}
	return nil
}

func tagOf(line string) string {
	if word, _, _ := strings.Cut(strings.TrimRight(line, "\n"), " "); strings.HasSuffix(word, ":") {
		return word
	}
	return ""
}

// prose returns the share of line's words that are plain words.
func prose(line string) float64 {
	fields := strings.Fields(line)
	plain := 0
	for _, field := range fields {
		word := strings.Trim(field, `.,;:!?()"'*#“”`)
		foreign := strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxLatin1 && unicode.IsLetter(r) })
		if foreign || word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("'’-", r) }) {
			plain++
		}
	}
	return float64(plain) / float64(max(len(fields), 1))
}

// pastedByUser is the source of a run that a request shows.
const pastedByUser = "pasted by the user"

// pastedRun returns the check that a turn shows being run in the user's own
// terminal. The user's run may be the only one that counts, as when the agent's
// sandbox skips the test.
func pastedRun(turn trail.Step) (trail.Step, bool) {
	rest := turn.Text
	for line := range strings.Lines(turn.Text) {
		rest = rest[len(line):]
		prompt, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		if prompt != "$" && prompt != "❯" && prompt != "%" || len(shell.Parse(command, "").Checks()) == 0 {
			continue
		}
		run := trail.Step{Kind: trail.Command, Text: command, Source: pastedByUser, Session: turn.Session, Ref: turn.Ref, Dir: turn.Session.Dir}
		run.Finish(trail.ExitUnknown, rest)
		return run, run.Outcome != trail.Unknown
	}
	return trail.Step{}, false
}
