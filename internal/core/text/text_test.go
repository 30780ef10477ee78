package text_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/text"
)

func TestPlain(t *testing.T) {
	for in, want := range map[string]string{
		"a\x1b[1;31mb\x1b[0m":              "ab",
		"a\x1b]8;;http://x\x1b\\b\x1b]0\a": "ab",
		"a\r\nb\rc\u2028d\te":              "a\nb\nc\nd\te",
		"a\u202eb\u009bc\U000e0041\x00":    "abc",
		"日本語 👩‍💻 \xff":                     "日本語 👩‍💻 \uFFFD",
	} {
		if got := text.Plain(in); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestShorteningKeepsTextValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, n := rapid.String().Draw(t, "s"), rapid.IntRange(0, 40).Draw(t, "n")
		for _, short := range []string{text.Head(s, n), text.Tail(s, n), text.Ends(s, n)} {
			if !utf8.ValidString(short) || len(short) > n+8 || (len(s) > n) != (short != s) && !strings.Contains(s, "…") {
				t.Fatalf("%q in %d bytes is %q", s, n, short)
			}
		}
		if joined := strings.Join(text.Sentences(s), ""); joined != s {
			t.Fatalf("the sentences of %q join to %q", s, joined)
		}
	})
}
