package trail

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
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

// Parts that several patterns share.
const (
	someTests = `(^|[^\w.])[1-9]\d* (\w+ )?`            // "3 " or "3 tests "
	exitLabel = `^\W*((exit|status)( code)?\W+|rc=\W*)` // what a script prints before an exit status
)

// linePatterns holds the forms in which common compilers, linters and test runners report.
// A line has the sign of the first that matches.
//
// All output of all commands is tried against them, so each branch should have a literal word
// by which [pattern.Pattern] can pass over most lines. That is why (✓ |✔ ) is not a class.
var linePatterns = []struct {
	sign    sign
	pattern pattern.Pattern
}{
	{signPass, pattern.New(`^(ok\s+\S|OK\b|(--- )?PASS\b|(✓ |✔ )|Passed!|test result: ok)|` +
		`BUILD SUCCESS|All tests passed|^(# |ℹ )fail 0$|(?i:` + exitLabel + `0\W*$)`)},
	{signBlocked, pattern.New(`(?i)operation not permitted|no such host|could not resolve host|` +
		`network is unreachable|\b(EPERM|ENOTFOUND|EAI_AGAIN)\b|read-only file system|command not found|` +
		`sandbox.{0,20}denied|^\(eval\):\d+: `)},
	{signTestFail, pattern.New(`^(--- FAIL|FAIL:?\s+\S|FAILED\s+\S|not ok \d|(✗ |✕ |× )\S|● .* › |\(fail\) |` +
		`rspec \S+:\d|E   \S|panic: |FAILURES!|Failed!)|` +
		`^test \S+ \.\.\. FAILED|\bAssertionError\b|^(# |ℹ )fail [1-9]|\b(Failures|Failed|Errors): +[1-9]|` +
		someTests + `(failed|failing|failures?|fail)\b($|[^ ]| [^a-z]| in )`)},
	{signDiagnosis, pattern.New(`^\S+\.go:\d+:\d+: |^\S+\.\w+(:\d+(:\d+)?:?|\(\d+,\d+\):) (- )?(fatal )?error\b|` +
		`^\d+:\d+\s+error\s|^\S+\.py:\d+:\d+: [A-Z]+\d+|^error(\[\w+\]| TS\d+): `)},
	{signTestLog, pattern.New(`^\S*_test\.go:\d+: `)},
	{signException, pattern.New(`^(error|fatal): |^\[?[\w.]*(Error|Exception): |^Traceback \(`)},
	{signVerdict, pattern.New(`^FAIL(ED|URE)?\b|^npm (ERR!|error)|ELIFECYCLE|^ERROR task failed|` +
		`^make(\[\d+\])?: \*\*\*|BUILD FAIL|^Failed to compile|^[1-9]\d* issues?:|` +
		`\b[1-9]\d* errors?\b($|[^ ]| in )|(?i:` + exitLabel + `[1-9]\d*\W*$)`)},
	// A count such as "12 passed" comes last, since it may share a line with failures.
	{signPass, pattern.New(`(^|[^\w.])([1-9]\d* (\w+ )?(passed|passing|pass)|0 failures)\b|` +
		`\bFailures: 0, Errors: 0`)},
}

// skipPattern is tried apart from the others, since a line with any sign may also count skipped tests.
var skipPattern = pattern.New(`^--- SKIP|` + someTests + `skipped\b`)

// signs holds the first few lines of some output that show each sign.
type signs [signCount][]string

// scan finds the signs in a command's output.
func scan(output string) signs {
	var s signs
	afterTest := false // the line before named a failed test, so this one may say why
	for line := range strings.Lines(output) {
		line = text.Head(untagged(line), 400)
		if afterTest && strings.Contains(line, ": ") {
			s.keep(signTestFail, line)
		} else {
			s.read(line)
		}
		afterTest = strings.HasPrefix(line, "--- FAIL")
	}
	return s
}

func (s *signs) read(line string) {
	prepared := pattern.Prepare(line)
	for _, p := range linePatterns {
		if p.pattern.Matches(prepared) {
			s.keep(p.sign, line)
			break
		}
	}
	if skipPattern.Matches(prepared) {
		s.keep(signSkip, line)
	}
}

func (s *signs) keep(which sign, line string) {
	const most = 6
	line = text.Head(line, 240)
	if len(s[which]) < most && !slices.Contains(s[which], line) {
		s[which] = append(s[which], line)
	}
}

func (s signs) has(which sign) bool { return len(s[which]) > 0 }

// failure reports whether the output shows a failure. An error beside a pass does not count.
func (s signs) failure() bool {
	if s.has(signTestFail) || s.has(signDiagnosis) || s.has(signVerdict) {
		return true
	}
	return !s.has(signPass) && (s.has(signException) || s.has(signBlocked))
}

// checkFailed reports whether the output shows a failure that is a check's, and not just any command's.
func (s signs) checkFailed() bool {
	ofCheck := func(line string) bool { return line == "FAIL" || strings.HasPrefix(line, "make") }
	return s.has(signTestFail) || s.has(signDiagnosis) || slices.ContainsFunc(s[signVerdict], ofCheck)
}

// telling returns the lines of output that say what went wrong, the most exact first.
func (s signs) telling(output string) []string {
	lines := slices.Concat(s[signDiagnosis], s[signTestFail])
	if s.has(signTestFail) {
		lines = append(lines, s[signTestLog][:min(2, len(s[signTestLog]))]...)
	}
	lines = slices.Concat(lines, s[signBlocked], s[signException])
	if len(lines) > 0 || !s.has(signVerdict) {
		return lines[:min(10, len(lines))]
	}
	// A bare verdict tells little; what led up to it may.
	before, _, _ := strings.Cut(output, strings.TrimSuffix(s[signVerdict][0], " …"))
	leadUp := cmp.Or(strings.TrimSpace(before), strings.TrimSpace(output))
	return []string{s[signVerdict][0], text.Tail(leadUp, 300)}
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
