//go:build unix

package receipt_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
)

// printing returns a command that prints output.
func printing(t *testing.T, output string) receipt.Command {
	t.Helper()
	c := script(t, "cat")
	c.Stdin = strings.NewReader(output)
	return c
}

// judge reports whether a command ends as expected.
func judge(t *testing.T, c receipt.Command, expect receipt.Expectation) bool {
	t.Helper()
	pattern, err := expect.Pattern()
	check(t, err)
	if pattern != nil {
		c.Patterns = []*regexp.Regexp{pattern}
	}
	return run(t, c).Receipt(".", expect).Run.Met
}

func TestAReceiptRecordsTheRun(t *testing.T) {
	c := script(t, "echo out; echo err >&2; echo more; exit 2")
	entry := run(t, c).Receipt("api", receipt.Expectation{Exit: 2})
	if entry.Kind != ledger.Receipt || entry.Text != "sh -c 'echo out; echo err >&2; echo more; exit 2'" {
		t.Errorf("got %+v", entry)
	}
	got := entry.Run
	if got.Dir != "api" || got.OS != runtime.GOOS || got.Arch != runtime.GOARCH || !slices.Equal(got.Argv, c.Argv) {
		t.Errorf("the command is recorded as %+v", got)
	}
	if got.Exit != 2 || got.ExpectExit != 2 || !got.Met || got.Output != "out\nerr\nmore" {
		t.Errorf("the result is recorded as %+v", got)
	}
}

func TestTheCallerGetsTheBytesAndTheReceiptGetsRedactedText(t *testing.T) {
	printed := "\x1b[32mlogged in\x1b[0m with " + token + "\r\nas " + password + " to postgres on " + host + "\n"
	var stdout bytes.Buffer
	c := printing(t, printed)
	c.Env = append(c.Env, "DB_PASSWORD="+password, "PGPASSWORD=postgres", "DB_HOST="+host)
	c.Stdout = &stdout
	r := run(t, c)

	if stdout.String() != printed {
		t.Errorf("the caller got %q", &stdout)
	}
	want := "logged in with [redacted]\nas [redacted] to postgres on " + host
	if got := recorded(r); got.Output != want || got.OutputDigest != ledger.Sum([]byte(want+"\n")) {
		t.Errorf("the receipt has %+v, want the output %q and no digest of a secret", got, want)
	}
	if kept, cut := r.Stdout(); kept != want+"\n" || cut {
		t.Errorf("Stdout gives %q, %v", kept, cut)
	}
}

func TestOfLongOutputTheEndIsKept(t *testing.T) {
	var printed, stdout bytes.Buffer
	for i := range 40_000 {
		fmt.Fprintf(&printed, "line %d\n", i)
	}
	c := printing(t, printed.String())
	c.Stdout = &stdout
	r := run(t, c)

	if !bytes.Equal(stdout.Bytes(), printed.Bytes()) || recorded(r).OutputDigest != ledger.Sum(printed.Bytes()) {
		t.Error("the caller and the digest did not get all of the output")
	}
	kept, cut := r.Stdout()
	if !cut {
		t.Error("Stdout does not say that it was cut")
	}
	for limit, got := range map[int]string{4 << 10: recorded(r).Output + "\n", 16 << 10: kept} {
		end, marked := strings.CutPrefix(got, "… ")
		if !marked || len(end) > limit || len(end) < limit*3/4 || !strings.HasSuffix(printed.String(), end) {
			t.Errorf("want a marked end of about %d bytes, got %d: %.40q", limit, len(end), got)
		}
	}
}

func TestASecretAtTheCutIsNotKeptInPart(t *testing.T) {
	// The last 4 KiB begin in the middle of the token, and have no space near at which to cut.
	printed := "start " + token + "," + strings.Repeat("x", 4<<10-len(token)/2)
	if got := recorded(run(t, printing(t, printed))).Output; strings.Contains(got, token[len(token)-8:]) {
		t.Errorf("the receipt has a part of the token: %.60q", got)
	}
}

func TestStreamsThatGoToOneFile(t *testing.T) {
	for apart, wantStdout := range map[bool]string{false: "a\nb\nc\n", true: "a\nc\n"} {
		t.Run(fmt.Sprint("apart=", apart), func(t *testing.T) {
			c := script(t, "echo a; echo b >&2; echo c")
			log, err := os.Create(filepath.Join(c.Dir, "log"))
			check(t, err)
			c.Stdout = log
			c.Stderr = log
			c.SeparateStreams = apart
			if kept, _ := run(t, c).Stdout(); kept != wantStdout {
				t.Errorf("Stdout gives %q, want %q", kept, wantStdout)
			}

			check(t, log.Close())
			logged, err := os.ReadFile(log.Name())
			check(t, err)
			lines := strings.Fields(string(logged))
			if apart {
				slices.Sort(lines) // their order is not promised
			}
			if !slices.Equal(lines, []string{"a", "b", "c"}) {
				t.Errorf("the file has %q", logged)
			}
		})
	}
}

func TestJudging(t *testing.T) {
	for _, c := range []struct {
		name, source string
		expect       receipt.Expectation
		met          bool
	}{
		{"success", "true", receipt.Expectation{}, true},
		{"failure", "false", receipt.Expectation{}, false},
		{"expected failure", "exit 2", receipt.Expectation{Exit: 2}, true},
		{"unexpected success", "true", receipt.Expectation{Exit: 2}, false},
		{"a line among others", `printf 'a\nok 12\nb\n'`, receipt.Expectation{Output: `^ok \d+$`}, true},
		{"a part of a line", "echo not ok", receipt.Expectation{Output: "^ok$"}, false},
		{"no output", "true", receipt.Expectation{Output: "ok"}, false},
		{"the right output and the wrong status", "echo ok; false", receipt.Expectation{Output: "ok"}, false},
		{"standard error", "echo ok >&2", receipt.Expectation{Output: "^ok$"}, true},
		{"colours and CR LF", `printf '\033[1mok\033[0m 3\r\nb\r\n'`, receipt.Expectation{Output: "^ok 3$"}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmd := script(t, c.source)
			cmd.Stdout = new(bytes.Buffer) // so that standard error is a stream of its own
			if got := judge(t, cmd, c.expect); got != c.met {
				t.Errorf("met is %v", got)
			}
		})
	}
}

// Output is searched half a megabyte at a time.
func TestAPatternIsFoundAnywhereInLongOutput(t *testing.T) {
	const line = "not ok, and not finished\n"
	filler := strings.Repeat(line, 700<<10/len(line))
	block := "BEGIN\n" + strings.Repeat("-\n", 20<<10) + "END\n" // longer than one read
	for _, kib := range []int{0, 480, 500, 690} {
		at := kib << 10 / len(line) * len(line)
		c := printing(t, filler[:at]+block+filler[at:])
		if !judge(t, c, receipt.Expectation{Output: `^BEGIN\n[-\n]+END$`}) {
			t.Errorf("a match after %d KiB was missed", kib)
		}
	}
	// Every line that is cut short, at either end, matches this.
	partOfALine := receipt.Expectation{Output: `^.{1,23}$`}
	if judge(t, printing(t, filler), partOfALine) {
		t.Error("^ or $ matched in the middle of a line")
	}
}

func TestACommandWithASecretIsRecordedWithoutItsArgv(t *testing.T) {
	entry := run(t, script(t, "true "+token)).Receipt(".", receipt.Expectation{})
	if strings.Contains(entry.Text, token) || entry.Run.Argv != nil {
		t.Errorf("got %q and %q", entry.Text, entry.Run.Argv)
	}
}
