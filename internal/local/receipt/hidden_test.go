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
		"sh t.sh 1 2>&1 | tail -5":                     false,
		"sh t.sh 1; echo done":                         false,
		"./t.sh 1 || true":                             false,
		"t.sh 1 && echo ok || echo no":                 false,
		"t.sh 1; t.sh 0":                               false,
		"t.sh 1 & wait":                                false,
		"(echo a; exit 1) | cat":                       false,
		"false | cat":                                  false,
		"if t.sh 1; then echo a; else echo b; fi":      false,
		"if ! t.sh 1; then echo a; fi":                 false,
		"for n in 1 0; do t.sh $n; done":               false,
		"for n in 1 1; do t.sh $n && break; :; done":   false,
		`out=$(t.sh 1); echo "$out"`:                   false,
		"cd nowhere && t.sh 0; true":                   false,
		"sh -c 't.sh 1 | cat'":                         false,
		"f() { t.sh 1 | cat; }; f":                     false,
		"t.sh 1 <<E | cat\na\nE":                       false,
		"t.sh 1; echo $?":                              false,
		"test -e nothing; echo done":                   false,
		"diff t.sh git | head -1":                      false,
		"jest | head -1":                               false,
		"echo 'pytest bad | cat' >all; sh all":         false,
		"t.sh 0 2>&1 | tail -5":                        true,
		"yes | t.sh 0":                                 true,
		"flood | head -1":                              true,
		"t.sh 0 | grep -v x | cat":                     true,
		"! t.sh 1; echo done":                          true,
		"t.sh 1 || t.sh 0":                             true,
		"t.sh 3; test $? = 3":                          true,
		"t.sh 1 && exit 1; true":                       true,
		"rm nothing; git a b bad || true; t.sh 0":      true,
		"test -e nothing && rm nothing; t.sh 0":        true,
		"for n in 1 0; do t.sh $n && break; done":      true,
		"git a b bad 2>&1 | grep -q rejected":          true,
		"grep nothing t.sh | wc -l":                    true,
		"sleep 9 & t.sh 0; kill $!":                    true,
		"echo 'FAIL: as expected'; t.sh 0; echo 'ok' ": true,
	} {
		if got := b.run(true, "sh", "-c", script); got.met != want || got.exit != 0 {
			t.Errorf("%s: got %+v, want exit 0 and met %v", script, got, want)
		}
	}
	if b.run(true, "env", "A=1", "bash", "-o", "nounset", "-ec", "t.sh $1 | cat", "name", "1").met {
		t.Error("a script with options and arguments was not watched")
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
