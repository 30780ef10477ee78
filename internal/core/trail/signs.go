package trail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/text"
)

// A sign is what a line of output shows.
type sign int

const (
	signPass      sign = iota // tests passed, or the command said that it exited 0
	signBlocked               // a sandbox, the network or a missing program stopped it
	signTestFail              // a test failed
	signDiagnosis             // a compiler or a linter points at a line
	signTestLog               // a test printed this; it matters only if one failed
	signException             // an error was printed, which passing tests do too
	signVerdict               // it failed, with no detail
	signSkip
	signCount
)

// patterns holds the forms in which common compilers, linters and test runners
// report. A line has the first sign that matches; a skip can come with any. Each is
// compiled when it is first needed, which in a hook most are not.
var patterns = func() (p [signCount]func() *regexp.Regexp) {
	const some = `(^|[^\w.])[1-9]\d* (\w+ )?`
	for s, pattern := range [signCount]string{
		signPass: `^(ok\s+\S|OK\b|(--- )?PASS\b|[✓✔] |Passed!|test result: ok)|BUILD SUCCESS|All tests passed|^(# |ℹ )fail 0$|` +
			`(?i:^\W*(exit|rc|status)( code)?\W+0\W*$)`,
		signBlocked: `(?i)operation not permitted|no such host|could not resolve host|network is unreachable|` +
			`\b(EPERM|ENOTFOUND|EAI_AGAIN)\b|read-only file system|command not found|sandbox.{0,20}denied|^\(eval\):\d+: `,
		signTestFail: `^(--- FAIL|FAIL:?\s+\S|FAILED\s+\S|not ok \d|[✗✕×] \S|● .* › |\(fail\) |rspec \S+:\d|E {3}\S|panic: |FAILURES!|Failed!)|` +
			`^test \S+ \.\.\. FAILED|\bAssertionError\b|^(# |ℹ )fail [1-9]|\b(Failures|Failed|Errors): +[1-9]|` + some + `(failed|failing|failures?|fail)\b($|[^ ]| [^a-z]| in )`,
		signDiagnosis: `^\S+\.go:\d+:\d+: |^\S+\.\w+(:\d+(:\d+)?:?|\(\d+,\d+\):) (- )?(fatal )?error\b|^\d+:\d+\s+error\s|` +
			`^\S+\.py:\d+:\d+: [A-Z]+\d+|^error(\[\w+\]| TS\d+): `,
		signTestLog:   `^\S*_test\.go:\d+: `,
		signException: `^(error|fatal): |^\[?[\w.]*(Error|Exception): |^Traceback \(`,
		signVerdict: `^FAIL(ED|URE)?\b|^npm (ERR!|error)|ELIFECYCLE|^ERROR task failed|^make(\[\d+\])?: \*\*\*|BUILD FAIL|^Failed to compile|` +
			`^[1-9]\d* issues?:|\b[1-9]\d* errors?\b($|[^ ]| in )|(?i:^\W*(exit|rc|status)( code)?\W+[1-9]\d*\W*$)`,
		signSkip: `^--- SKIP|` + some + `skipped\b`,
	} {
		p[s] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	}
	return p
}()

// tally matches a summary like "12 passed", which may share a line with failures.
var tally = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w.])([1-9]\d* (\w+ )?(passed|passing|pass)|0 failures)\b|\bFailures: 0, Errors: 0`)
})

// worthMatching spares most lines the patterns, which are slow.
func worthMatching(line string) bool {
	lower := strings.ToLower(line)
	return strings.HasPrefix(line, "E ") || slices.ContainsFunc([]string{
		"fail", "err", "pass", "ok", "not ", "no such", "skip", ".go:", ".py:", "panic", "exception", "traceback", "issue", "***", "fatal",
		"rspec ", "eperm", "enotfound", "eai_", "unreachable", "read-only", "denied", "elifecycle", "(eval)", "success", "exit", "rc=", "status",
		"✗", "✕", "×", "●", "✓", "✔",
	}, func(hint string) bool { return strings.Contains(lower, hint) })
}

// signs holds the first few lines of some output that show each sign.
type signs [signCount][]string

func scan(output string) (s signs) {
	keep := func(which sign, line string) {
		if line = text.Head(line, 240); len(s[which]) < 6 && !slices.Contains(s[which], line) {
			s[which] = append(s[which], line)
		}
	}
	afterTest := false // the line before named a failed test, so this one may say why
	for line := range strings.Lines(output) {
		line = text.Head(untagged(line), 400)
		if afterTest && strings.Contains(line, ": ") {
			keep(signTestFail, line)
		} else if worthMatching(line) {
			if i := slices.IndexFunc(patterns[:signSkip], func(re func() *regexp.Regexp) bool { return re().MatchString(line) }); i >= 0 {
				keep(sign(i), line)
			} else if tally().MatchString(line) {
				keep(signPass, line)
			}
			if strings.Contains(strings.ToLower(line), "skip") && patterns[signSkip]().MatchString(line) {
				keep(signSkip, line)
			}
		}
		afterTest = strings.HasPrefix(line, "--- FAIL")
	}
	return s
}

func (s signs) has(which sign) bool { return len(s[which]) > 0 }

func (s signs) failure() bool {
	return s.has(signTestFail) || s.has(signDiagnosis) || s.has(signVerdict) || !s.has(signPass) && (s.has(signException) || s.has(signBlocked))
}

// telling returns the lines of output that say what went wrong, the most exact first.
func (s signs) telling(output string) []string {
	lines := slices.Concat(s[signDiagnosis], s[signTestFail])
	if s.has(signTestFail) {
		lines = append(lines, s[signTestLog][:min(2, len(s[signTestLog]))]...)
	}
	if lines = slices.Concat(lines, s[signBlocked], s[signException]); len(lines) > 0 || !s.has(signVerdict) {
		return lines[:min(10, len(lines))]
	}
	// A bare verdict tells little; what led up to it may.
	before, _, _ := strings.Cut(output, strings.TrimSuffix(s[signVerdict][0], " …"))
	return []string{s[signVerdict][0], text.Tail(cmp.Or(strings.TrimSpace(before), strings.TrimSpace(output)), 300)}
}

// untagged drops the "[task] " that task runners put before each line.
func untagged(line string) string {
	line = strings.TrimSpace(line)
	if tag, rest, ok := strings.Cut(line, "] "); ok && strings.HasPrefix(tag, "[") && !strings.Contains(tag, " ") {
		return strings.TrimSpace(rest)
	}
	return line
}

// ShowsPass reports whether output says that tests passed.
func ShowsPass(output string) bool { return scan(output).has(signPass) }

// ShowsDiagnosis reports whether output has a compiler's or a linter's complaint about a line.
func ShowsDiagnosis(output string) bool { return scan(output).has(signDiagnosis) }
