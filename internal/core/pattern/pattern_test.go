package pattern_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/baton/baton/internal/core/pattern"
)

func TestKeywordsHideNoMatch(t *testing.T) {
	pieces := []string{"ok", "OK", "fail", "FAIL", "ed", "ing", " ", ":", "1", "x", "✓", "ς", "Σ", "ſ", "\u212a", "\xff"}
	for _, expr := range []string{
		`^ok\b|FAIL`, `(?i)fail(ed|ing)?:`, `(ok)?1`, `(fail)*x`, `(ok|)ing`, `(ok ){0,2}\d`, `(ed)+ (✓|ok)`,
		`failed|failing|\d`, `(?i)σ`, `(?i)s:`, `(?i)k1`, `[^x]ok`, `^$`,
		`x|(?i)ok|fail|(?-i)ing`, `(?i:ok)|fail`, `x[|(]|ok`, `[]|]|\||[^]\]|[:alpha:]]1`, `\Q|(\E|ok`, `(x|(?i)ed)|ok`,
	} {
		p, re := pattern.New(expr), regexp.MustCompile(expr)
		random := rand.New(rand.NewPCG(1, 2))
		matched := false
		for range 3000 {
			s := ""
			for range random.IntN(6) {
				s += pieces[random.IntN(len(pieces))]
			}
			want, text := re.FindStringSubmatch(s), pattern.Prepare(s)
			if got := p.Find(text); !slices.Equal(got, want) || p.Matches(text) != (want != nil) {
				t.Fatalf("%s in %q: got %q, want %q", expr, s, got, want)
			}
			matched = matched || want != nil
		}
		if !matched {
			t.Errorf("%s matched none of the texts", expr)
		}
	}
}
