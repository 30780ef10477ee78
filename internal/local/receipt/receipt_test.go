package receipt_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
)

const (
	token    = "ghp_" + "Zq8Lm3Vt7Rb1Xc5Nd9Kf2Hs6Jw4Py0Ga8Ue3" // a secret by its form
	password = "tulip4harbour"                                 // a secret only by the name of its variable
	host     = "db-7.internal.example.com"                     // no secret
)

func TestAnExpectedOutputMustBeAShortRegularExpression(t *testing.T) {
	for _, output := range []string{"(unclosed", `(?<=look)behind`, strings.Repeat("a", 501)} {
		pattern, err := receipt.Expectation{Output: output}.Pattern()
		if pattern != nil || err == nil || !strings.Contains(err.Error(), "at most 500 bytes") {
			t.Errorf("%.20q gives %v, %v", output, pattern, err)
		}
	}
	if pattern, err := (receipt.Expectation{}).Pattern(); pattern != nil || err != nil {
		t.Errorf("no expected output gives %v, %v", pattern, err)
	}
}

func TestALineGetsAShellOnlyIfItNeedsOne(t *testing.T) {
	want := []string{"go", "test", "-run", "A B"}
	if got := receipt.Argv(`go test -run 'A B'`); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	shell := []string{"sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd", "/c"}
	}
	for _, line := range []string{"make && make test", "ls | wc -l", "echo $HOME", "make > log"} {
		if got := receipt.Argv(line); !slices.Equal(got, append(shell, line)) {
			t.Errorf("%s gives %q", line, got)
		}
	}
}

func TestALineIsRecordedWithoutItsSecrets(t *testing.T) {
	env := []string{"DB_PASSWORD=" + password}
	if line, exact := receipt.Line([]string{"echo", "a b"}, env); line != "echo 'a b'" || !exact {
		t.Errorf("got %q, %v", line, exact)
	}
	for _, secret := range []string{token, password} {
		line, exact := receipt.Line([]string{"login", "it's " + secret}, env)
		if strings.Contains(line, secret) || !strings.Contains(line, "[redacted]") || exact {
			t.Errorf("got %q, %v", line, exact)
		}
	}
}

func TestCommandsThatDifferGetDifferentLines(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	for name, words := range map[string][2]string{
		"in the part that is cut": {long + "a" + long, long + "b" + long},
		"in control characters":   {"\x1b[31mx", "\x1b[32mx"},
	} {
		a, _ := receipt.Line([]string{"echo", words[0]}, nil)
		b, _ := receipt.Line([]string{"echo", words[1]}, nil)
		if a == b || len(a) > 4200 || strings.Contains(a, "\x1b") {
			t.Errorf("commands that differ %s get %.60q (%d bytes) and %.60q", name, a, len(a), b)
		}
	}
	if line, exact := receipt.Line([]string{"echo", long}, nil); exact {
		t.Errorf("a line that was cut counts as exact: %.60q", line)
	}
}

func TestAReturnedValueIsWholeOnlyIfNothingWasLost(t *testing.T) {
	env := []string{"DB_PASSWORD=" + password}
	for value, want := range map[string]ledger.Result{
		`{"id":7}`:       {Value: `{"id":7}`, Whole: true},
		"":               {Whole: true},
		"as " + password: {Value: "as [redacted]"},
		"caf\xe9":        {Value: "caf\uFFFD"},
		"caf\uFFFD":      {Value: "caf\uFFFD"},
		"\x1b[1mbold":    {Value: "bold"},
	} {
		if got := receipt.Returned(value, env); got != want {
			t.Errorf("%q gives %+v, want %+v", value, got, want)
		}
	}
	got := receipt.Returned(strings.Repeat("word ", 4000)+"end", nil)
	if got.Whole || len(got.Value) > 16<<10+len("… ") || !strings.HasSuffix(got.Value, "end") {
		t.Errorf("a long value gives %d bytes, whole: %v", len(got.Value), got.Whole)
	}
}

func TestOfAnErrorTheRedactedStartIsKept(t *testing.T) {
	message := " refused " + password + " \xff\n" + strings.Repeat("at frame\n", 1000)
	got := receipt.ErrorText(message, []string{"DB_PASSWORD=" + password})
	if !strings.HasPrefix(got, "refused [redacted] ?\nat frame") || len(got) > 4<<10+len(" …") {
		t.Errorf("got %d bytes: %.60q", len(got), got)
	}
}

func TestLinesThatWereShortenedRepeatOnlyThemselves(t *testing.T) {
	pad := strings.Repeat("x", 5000)
	a, _ := receipt.Line([]string{"echo", pad + "a" + pad}, nil)
	b, _ := receipt.Line([]string{"echo", pad + "b" + pad}, nil)
	if !receipt.Repeats(a, a, nil) || receipt.Repeats(a, b, nil) {
		t.Error("long commands are not told apart")
	}
}
