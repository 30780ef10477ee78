// Package text makes stored text safe to show, and shortens it.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain returns s with nothing that a terminal would act on or that could
// reorder or hide what is shown. Every kind of line break becomes "\n".
func Plain(s string) string {
	safe := 0
	for safe < len(s) && s[safe] < utf8.RuneSelf && !unsafe(rune(s[safe])) {
		safe++
	}
	if !strings.ContainsFunc(s[safe:], unsafe) {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); {
		r, n := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == 0x1b:
			n = escapeLen(s[i:])
		case strings.HasPrefix(s[i:], "\r\n"): // the "\n" is written next
		case r == '\r', r == '\v', r == '\f', r == 0x85, r == 0x2028, r == 0x2029:
			b.WriteByte('\n')
		case r == utf8.RuneError, !unsafe(r):
			b.WriteRune(r)
		}
		i += n
	}
	return b.String()
}

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return r <= 0x9f || r == utf8.RuneError || r == 0xfeff || r == 0x200b ||
		r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069 || // line breaks and direction overrides
		r >= 0xe0000 && r <= 0xe007f // tags, which a model reads and a person does not see
}

// escapeLen returns the length of the terminal escape sequence that starts s.
func escapeLen(s string) int {
	switch {
	case strings.HasPrefix(s, "\x1b["):
		// Parameters come first, and then one final byte.
		i := strings.IndexFunc(s[2:], func(r rune) bool { return r < ' ' || r > '?' })
		if i >= 0 && s[2+i] >= '@' && s[2+i] <= '~' {
			return i + 3
		}
	case strings.HasPrefix(s, "\x1b]"):
		if i := strings.IndexAny(s[2:], "\a\x1b\n"); i >= 0 {
			return i + 2
		}
	case strings.HasPrefix(s, "\x1b\\"):
		return 2
	}
	return 1
}

// Line returns [Plain] text on one line.
func Line(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return strings.Join(strings.Fields(Plain(s)), " ")
		}
	}
	return s
}

// Head returns s, or about its first n bytes and an ellipsis. It cuts at a
// space where there is one near.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	if i := strings.LastIndexAny(s[:n+1], " \n"); i > n*3/4 {
		n = i
	}
	return strings.TrimRightFunc(s[:n], unicode.IsSpace) + " …"
}

// Tail is [Head] for the end of s.
func Tail(s string, n int) string {
	if len(s) <= n {
		return s
	}
	start := len(s) - n
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	if i := strings.IndexAny(s[start-1:], " \n"); i >= 0 && i < n/4 {
		start += i
	}
	return "… " + strings.TrimLeftFunc(s[start:], unicode.IsSpace)
}

// Ends returns s, or about n bytes from its two ends.
func Ends(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return Head(s, n/2) + strings.TrimPrefix(Tail(s, n/2), "…")
}

// Sentences splits s after each full stop, question and line. The pieces keep
// their spacing, so that joined they are s again.
func Sentences(s string) []string {
	var out []string
	start := 0
	for i, r := range s {
		stop := r == '.' || r == '!' || r == '?'                // it ends a sentence only before a space
		closed := r == '\n' || r == '。' || r == '！' || r == '？' // it always does
		if !stop && !closed {
			continue
		}
		end := i + utf8.RuneLen(r)
		spaced := stop && strings.HasPrefix(s[end:], " ") && i > start+2 &&
			!strings.HasSuffix(s[:i], "e.g") && !strings.HasSuffix(s[:i], "i.e")
		if spaced {
			end++
		}
		if spaced || closed {
			out = append(out, s[start:end])
			start = end
		}
	}
	if start < len(s) {
		out = append(out, s[start:])
	}
	return out
}

// Count returns n with its noun, in the plural unless n is 1.
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "sh"):
		noun += "es"
	case strings.HasSuffix(noun, "ry"), strings.HasSuffix(noun, "ly"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
