// Package added recognises the lines that an edit added, without keeping their text.
//
// A line's digest has 24 bits, and each of its words gives only 10 to that. So a digest cannot single
// out a secret among guesses, of which one in 1,024 fits. The price is that a line in which one word was
// changed is as often taken for the old one. Digests are stored, so they must not change.
package added

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Form says what an edit's lines were worked out from.
type Form byte

// The forms.
const (
	Unknown Form = 0
	Diff    Form = '+' // a diff: the lines are whole, and new
	Strings Form = '~' // a string and its replacement, whose first and last lines may be parts of lines
	File    Form = '=' // all of a file, which may have had any of the lines before
)

// maxLines is how many lines of one edit are kept. Those of a larger one are unknown.
const maxLines = 5000

// Lines is a [Form], and then four characters for each line that has a letter or a digit, in order.
// It is empty if the lines are unknown.
type Lines string

// Of returns the lines of after that are not in before.
func Of(form Form, before, after string) Lines {
	digests := without(digestsOf(after), digestsOf(before))
	if len(digests) > maxLines {
		return ""
	}
	packed := make([]byte, 0, 3*len(digests))
	for _, d := range digests {
		packed = append(packed, byte(d>>16), byte(d>>8), byte(d))
	}
	return Lines(string(rune(form)) + base64.StdEncoding.EncodeToString(packed))
}

// InHunks returns the lines that the hunks of a diff add, and do not only move or indent.
func InHunks(hunks string) Lines {
	var before, after strings.Builder
	for line := range strings.Lines(hunks) {
		switch line[0] {
		case '-':
			before.WriteString(line[1:])
		case '+':
			after.WriteString(line[1:])
		}
	}
	return Of(Diff, before.String(), after.String())
}

// Then returns l and the lines of a further edit in the same call.
func (l Lines) Then(more Lines) Lines {
	if l == "" || more == "" {
		return l + more
	}
	return l + more[1:]
}

// Form returns what the lines were worked out from.
func (l Lines) Form() Form {
	if l == "" {
		return Unknown
	}
	return Form(l[0])
}

// Digests returns those of the lines, in order.
func (l Lines) Digests() (digests []Digest) {
	packed, _ := base64.StdEncoding.DecodeString(string(l[min(1, len(l)):])) // what is damaged matches nothing
	for ; len(packed) >= 3; packed = packed[3:] {
		digests = append(digests, Digest(packed[0])<<16|Digest(packed[1])<<8|Digest(packed[2]))
	}
	return digests
}

// without takes old out of digests. What both start or end with goes first, as that is an edit's context.
func without(digests, old []Digest) []Digest {
	for len(digests) > 0 && len(old) > 0 && digests[0] == old[0] {
		digests, old = digests[1:], old[1:]
	}
	for len(digests) > 0 && len(old) > 0 && digests[len(digests)-1] == old[len(old)-1] {
		digests, old = digests[:len(digests)-1], old[:len(old)-1]
	}
	if len(old) == 0 {
		return digests
	}
	left := map[Digest]int{}
	for _, d := range old {
		left[d]++
	}
	return slices.DeleteFunc(digests, func(d Digest) bool {
		left[d]--
		return left[d] >= 0
	})
}

// A Digest stands for a line. It ignores what formatters change: spacing, the kind of quotes, and
// a comma or a semicolon at the end.
type Digest uint32

func digestsOf(text string) (digests []Digest) {
	for line := range strings.Lines(text) {
		if d, ok := DigestOf(line); ok {
			digests = append(digests, d)
		}
	}
	return digests
}

// DigestOf returns a line's digest. One with no letter or digit has none.
func DigestOf(line string) (Digest, bool) {
	sum, wordy := uint32(0), false
	for rest := trimmed(line); rest != ""; {
		var value uint32
		value, rest = next(rest)
		wordy = wordy || value&isWord != 0
		sum = mix(sum + value)
	}
	return Digest(sum >> 8), wordy
}

// maxPart is how many words and signs a line may have for [PartsOf].
const maxPart = 80

// PartsOf returns the digests of the parts of a line that start and end between its words and signs.
func PartsOf(line string) (digests []Digest) {
	var values []uint32
	for rest := trimmed(line); rest != "" && len(values) < maxPart; {
		var value uint32
		value, rest = next(rest)
		values = append(values, value)
	}
	for start := range values {
		sum := uint32(0)
		for _, value := range values[start:] {
			sum = mix(sum + value)
			digests = append(digests, Digest(sum>>8))
		}
	}
	return digests
}

func trimmed(line string) string {
	return strings.TrimSpace(strings.TrimRight(strings.TrimSpace(line), ",;"))
}

// isWord marks the value of a word, above that of any character.
const isWord = 1 << 24

// next returns the value of the word or sign with which s starts, and the rest of s without the space before it.
// A word may have "-", "_" and "." inside, so that a password is seldom more than one.
func next(s string) (value uint32, rest string) {
	first, size := utf8.DecodeRuneInString(s)
	if !isLetterOrDigit(first) {
		if first == '\'' {
			first = '"'
		}
		return uint32(first) + 1, strings.TrimLeftFunc(s[size:], unicode.IsSpace)
	}
	hash := uint32(2166136261) // FNV-1a
	end := len(s)
	for i, r := range s {
		if !isLetterOrDigit(r) && r != '-' && r != '_' && r != '.' {
			end = i
			break
		}
		hash = (hash ^ uint32(r)) * 16777619
	}
	return isWord | mix(hash)>>22, strings.TrimLeftFunc(s[end:], unicode.IsSpace)
}

func isLetterOrDigit(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

func mix(hash uint32) uint32 {
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return hash ^ hash>>16
}
