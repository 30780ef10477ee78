package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A maker makes up secrets, so that the repository holds nothing a scanner would flag.
type maker struct{ *rand.Rand }

func (m maker) draw(alphabet string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(b)
}

func (m maker) pick(words ...string) string { return words[m.IntN(len(words))] }

// make returns a value of a kind, and of n characters if the kind has a length.
func (m maker) make(kind string, n int) string {
	lower := strings.ToLower(capitals)
	switch kind {
	case "alnum":
		return m.draw(capitals+lower+digits, n-3) + m.draw(digits, 1) + m.draw(capitals+lower, 2)
	case "hex":
		return m.draw(digits+"abcdef", n)
	case "base":
		return m.draw(capitals+lower, 1) + m.draw(capitals+lower+digits+"+/", n-2) + "="
	case "password":
		name := m.pick("Autumn", "Harbor", "Otter")
		return name + m.pick(m.make("alnum", 7), m.make("alnum", 5), m.draw(digits, 4))
	case "symbols":
		return m.pick("Tr", "bl", "X") + m.draw(lower, 3) + m.draw("!@#%^*", 1) + m.make("alnum", 5) + m.pick("", "!")
	case "word":
		return m.pick("yellow", "granite") + m.draw(lower, 4) + m.pick("fox", "owl", "jam")
	case "phrase":
		return strings.Repeat(m.draw(lower, 5)+" ", 11) + "zoo"
	case "uuid":
		return fmt.Sprintf("%08x-%04x-4000-8000-%012x", m.Uint32(), m.IntN(1<<16), m.Int64N(1<<48))
	case "encodedURL":
		return base64.StdEncoding.EncodeToString([]byte("postgres://app:" + m.make("password", 0) + "@db/shop"))
	}
	panic("no such kind of value: " + kind)
}

var slot = regexp.MustCompile(`‹([a-zA-Z]+)(\d*)›`)

// fill returns a form with a value in each slot.
func (m maker) fill(form string) string {
	return slot.ReplaceAllStringFunc(form, func(s string) string {
		parts := slot.FindStringSubmatch(s)
		n, _ := strconv.Atoi(parts[2])
		return m.make(parts[1], n)
	})
}

func readForms(t *testing.T, path string) (forms []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" && !strings.HasPrefix(line, "## ") {
			forms = append(forms, strings.NewReplacer("⏎", "\n", "⇥", "\t").Replace(line))
		}
	}
	return forms
}

// checkForms tries each form of a file with several values, alone and among other lines.
func checkForms(t *testing.T, path string, want func(form, text string) string) {
	t.Helper()
	for _, bare := range readForms(t, path) {
		m := maker{rand.New(rand.NewPCG(1, 2))}
		for i := range 20 {
			form := bare
			if i%2 == 1 {
				form = "Before.\n" + form + "\nAfter that, déjà vu."
			}
			text := m.fill(form)
			if got := Redact(text); got != want(form, text) {
				t.Errorf("Redact(%q) = %q", text, got)
				break
			}
		}
	}
}

func TestSecretsInTheirUsualForms(t *testing.T) {
	checkForms(t, "testdata/secrets.txt", func(form, _ string) string {
		// A dollar sign that starts no variable is part of the secret.
		return slot.ReplaceAllString(strings.ReplaceAll(form, "$‹", "‹"), Marker)
	})
}

func TestOrdinaryLinesStayWhole(t *testing.T) {
	checkForms(t, "testdata/ordinary.txt", func(_, text string) string { return text })
}

func TestPiecesOfFormsInAnyOrderSettle(t *testing.T) {
	forms := append(readForms(t, "testdata/secrets.txt"), readForms(t, "testdata/ordinary.txt")...)
	m := maker{rand.New(rand.NewPCG(5, 6))}
	for range 10_000 {
		var text string
		for range 1 + m.IntN(3) {
			whole := m.fill(m.pick(forms...))
			cut := m.IntN(len(whole) + 1)
			text += m.pick(whole[:cut], whole[cut:], whole)
		}
		once := Redact(text)
		if twice := Redact(once); twice != once {
			t.Fatalf("%q became %q, and then %q", text, once, twice)
		}
		NewKnown([]string{"PASSWORD=" + text}).Mask(text)
	}
}
