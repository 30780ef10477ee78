package trail

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/baton/baton/internal/secret"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/text"
)

// The exit statuses that a reader gives when the transcript has no number.
const (
	ExitUnknown = -1 // the command ended
	ExitRunning = -2 // the command goes on in the background
)

// Finish records more output of a command, and judges it if it has ended.
func (s *Step) Finish(exit int, output string) {
	script := shell.Parse(s.Text, s.Dir)
	looks := script.OnlyLooks()
	if looks {
		output = ""
	}
	// Failures are announced at the start of long output or at its end.
	output = text.Ends(secret.Redact(text.Plain(s.Output+"\n"+output)), 128<<10)
	seen := scan(output)
	s.Exit, s.Skipped, s.Tested = max(exit, 0), s.Skipped || seen.skipped, seen.testFailure
	isCheck := len(script.Checks()) > 0

	switch {
	case exit == ExitRunning:
		s.Outcome, s.Background = Running, true
	case looks, exit == 1 && script.EndsInSearch() && !seen.failure:
		s.Outcome = OK
	case exit == 0 && (!script.HidesFailure() || !seen.failure):
		s.Outcome = OK
	case exit == ExitUnknown && (!isCheck || !seen.failure):
		s.Outcome = Unknown
	case seen.blocked && !seen.testFailure, exit == 126, exit == 127:
		s.Outcome = Blocked
	default:
		s.Outcome = Failed
	}
	if s.Outcome == OK || len(seen.telling) == 0 {
		s.Output = text.Ends(strings.TrimSpace(output), 600)
	} else {
		s.Output = strings.Join(seen.telling, "\n")
	}
}

// signs is what the lines of some output show.
type signs struct {
	failure, testFailure, blocked, skipped bool
	telling                                []string // the lines that say what went wrong, the most exact first
}

// The forms in which common compilers, linters and test runners report.
var patterns = sync.OnceValue(func() (p struct{ test, diagnostic, testLog, verdict, blocked, skipped *regexp.Regexp }) {
	p.test = regexp.MustCompile(`^(--- FAIL|FAIL:?\s+\S|FAILED\s+\S|not ok \d|[✗✕×●] \S|\(fail\) |rspec \S+:\d|E {3}\S|panic: )|` +
		`^test \S+ \.\.\. FAILED|\bAssertionError\b|(^|[^\w.])[1-9]\d* (\w+ )?(failed|failing|failures?)\b`)
	p.diagnostic = regexp.MustCompile(`^\S+\.go:\d+:\d+: |^\S+\.\w+(:\d+(:\d+)?:?|\(\d+,\d+\):) (- )?(fatal )?error\b|^\d+:\d+\s+error\s|` +
		`^\S+\.py:\d+:\d+: [A-Z]+\d+|^error(\[\w+\]| TS\d+)?: |^\[?[\w.]*(Error|Exception): `)
	p.testLog = regexp.MustCompile(`^\S*_test\.go:\d+: `) // a failure only in a test that failed
	p.verdict = regexp.MustCompile(`^FAIL(ED|URE)?\b|^Traceback \(|^npm (ERR!|error)|ELIFECYCLE|^ERROR task failed|^make(\[\d+\])?: \*\*\*|` +
		`BUILD FAIL|^Failed to compile|^[1-9]\d* issues?:|\b[1-9]\d* errors?\b|^fatal: `)
	p.blocked = regexp.MustCompile(`(?i)operation not permitted|no such host|could not resolve host|network is unreachable|` +
		`\b(EPERM|ENOTFOUND|EAI_AGAIN)\b|read-only file system|command not found|sandbox.{0,20}denied|^\(eval\):\d+: `)
	p.skipped = regexp.MustCompile(`^--- SKIP|(^|[^\w.])[1-9]\d* (\w+ )?skipped\b`)
	return p
})

// worthMatching spares most lines the patterns, which are slow.
func worthMatching(line string) bool {
	lower := strings.ToLower(line)
	return strings.HasPrefix(line, "E ") || slices.ContainsFunc([]string{
		"fail", "err", "not ", "no such", "skip", ".go:", ".py:", "panic", "exception", "traceback", "issue", "***", "fatal", "rspec ",
		"eperm", "enotfound", "eai_", "unreachable", "read-only", "denied", "elifecycle", "(eval)", "✗", "✕", "×", "●",
	}, func(hint string) bool { return strings.Contains(lower, hint) })
}

func scan(output string) signs {
	var (
		s              signs
		exact, logged, general []string
		sawTest        bool // the line before named a failed test, so this one may say why
	)
	keep := func(list *[]string, line string, most int) {
		if line = text.Head(line, 240); len(*list) < most && !slices.Contains(*list, line) {
			*list = append(*list, line)
		}
	}
	for line := range strings.Lines(output) {
		line = untagged(line)
		explains := sawTest && strings.Contains(line, ": ")
		if sawTest = false; !explains && !worthMatching(line) {
			continue
		}
		p, start := patterns(), text.Head(line, 400)
		s.skipped = s.skipped || p.skipped.MatchString(start)
		switch {
		case p.blocked.MatchString(start):
			s.blocked, s.failure = true, true
			keep(&exact, line, 8)
		case p.test.MatchString(start):
			s.testFailure, s.failure, sawTest = true, true, strings.HasPrefix(line, "--- FAIL")
			keep(&exact, line, 8)
		case explains, p.diagnostic.MatchString(start):
			s.failure = true
			keep(&exact, line, 8)
		case p.testLog.MatchString(start):
			keep(&logged, line, 2)
		case p.verdict.MatchString(start):
			s.failure = true
			keep(&general, line, 3)
		}
	}
	if s.testFailure {
		exact = append(exact, logged...)
	}
	if s.telling = exact; len(exact) == 0 && len(general) > 0 {
		// A bare verdict tells little; what led up to the first one may.
		before, _, _ := strings.Cut(output, strings.TrimSuffix(general[0], " …"))
		s.telling = append(general, text.Tail(strings.TrimSpace(cmp.Or(strings.TrimSpace(before), output)), 300))
	}
	return s
}

// untagged drops the "[task] " that task runners put before each line.
func untagged(line string) string {
	line = strings.TrimSpace(line)
	if tag, rest, ok := strings.Cut(line, "] "); ok && strings.HasPrefix(tag, "[") && !strings.Contains(tag, " ") && tag != "[ERROR" {
		return strings.TrimSpace(rest)
	}
	return line
}

// Verdict says how a command ended, with the telling part of its output.
func (s Step) Verdict() string {
	verdict := string(s.Outcome)
	switch {
	case s.Outcome == "":
		verdict = "no result"
	case s.Outcome == Failed && s.Exit != 0:
		verdict = "failed, exit " + strconv.Itoa(s.Exit)
	}
	return strings.TrimSpace(verdict + "\n" + s.Output)
}
