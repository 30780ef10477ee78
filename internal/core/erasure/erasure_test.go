package erasure_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/erasure"
)

func setOf(texts ...string) *erasure.Set {
	var marks []erasure.Mark
	for i, text := range texts {
		marks = append(marks, erasure.NewMark(text, fmt.Sprint("salt", i), true))
	}
	return erasure.NewSet(marks)
}

func TestMask(t *testing.T) {
	set := setOf("marlin", "linnet-7", "Пароль42", "say [redacted] twice")
	for text, want := range map[string]string{
		"marlin":                 "[redacted]",
		"xMARLINx, Marlin":       "x[redacted]x, [redacted]",
		"a marlinnet-7 b":        "a [redacted] b",
		"İ \xff пАРОЛЬ42!":       "İ \xff [redacted]!",
		"I say marlin twice":     "I [redacted]",
		"marli n, martin, marli": "marli n, martin, marli",
	} {
		if got := set.Mask(text); got != want || set.Holds(text) != (text != want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestMaskAgreesWithAPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = "xyX"[random.IntN(3)]
		}
		return string(b)
	}
	for range 2000 {
		erased, text := []string{letters(6), letters(7), letters(9)}, letters(random.IntN(60))
		holds := func(text string) bool {
			return slices.ContainsFunc(erased, func(e string) bool {
				return strings.Contains(strings.ToLower(text), strings.ToLower(e))
			})
		}
		masked := setOf(erased...).Mask(text)
		if holds(masked) || holds(text) != (masked != text) {
			t.Fatalf("%q without %q is %q", text, erased, masked)
		}
	}
}

func TestMaskJSONChangesOnlyStrings(t *testing.T) {
	set := setOf("marlin", "123456")
	for data, want := range map[string]string{
		`{"marlin":["a\nmarlin",123456,{"b":"123456"}]}`: `{"marlin":["a\n[redacted]",123456,{"b":"[redacted]"}]}`,
		`"marlin"`:     `"[redacted]"`,
		`{ "a": 1.0 }`: `{ "a": 1.0 }`,
		`{"a":`:        `{"a":`,
	} {
		if got := string(set.MaskJSON([]byte(data))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatCannotBeErasedAsAString(t *testing.T) {
	for _, s := range []string{"", "  test  ", "redacted", "[redacted]", "that is the", "--------", "ab\xffcdefg"} {
		if _, err := erasure.Spellings(s); err == nil {
			t.Errorf("%q is accepted", s)
		}
	}
}

func TestOrdinaryTextsAreNotDistinct(t *testing.T) {
	own := []string{"swordfish", "yes, the code is marlin", "DOOR=marlin go test ./...", "./unlock marlin"}
	ordinary := []string{"", "marlin", "go ahead", "continue", "go test ./...", "git status", "[redacted]"}
	if got := erasure.Distinct(slices.Concat(ordinary, own)); !slices.Equal(got, own) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkMask(b *testing.B) {
	text := strings.Repeat("--- FAIL: TestOrders (0.02s) the second page of /orders returned the first page\n", 50)
	for _, n := range []int{0, 1, 1000} {
		var erased []string
		for i := range n {
			erased = append(erased, fmt.Sprintf("%x is a secret", rand.New(rand.NewPCG(1, uint64(i))).Uint64()))
		}
		set := setOf(erased...)
		b.Run(fmt.Sprint(n, " marks"), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				set.Mask(text)
			}
		})
	}
}
