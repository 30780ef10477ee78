package watch

import (
	"bytes"
	"io"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// A runner is the line in which a test runner sums up. If the patterns have a group, it names what
// was tested. A test's own words, such as "FAIL: as expected" or "3 failed logins", fit none.
type runner struct {
	fails, passes func() *regexp.Regexp
	counts        bool // as in "1 failed, 2 passed"
}

func newRunner(fails, passes string) runner {
	return runner{fails: pattern.Lazy(`^` + fails), passes: pattern.Lazy(`^` + passes)}
}

func counting(fails, passes string) runner {
	r := newRunner(fails, passes)
	r.counts = true
	return r
}

const (
	some        = `[1-9]\d*`
	pytestStart = `[= ]*(?:\d+ \w+, )*`
	pytestEnd   = `(?:, \d+ [\w ]+)* in [\d.]+ ?s(?:econds)?(?: \([\d:]+\))?[= ]*$`
	jestStart   = ` *(Tests|Test Suites|Test Files):? +`
	countsStart = `\d+ (examples?|tests?|runs), (?:\d+ assertions, )?`
	mavenStart  = `(?:\[\w+\] )?Tests run: \d+, `
	mavenEnd    = `, Skipped: \d+(?:, Flakes: \d+)?$`
)

var runners = []runner{
	newRunner(`FAIL\t(\S+)(?:\t[\d.]+s| \[\w+ failed\])?$`, `ok +\t(\S+)`), // go test, of a package
	newRunner(`--- FAIL: (?:Test|Example|Fuzz)\S*(?: \([\d.]+s\))?$`, `(?:ok +\t\S|PASS$)`),
	counting(pytestStart+some+` (?:failed|errors?)`+pytestEnd, pytestStart+`\d+ passed`+pytestEnd),
	counting(jestStart+some+` failed(?:,| \|| \(|$)`, jestStart+`(?:\d+ \w+, )*\d+ passed`), // and vitest
	counting(`test result: FAILED\.`, `test result: ok\.`),                                  // cargo
	newRunner(`FAILED \((?:failures|errors)=`, `OK(?: \(.*\))?$`),                           // unittest
	newRunner(countsStart+`(?:`+some+` failures?|0 failures, `+some+` errors?)(?:,|$)`, countsStart+`0 failures`),
	newRunner(`  `+some+` failing$`, `  \d+ passing \(`),   // mocha
	newRunner(`(?:#|ℹ) fail `+some+`$`, `(?:#|ℹ) fail 0$`), // node --test
	newRunner(mavenStart+`Failures: (?:`+some+`, Errors: \d+|0, Errors: `+some+`)`+mavenEnd,
		mavenStart+`Failures: 0, Errors: 0`+mavenEnd),
	newRunner(`Failed! +- Failed: .* - (\S+)`, `Passed! +- Failed: .* - (\S+)`),  // dotnet
	newRunner(`FAILURES!$`, `OK \(\d+ tests?, `),                                 // PHPUnit
	newRunner(`\d+% tests passed, `+some+` tests failed`, `100% tests passed`),   // CTest
	newRunner(`\S+\.[cm]?tsx?\(\d+,\d+\): error TS\d+: `, `.* Found 0 errors\.`), // tsc, which has no other summary
}

// goTest is the index of the runner whose failures name no package.
const goTest = 1

var (
	failedCount = pattern.Lazy(`(\d+) (?:failed|errors?)\b`)
	passedCount = pattern.Lazy(`(\d+) passed\b`)
)

// Limits on what a [Tally] holds.
const (
	maxLine     = 1 << 10
	maxFailures = 1000
)

// A Tally reads all of a command's output for test runners' summaries. Its zero value is ready to use.
type Tally struct {
	failures map[failure]bool // those that no later try has made good
}

type failure struct {
	runner         int
	what           string
	failed, passed int // both are 0 if the runner does not count so
}

// Failed reports whether a runner summed up a failure, and did not pass on another try.
func (t *Tally) Failed() bool { return len(t.failures) > 0 }

// Stream returns a writer for one stream of the output. Close reads a last line that has no end.
// The streams of a tally must not be written to at once.
func (t *Tally) Stream() io.WriteCloser { return &stream{tally: t} }

type stream struct {
	tally        *Tally
	line         []byte
	afterPackage bool // the line before was go test's on a package that did not fail
}

func (s *stream) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		s.line = append(s.line, part[:min(len(part), maxLine-len(s.line))]...)
		if part[len(part)-1] == '\n' {
			s.endLine()
		}
	}
	return len(p), nil
}

func (s *stream) Close() error {
	s.endLine()
	return nil
}

func (s *stream) endLine() {
	has := func(part string) bool { return bytes.Contains(s.line, []byte(part)) }
	mayFail := has("ail") || has("FAIL") || has("error") || has("Errors")
	if mayFail || s.tally.Failed() && (has("ass") || has("ok") || has("OK") || has("PASS")) {
		s.tally.read(strings.TrimRight(text.Plain(string(s.line)), " \r\n"), s.afterPackage)
	}
	s.afterPackage = bytes.HasPrefix(s.line, []byte("ok  \t")) || bytes.HasPrefix(s.line, []byte("?   \t"))
	s.line = s.line[:0]
}

func (t *Tally) read(line string, afterPackage bool) {
	if line == "FAIL" && afterPackage { // tail may have dropped the package that failed
		t.add(failure{runner: goTest})
	}
	for i, r := range runners {
		failed := r.fails().FindStringSubmatch(line)
		if failed != nil {
			f := failure{runner: i, what: strings.Join(failed[1:], "")}
			if r.counts {
				f.failed, f.passed = count(failedCount(), line), count(passedCount(), line)
			}
			t.add(f)
			continue
		}
		passed := r.passes().FindStringSubmatch(line)
		if passed != nil {
			t.pass(i, strings.Join(passed[1:], ""), count(passedCount(), line))
		}
	}
}

func (t *Tally) add(f failure) {
	if t.failures == nil {
		t.failures = map[failure]bool{}
	}
	if len(t.failures) < maxFailures {
		t.failures[f] = true
	}
}

// pass forgets the failures at which a pass may be another try. Where tests are counted, that has
// run all of them again, or those that failed. Any other number is of another suite.
func (t *Tally) pass(runner int, what string, passed int) {
	maps.DeleteFunc(t.failures, func(f failure, _ bool) bool {
		sameTests := f.failed == 0 || passed == f.failed || passed == f.failed+f.passed
		return f.runner == runner && f.what == what && sameTests
	})
}

// count returns the sum of the numbers that re finds in line.
func count(re *regexp.Regexp, line string) (sum int) {
	for _, m := range re.FindAllStringSubmatch(line, -1) {
		n, _ := strconv.Atoi(m[1])
		sum += n
	}
	return sum
}
