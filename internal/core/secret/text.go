package secret

import (
	"strings"

	"github.com/baton/baton/internal/core/secret/spelling"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isIdent(c byte) bool  { return isAlnum(c) || c == '_' }
func isSlug(c byte) bool   { return isIdent(c) || c == '-' }
func isName(c byte) bool   { return isSlug(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

func isAnyBase64(c byte) bool  { return isBase64(c) || c == '-' || c == '_' }
func isBackslash(c byte) bool  { return c == '\\' }
func isUpperAlnum(c byte) bool { return isUpper(c) || isDigit(c) }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// skip returns the end of the run of at most limit bytes that starts at i.
func skip(s string, i, limit int, in func(byte) bool) int {
	for end := min(len(s), i+limit); i < end && in(s[i]); {
		i++
	}
	return i
}

// skipBack returns the start of the run of at most limit bytes that ends at i.
func skipBack(s string, i, limit int, in func(byte) bool) int {
	for start := max(0, i-limit); i > start && in(s[i-1]); {
		i--
	}
	return i
}

// lastBytes returns the last n bytes of s, or all of it.
func lastBytes(s string, n int) string { return s[max(0, len(s)-n):] }

func all(s string, in func(byte) bool) bool { return skip(s, 0, len(s), in) == len(s) }

func some(s string, in func(byte) bool) bool {
	for i := range len(s) {
		if in(s[i]) {
			return true
		}
	}
	return false
}

// hasPrefixFold reports whether s starts with the lower-case prefix, in any case.
func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if c := s[i]; c != prefix[i] && (!isUpper(c) || c|0x20 != prefix[i]) {
			return false
		}
	}
	return true
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && hasPrefixFold(s[len(s)-len(suffix):], suffix)
}

func containsFold(s, part string) bool {
	for i := 0; i+len(part) <= len(s); i++ {
		if hasPrefixFold(s[i:], part) {
			return true
		}
	}
	return false
}

// listed reports whether word, in any case, is in a list of lower-case words
// that each have a space on both sides.
func listed(word, list string) bool {
	var buf [24]byte
	if len(word)+2 > len(buf) || !all(word, isName) {
		return false
	}
	key := append(buf[:0], ' ')
	for _, c := range []byte(word) {
		if isUpper(c) {
			c |= 0x20
		}
		key = append(key, c)
	}
	return strings.Contains(list, string(append(key, ' ')))
}

// escapeLen returns the length of the backslash, percent or terminal colour
// escape that starts s, or 1 if there is none.
func escapeLen(s string) int {
	switch c := at(s, 1); {
	case s[0] == '\\' && oneOf(c, "nrt"):
		return 2
	case s[0] == '\\' && c == 'u' && skip(s, 2, 4, isHex) == 6:
		return 6
	case s[0] == '%' && skip(s, 1, 2, isHex) == 3:
		return 3
	case s[0] == '\x1b' && c == '[':
		if end := skip(s, 2, 24, func(c byte) bool { return isDigit(c) || c == ';' }); isLetter(at(s, end)) {
			return end + 1
		}
	}
	return 1
}

// maxGap bounds indentation and the padding that aligns columns.
const maxGap = 48

// lineBreakAt reports whether a line, real or written with \n, ends at i.
func lineBreakAt(s string, i int) bool {
	if i >= len(s) || s[i] == '\n' || s[i] == '\r' {
		return true
	}
	return s[i] == '\\' && oneOf(at(s, skip(s, i, spelling.MaxEscapes, isBackslash)), "nr")
}

// endsLine reports whether only blanks or a comment follow i on its line.
func endsLine(s string, i int) bool {
	next := skip(s, i, maxGap, isBlank)
	return lineBreakAt(s, next) || next > i && s[next] == '#'
}

// startsLine reports whether only indentation, a list or diff mark, or a
// listing's line number precedes i on its line.
func startsLine(s string, i int) bool {
	i = skipBack(s, i, maxGap, func(c byte) bool { return isBlank(c) || oneOf(c, "-+<>") })
	before := strings.TrimSuffix(s[:i], "→")
	if at(before, len(before)-1) == ':' && isDigit(at(before, len(before)-2)) {
		return true
	}
	i = skipBack(s, skipBack(s, len(before), 8, isDigit), maxGap, isBlank)
	return i == 0 || s[i-1] == '\n' || strings.HasSuffix(s[:i], `\n`)
}

// quoteAt returns the quote at i with the backslashes that escape it, or "".
func quoteAt(s string, i int) string {
	if end := skip(s, i, spelling.MaxEscapes, isBackslash); isQuote(at(s, end)) {
		return s[i : end+1]
	}
	return ""
}

// wordBefore returns the word that ends one space before i, or "".
func wordBefore(s string, i int) string {
	if at(s, i-1) != ' ' {
		return ""
	}
	return s[skipBack(s, i-1, maxName, isSlug) : i-1]
}
