package added

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOnlyNewLinesAreKept(t *testing.T) {
	for _, tt := range []struct {
		got  Lines
		want string
	}{
		{Of(Strings, "a()\nreturn x\n", "a()\nreturn x\nb()\n}\n\nreturn x\n"), "b()\nreturn x"},
		{Of(Strings, "a()\nb()", "if c {\n\tb()\n\ta()\n}"), "if c {"},
		{Of(Strings, "f(a,'b')", "f( a, \"b\" );\r\n"), ""},
		{InHunks("@@\n a()\n-b()\n-c()\n+d()\n@@\n+  b()"), "d()"},
		{Of(Strings, "", "a").Then(Of(Strings, "", "b")), "a\nb"},
	} {
		if !slices.Equal(tt.got.Digests(), digestsOf(tt.want)) || tt.got.Form() == Unknown {
			t.Errorf("%q are not the lines %q", tt.got, tt.want)
		}
	}
	if huge := Of(File, "", strings.Repeat("a\n", maxLines+1)); huge != "" {
		t.Errorf("a huge edit takes %d bytes", len(huge))
	}
}

func TestDigestsStayAsTheyAreStored(t *testing.T) {
	if got := Of(Diff, "", "limit := 30\ngröße = 'a-b'"); got != "+X8pwiERH" {
		t.Errorf("got %q", got)
	}
}

func TestADigestDoesNotSingleOutASecret(t *testing.T) {
	line := func(n int) string { return fmt.Sprintf(`password = "blue-horse_%d"`, n) }
	secret, _ := DigestOf(line(4711))
	fits := 0
	for n := range 100_000 {
		if guess, _ := DigestOf(line(n)); guess == secret {
			fits++
		}
	}
	if fits < 50 || fits > 200 {
		t.Errorf("%d of 100,000 guesses fit, want about 100", fits)
	}
}

func TestAPartOfALineIsFound(t *testing.T) {
	parts := PartsOf("\tpool := New(size, 30*time.Second) // shared")
	for part, want := range map[string]bool{"30*time.Second": true, "New(size,": true, "35*time.Second": false} {
		if d, _ := DigestOf(part); slices.Contains(parts, d) != want {
			t.Errorf("%q: want %v", part, want)
		}
	}
}
