package spelling

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxEscapes is the number of backslashes before a quote in JSON nested three deep.
const MaxEscapes = 7

// spelledAt returns the end of text if s has it at i, with any of its characters escaped.
func spelledAt(s string, i int, text string) (end int, ok bool) {
	for _, r := range text {
		n := 0
		if r >= utf8.RuneSelf || !isAlnum(byte(r)) {
			n = escapedLen(s[i:], r)
		}
		if n == 0 && !strings.HasPrefix(s[i:], string(r)) {
			return 0, false
		}
		i += cmp.Or(n, utf8.RuneLen(r))
	}
	return i, true
}

// otherSpellings are the escapes of URLs' queries, HTML and shells that are not made from a character's number.
var otherSpellings = [...]struct {
	r        rune
	spelling string
}{
	{' ', "+"}, {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}, {'\'', `'\''`},
	{'"', "&#34;"}, {'+', "&#43;"},
}

// escapedLen returns the length of the escape for r that s starts with, or 0.
func escapedLen(s string, r rune) int {
	for _, other := range &otherSpellings {
		if other.r == r && strings.HasPrefix(s, other.spelling) {
			return len(other.spelling)
		}
	}
	encoded := len("%00") * utf8.RuneLen(r)
	if at(s, 0) == '%' && len(s) >= encoded && PercentDecoded(s[:encoded]) == string(r) {
		return encoded
	}
	slashes := 0
	for slashes < MaxEscapes && at(s, slashes) == '\\' {
		slashes++
	}
	switch next := rune(at(s, slashes)); {
	case slashes == 0:
		return 0
	case r == '\\':
		return slashes
	case next == r && r < utf8.RuneSelf, next == 'n' && r == '\n', next == 't' && r == '\t':
		return slashes + 1
	}
	var numbered string
	for _, unit := range utf16.AppendRune(nil, r) {
		numbered += fmt.Sprintf("%su%04x", s[:slashes], unit)
	}
	if len(s) >= len(numbered) && strings.EqualFold(s[:len(numbered)], numbered) {
		return len(numbered)
	}
	return 0
}

// PercentDecoded undoes percent-encoding, which can hide a secret. A "%" that starts no escape stays as it is.
func PercentDecoded(s string) string {
	parts := strings.Split(s, "%")
	for i := 1; i < len(parts); i++ {
		if b, err := strconv.ParseUint(parts[i][:min(2, len(parts[i]))], 16, 8); err == nil && len(parts[i]) >= 2 {
			parts[i] = string([]byte{byte(b)}) + parts[i][2:]
		} else {
			parts[i] = "%" + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// Base64 returns text in base64: by itself, with the line break that echo adds, and as a URL has it.
func Base64(text string) []string {
	return []string{
		base64.StdEncoding.EncodeToString([]byte(text)),
		base64.StdEncoding.EncodeToString([]byte(text + "\n")),
		base64.RawURLEncoding.EncodeToString([]byte(text)),
	}
}
