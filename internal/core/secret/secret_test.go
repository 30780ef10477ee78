package secret

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/secret/vendors"
)

// fake returns n characters that cycle through alphabet out of order. Tokens
// are built from it so that the repository holds nothing a scanner would flag.
func fake(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[(i*23+5)%len(alphabet)]
	}
	return string(b)
}

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits   = "0123456789"
)

func alnum(n int) string { return fake(capitals+strings.ToLower(capitals)+digits, n) }
func hex(n int) string   { return fake(digits+"abcdef", n) }
func upper(n int) string { return fake(capitals+"234567", n) }

// checkMarked checks a case written with each secret between « and ».
func checkMarked(t *testing.T, marked string) {
	t.Helper()
	in, want := unmark(marked)
	if got := Redact(in); got != want {
		t.Errorf("Redact(%q)\n got %q\nwant %q", in, got, want)
	}
	if got := Redact(want); got != want {
		t.Errorf("redacted text %q changed again, to %q", want, got)
	}
}

func unmark(marked string) (in, want string) {
	for {
		before, rest, found := strings.Cut(marked, "«")
		in, want = in+before, want+before
		if !found {
			return in, want
		}
		var hidden string
		hidden, marked, _ = strings.Cut(rest, "»")
		in, want = in+hidden, want+Marker
	}
}

func TestFound(t *testing.T) {
	for group, cases := range found() {
		t.Run(group, func(t *testing.T) {
			for _, c := range cases {
				checkMarked(t, c)
				checkMarked(t, "Before.\n"+c+"\nAfter that, déjà vu.")
			}
		})
	}
}

func TestLeftAlone(t *testing.T) {
	for group, cases := range leftAlone() {
		t.Run(group, func(t *testing.T) {
			for _, c := range cases {
				checkMarked(t, c)
				checkMarked(t, "Before.\n"+c+"\nAfter that, déjà vu.")
			}
		})
	}
}

func TestCleanTextDoesNotAllocate(t *testing.T) {
	for _, cases := range leftAlone() {
		for _, c := range cases {
			if n := testing.AllocsPerRun(2, func() { Redact(c) }); n != 0 {
				t.Errorf("Redact(%q) allocates %v times", c, n)
			}
		}
	}
}

func TestEveryVendorRuleCanMatch(t *testing.T) {
	for _, v := range vendors.Rules {
		if max(v.Min, v.Max) >= vendorWindow {
			t.Errorf("%s: its length does not fit the window", v.Prefix)
		}
		body := hex(v.Min)
		if !all(body, v.InBody) {
			body = upper(v.Min)
		}
		if v.Traits&vendors.Address != 0 {
			checkMarked(t, "see "+v.Prefix+"«"+body+"», then")
		} else {
			checkMarked(t, "see «"+v.Prefix+body+"», then")
		}
		checkMarked(t, "see "+v.Prefix+body[:8]+", then")
	}
}

func TestManySecretsInOneText(t *testing.T) {
	checkMarked(t, strings.Repeat("PASSWORD=«hunter2» redis://:«pw»@host\n", 200))
}

func TestTextThatNeverSettlesIsHiddenWhole(t *testing.T) {
	// Each replacement turns the next pair of quotes into a value.
	checkMarked(t, "«"+strings.Repeat(`...=\"password`, 100)+"»")
}

func FuzzRedact(f *testing.F) {
	for _, table := range []map[string][]string{found(), leftAlone()} {
		for _, cases := range table {
			for _, c := range cases {
				in, _ := unmark(c)
				f.Add(in)
			}
		}
	}
	f.Fuzz(func(t *testing.T, in string) {
		out := Redact(in)
		if again := Redact(out); again != out {
			t.Errorf("not idempotent: %q, then %q", out, again)
		}
		if utf8.ValidString(in) && !utf8.ValidString(out) {
			t.Errorf("valid UTF-8 became %q", out)
		}
		if out != in && !strings.Contains(out, Marker) {
			t.Errorf("changed to %q without a marker", out)
		}
	})
}
