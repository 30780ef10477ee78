//go:build unix

package receipt_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/local/receipt"
)

// programs stand in for a test runner, git and curl. Each passes if its last argument ends in "good",
// and notes in the file "truth" what it did. flood prints more than a pipe holds.
var programs = map[string]string{
	"pytest": `case $1 in *good) echo "$1 0" >>truth; echo '3 passed in 0.1s';;
		*) echo "$1 1" >>truth; echo '1 failed, 2 passed in 0.1s'; exit 1;; esac`,
	"git": `echo 'To a.example:shop' >&2
		case $3 in *good) echo "$3 0" >>truth; echo " * [new branch] $3 -> $3" >&2;;
		*) echo "$3 1" >>truth; echo " ! [rejected] $3 -> $3" >&2; exit 1;; esac`,
	"curl": `case $4 in *good) echo "$4 0" >>truth; status=201 body='{"id":1}';;
		*) echo "$4 1" >>truth; status=401 body='{"error":"no"}';; esac
		case $1$status in -sf401) exit 22;; -si*) echo "HTTP/2 $status";; esac; echo "$body"`,
	"jest":  `seq 100000; exit 1`,
	"flood": `exec seq 100000`,
	"t.sh":  `exit $1`,
	"u.sh":  `echo usage; exit $1`,
	"npm":   `case $2 in --watch) exec yes 1 passed;; esac; echo 'Tests: 3 passed'`,
	"go":    `printf -- '--- FAIL: TestX (0.00s)\nFAIL\tshop/a\t0.1s\nFAIL\n'; exit 1`,
	"tox":   `echo '1 failed in 0.1s'; echo '40 passed in 2s'`,
}

type bench struct {
	*testing.T
	dir string
}

