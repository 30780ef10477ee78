package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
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
			`exit status \d|Traceback \(|at \S+ ?\(|File "|\S+\.\w+:\d+(:\d+)?: |npm (ERR!|error|warn) )`)
	})
	// These only decide which words go last when not all fit. Most rules have no
	// such word, which is why turns are quoted and not filtered.
	firmWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(never|always|must|should(n.?t| not)|don.?t|do not|avoid|leave|stick|off.limits|hands off|make sure|` +
			`remember|from now on|forbidden|not allowed|rule|important)\b|(^|\s)(нельзя|всегда|никогда)\s|ないで|禁止|必ず|不要|必须`)
	})
	softWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(should|no|not|only|without|keep|instead|prefer|rather|ensure|stop|use|at (most|least))\b|(^|\s)(не|только)\s`)
	})
)

// SoundsLikeRule reports whether s has a word that rules often have.
func SoundsLikeRule(s string) bool {
	return SoundsFirm(s) || mayHave(s, softStarts()) && softWords().MatchString(s)
}

// SoundsFirm reports whether s has a word that little but a rule has.
func SoundsFirm(s string) bool { return mayHave(s, firmStarts()) && firmWords().MatchString(s) }

// The words with which those patterns' matches in ASCII start.
var (
	firmStarts = wordSet("never always must should shouldn shouldnt don dont do avoid leave stick off hands make remember from forbidden not rule important")
	softStarts = wordSet("should no not only without keep instead prefer rather ensure stop use at")
)

func wordSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

// mayHave reports whether s has one of some words, or is not ASCII. It spares most
// sentences a pattern, which takes ten times as long.
func mayHave(s string, words map[string]bool) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if words[word] || strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return true
		}
	}
	return false
}

// HoldsRule reports whether p has a line of prose that sounds like a rule.
func (p Passage) HoldsRule() bool {
	return p.Pasted && slices.ContainsFunc(strings.Split(text.Head(p.Text, 8<<10), "\n"), func(line string) bool {
		return prose(line) > 0.8 && !indented(line) && tagOf(line) == "" && !logLine().MatchString(line) && SoundsLikeRule(line)
	})
}

// Passages splits a turn into what was typed and what was pasted. In doubt a
// line counts as typed, since pasted text is the first to be shortened.
func Passages(turn string) []Passage {
	lines := strings.SplitAfter(turn, "\n")
	pasted := make([]bool, len(lines))
	fenced, tagged := false, logTags(lines)
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		fence := strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1
		continues := i > 0 && pasted[i-1]
		switch {
		case fenced || fence || tagged[tagOf(line)] || logLine().MatchString(text.Head(trimmed, 120)):
			pasted[i] = true
		case trimmed == "":
			pasted[i] = continues
		case isListItem(trimmed) || !indented(line) && len(trimmed) < 400 && SoundsLikeRule(trimmed) && prose(trimmed) > 0.3:
		case continues && indented(line):
			pasted[i] = true
		default:
			pasted[i] = len(lines) > 1 && prose(trimmed) < 0.5 || len(trimmed) > 400 && prose(trimmed) < 0.3
		}
		fenced = fenced != fence
	}

	var passages []Passage
	for start, end := 0, 1; start < len(lines); end++ {
		if end == len(lines) || pasted[end] != pasted[start] {
			passages, start = append(passages, Passage{strings.Join(lines[start:end], ""), pasted[start]}), end
		}
	}
	return passages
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

func indented(line string) bool {
	return strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
}

func isListItem(line string) bool {
	bullet, _, ok := strings.Cut(line, " ")
	return ok && (bullet == "-" || bullet == "*" || len(bullet) > 1 && len(bullet) < 4 && strings.Trim(bullet, "0123456789") == ".")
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
		run := trail.Step{Kind: trail.Command, Text: command, Source: "pasted by the user", Session: turn.Session, Ref: turn.Ref, Dir: turn.Session.Dir}
		run.Finish(trail.ExitUnknown, rest)
		return run, run.Outcome != trail.Unknown
	}
	return trail.Step{}, false
}