func newBench(t *testing.T) bench {
	b := bench{t, t.TempDir()}
	for name, script := range programs {
		if err := os.WriteFile(filepath.Join(b.dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

// A play is what a real shell made of a script.
type play struct {
	exit          int
	met           bool
	output, truth string
}

func (b bench) run(watched bool, argv ...string) play {
	b.Helper()
	truth := filepath.Join(b.dir, "truth")
	_ = os.Remove(truth)
	var output bytes.Buffer
	c := receipt.Command{Argv: argv, Dir: b.dir, Env: []string{"PATH=" + b.dir + ":/usr/bin:/bin"}}
	c.Stdout, c.Stderr = &output, &output
	start := receipt.Exec
	if watched {
		start = receipt.Test
	}
	r, err := start(b.Context(), c)
	if err != nil {
		b.Fatal(err)
	}
	noted, _ := os.ReadFile(truth)
	return play{r.Exit, r.Receipt(".", receipt.Expectation{}).Run.Met, output.String(), "\n" + string(noted)}
}

func TestAHiddenFailureIsNoPass(t *testing.T) {
	b := newBench(t)
	for script, want := range map[string]bool{
		"sh t.sh 1 2>&1 | tail -5":                             false,
		"sh t.sh 1; echo done":                                 false,
		"./t.sh 1 || true":                                     false,
		"t.sh 1 && echo ok || echo no":                         false,
		"t.sh 1; t.sh 0":                                       false,
		"t.sh 1 & wait":                                        false,
		"(echo a; exit 1) | cat":                               false,
		"false | cat":                                          false,
		"if t.sh 1; then echo a; else echo b; fi":              false,
		"if ! t.sh 1; then echo a; fi":                         false,
		"for n in 1 0; do t.sh $n; done":                       false,
		"for n in 1 1; do t.sh $n && break; :; done":           false,
		`out=$(t.sh 1); echo "$out"`:                           false,
		"cd nowhere && t.sh 0; true":                           false,
		"sh -c 't.sh 1 | cat'":                                 false,
		"f() { t.sh 1 | cat; }; f":                             false,
		"t.sh 1 <<E | cat\na\nE":                               false,
		"t.sh 1; echo $?":                                      false,
		"test -e nothing; echo done":                           false,
		"diff t.sh git | head -1":                              false,
		"jest | head -1":                                       false,
		"echo 'pytest bad | cat' >all; sh all":                 false,
		"npm test --watch | grep -m1 passed":                   false,
		"echo 'go test | tail -5; echo finished' >all; sh all": false,
		"echo 'go test | cat; seq 100000' >all; sh all":        false,
		"eval 't.sh 1 | tail'":                                 false,
		"eval t.sh 1; echo done":                               false,
		"go test >/dev/null || npm test":                       false,
		"pytest a/bad >/dev/null || pytest b/good":             false,
		"t.sh 1 || u.sh 0":                                     false,
		"t.sh 1 || grep -q exit t.sh":                          false,
		"t.sh 1 || true; t.sh 0 || true":                       false,
		"t.sh 1 || true; git a b good":                         false,
		"u.sh 1 | grep -v noise":                               false,
		"u.sh 1 | grep -E 'usage|passed'":                      false,
		"u.sh 0 | grep -q other; echo done":                    false,
		"git a b bad || true; cmp t.sh u.sh; echo done":        false,
		"pytest bad | grep -q passed":                          false,
		"sh u.sh 2 2>&1 | grep -q usage":                       true,
		"u.sh 2 | grep usage":                                  true,
		"u.sh 2 | grep --quiet usage; echo done":               true,
		"echo usage >want; u.sh 2 | diff - want":               true,
		"git a b bad || true; cmp t.sh t.sh":                   true,
		"git a b bad || true && pytest good":                   true,
		"t.sh 0; git a b bad || true":                          true,
		"t.sh 1 || true; test -e t.sh":                         true,
		"! go test":                                            true,
		"go test; test $? = 1":                                 true,
		"tox | cat":                                            true,
		"pytest good/bad || pytest good":                       true,
		"eval 't.sh 0 | tail'":                                 true,
		"t.sh 0 2>&1 | tail -5":                                true,
		"yes | t.sh 0":                                         true,
		"flood | head -1":                                      true,
		"t.sh 0 | grep -v x | cat":                             true,
		"! t.sh 1; echo done":                                  true,
		"t.sh 1 || t.sh 0":                                     true,
		"t.sh 3; test $? = 3":                                  true,
		"t.sh 1 && exit 1; true":                               true,
		"rm nothing; git a b bad || true; t.sh 0":              true,
		"test -e nothing && rm nothing; t.sh 0":                true,
		"for n in 1 0; do t.sh $n && break; done":              true,
		"git a b bad 2>&1 | grep -q rejected":                  true,
		"grep nothing t.sh | wc -l":                            true,
		"sleep 9 & t.sh 0; kill $!":                            true,
		"echo 'FAIL: as expected'; t.sh 0; echo 'ok' ":         true,
	} {
		if got := b.run(true, "sh", "-c", script); got.met != want || got.exit != 0 {
			t.Errorf("%s: got %+v, want exit 0 and met %v", script, got, want)
		}
	}
	if b.run(true, "env", "A=1", "bash", "-o", "nounset", "-ec", "t.sh $1 | cat", "name", "1").met {
		t.Error("a script with options and arguments was not watched")
	}
}

func TestWatchingChangesNothingThatAScriptDoes(t *testing.T) {
	b := newBench(t)
	for _, script := range []string{
		"npm test --watch | head -1",
		"set -e; f() { t.sh 1; echo on; }; f; echo end",
		"set -e; eval 't.sh 1; echo on'; echo end",
		// The reader of the pipe must end before the job that waits for it can.
		"rm -f fifo; mkfifo fifo; { sh fifo >/dev/null 2>&1 & } | cat; echo : >fifo",
	} {
		plain, got := b.run(false, "sh", "-c", script), b.run(true, "sh", "-c", script)
		if got.exit != plain.exit || got.output != plain.output {
			t.Errorf("%s: watched %+v, and by itself %+v", script, got, plain)
		}
	}
}

func TestAnActionFailsOnlyOnClearEvidence(t *testing.T) {
	b := newBench(t)
	for script, want := range map[string]string{
		"t.sh 3 | tail -3":                              "status of 3",
		"t.sh 3 || true":                                "status of 3",
		"sh -c 't.sh 3 | cat'":                          "status of 3",
		"git tag v good && git push o bad 2>&1 | tail":  "status of 1",
		"pytest bad && git push o good; echo done":      "status of 1",
		"curl -sf a.example/a -d bad | cat":             "status of 22",
		"curl -s localhost:1/a -d bad":                  `refusal: {"error":"no"}`,
		"t.sh 0 | curl -si a.example/a -d bad":          "refusal: HTTP/2 401",
		"curl -s a.example/a -d good":                   "",
		"curl -s a.example/a -d bad >/dev/null":         "",
		"curl -si a.example/a -d bad; t.sh 0":           "",
		"t.sh 0 | tail -3":                              "",
		"t.sh 0; u.sh 1; echo done":                     "",
		"t.sh 1 || u.sh 0":                              "",
		"git push o bad || flood >/dev/null":            "",
		"git push o bad | cat; git push o good":         "",
		"pytest bad | cat; git push o good | cat":       "",
		"git push o good; git a b bad; echo done":       "",
		"for n in 1 0; do t.sh $n && break; done":       "",
		"git push o bad 2>&1 | grep -q rejected":        "",
		"flood | head -1":                               "",
		"test -e nothing; echo sent >>sent":             "",
		"u.sh 0; echo 'error: denied'; echo FAIL | cat": "",
	} {
		c := receipt.Command{Dir: b.dir, Env: []string{"PATH=" + b.dir + ":/usr/bin:/bin"}}
		c.Argv = []string{"sh", "-c", script}
		r, err := receipt.Act(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Failure(); r.Exit != 0 || (got == "") != (want == "") || !strings.HasSuffix(got, want) {
			t.Errorf("%s: exit %d and %q, want 0 and %q", script, r.Exit, got, want)
		}
	}
}

// A dice makes random command lines. Each command that matters has a word of its own.
type dice struct {
	*rand.Rand
	leaves []string // formats for that word
	joins  []string
	words  int
}

func (d *dice) pick(from ...string) string { return from[d.IntN(len(from))] }

func (d *dice) line(depth int) string {
	if depth == 0 || d.IntN(4) == 0 {
		d.words++
		word := fmt.Sprint("w", d.words, d.pick("good", "good", "bad"))
		return strings.ReplaceAll(d.pick(d.leaves...), "W", word) +
			d.pick("", "", "", " >/dev/null", " >/dev/null 2>&1", " 2>&1 | tail -1", " | cat", " | head -1")
	}
	join := strings.NewReplacer("A", d.line(depth-1), "B", d.line(depth-1))
	return join.Replace(d.pick(d.joins...))
}

// lines returns how many to try.
func lines(quick int) int {
	if longtest.Wanted() {
		return 8 * quick
	}
	return quick
}

var plainJoins = []string{
	"A; B", "A && B", "A && B", "( A ) && B", "{ A; } | cat; B", "{ A; B; } || true", "(set -e; A; B)",
	"(set -o pipefail; A; B)", "( A ) & wait; B",
}

// Whatever the line, a receipt is met only if no test failed in it, and always if all its commands passed.
// Watching a script changes neither its status nor what it does.
func TestReceiptsAgreeWithARealShell(t *testing.T) {
	b := newBench(t)
	d := &dice{Rand: rand.New(rand.NewPCG(4, 1)), leaves: []string{"pytest W", "pytest W", "echo W"}, joins: plainJoins}
	hidden := 0
	for range lines(40) {
		script := d.line(2)
		plain, got := b.run(false, "bash", "-c", script), b.run(true, "bash", "-c", script)
		failed := strings.Contains(got.truth, " 1\n")
		if got.exit != plain.exit || got.truth != plain.truth || got.output != plain.output {
			t.Errorf("%s: watched %+v, and by itself %+v", script, got, plain)
		}
		if got.met != (got.exit == 0 && !failed) {
			t.Errorf("%s: got %+v", script, got)
		}
		if failed && got.exit == 0 {
			hidden++
		}
	}
	if hidden < 5 {
		t.Errorf("only %d lines hid a failure", hidden)
	}
}

// Whatever the line, the trail calls an act done only if it happened, never says of one that happened
// that it failed or did not run, and calls a line of tests passed only if each ran and passed.
func TestTheTrailAgreesWithARealShell(t *testing.T) {
	b := newBench(t)
	d := &dice{
		Rand: rand.New(rand.NewPCG(3, 1)),
		leaves: []string{
			"pytest W", "pytest W", "git push o W", "git push o W", "echo W", "true", "false",
			"curl -s a.example/a -d W", "curl -sf a.example/a -d W", "curl -si a.example/a -d W",
		},
		joins: append([]string{
			"A || B", "A || B", "! { A; } && B", "if A; then B; fi", "if A; then :; else B; fi", "A || exit 1; B",
			"A && exit; B",
		}, plainJoins...),
	}
	seen := map[shell.Fate]int{}
	for range lines(150) {
		script := d.line(2)
		got := b.run(false, "bash", "-c", script)
		step := trail.Step{Kind: trail.Command, Text: script, Dir: b.dir}
		step.Finish(got.exit, got.output)
		parsed := shell.Parse(script, b.dir)
		truthOf := func(line string) (ran, passed bool) {
			word := "\n" + line[strings.LastIndexByte(line, ' ')+1:]
			return strings.Contains(got.truth, word+" "), strings.Contains(got.truth, word+" 0")
		}
		for i, act := range parsed.Acts() {
			ran, happened := truthOf(act.Line)
			fate := step.Acts[i]
			seen[fate]++
			if fate != shell.Unknown && happened != (fate == shell.Done) || fate == shell.NotRun && ran {
				t.Errorf("%s: %s is %s, after %+v", script, act.Line, fate, got)
			}
		}
		for _, check := range parsed.Checks() {
			if _, passed := truthOf(check.Line); step.Outcome == trail.OK && !passed {
				t.Errorf("%s: %s is taken to have passed, after %+v", script, check.Line, got)
			}
		}
	}
	if seen[shell.Done] < 20 || seen[shell.Failed] < 10 || seen[shell.NotRun] < 2 {
		t.Errorf("too few fates were told: %v", seen)
	}
}
