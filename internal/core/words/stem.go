package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// hashLength is how much of a commit's or an entry's id counts, since each tool prints another length.
const hashLength = 7

// longestStem bounds the size of an index. Longer words are mostly encoded data.
const longestStem = 48

// Stem returns the start of a term of [Index] that its inflected forms share. Stored indexes hold
// stems, so a change to it needs a migration that has them built again.
func Stem(term string) string {
	if strings.ContainsFunc(term, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return foreignStem(term)
	}
	return term[:stemLength(term)]
}

// EachStem calls yield with the stem of each term of text, and the offset of its word. It yields what
// [Index] and [Stem] would, without allocating for ASCII. The stem is valid only during the call.
func EachStem(text string, yield func(stem []byte, at int)) {
	var lower []byte
	for at := 0; at < len(text); {
		end, plain := wordEnd(text, at)
		word := text[at:end]
		switch {
		case word == "":
			_, size := utf8.DecodeRuneInString(text[at:])
			end += size
		case plain:
			lower = eachPlainStem(word, lower, at, yield)
		default:
			for term := range strings.FieldsSeq(Index(word)) {
				yield([]byte(Stem(term)), at)
			}
		}
		at = end
	}
}

// wordEnd returns the end of the word that starts at an offset, and whether that word is all ASCII.
func wordEnd(text string, at int) (end int, plain bool) {
	plain = true
	for at < len(text) {
		c := text[at]
		if isLower(c) || isUpper(c) || isDigit(c) {
			at++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			break
		}
		at += size
		plain = false
	}
	return at, plain
}

// eachPlainStem yields the stems of an ASCII word and of its parts. It returns buffer for the next call.
func eachPlainStem(word string, buffer []byte, at int, yield func([]byte, int)) []byte {
	lower := buffer[:0]
	lower = append(lower, word...)
	for i, c := range lower {
		if isUpper(c) {
			lower[i] += 'a' - 'A'
		}
	}
	yield(lower[:stemLength(lower)], at)
	start := 0
	for i := 1; i <= len(word); i++ {
		isLast := i == len(word)
		if isLast && start > 0 || !isLast && isUpper(word[i]) && isLower(word[i-1]) {
			yield(lower[start:start+stemLength(lower[start:i])], at)
			start = i
		}
	}
	return lower
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// The English endings. Of each list, the first that fits comes off.
var (
	inflections = []string{"ies", "ied", "ing", "ed", "es", "s"}
	derivations = []string{"ation", "ion", "ment", "ure", "ly", "er", "or", "ate", "at", "al"}
)

// stemLength is [Stem] for an ASCII word in lower case. Its stem is always a start of it.
func stemLength[T string | []byte](word T) int {
	n := min(len(word), longestStem)
	if n < 4 {
		return n
	}
	hasDigit, isHex := false, true
	for i := range n {
		hasDigit = hasDigit || isDigit(word[i])
		isHex = isHex && word[i] <= 'f'
	}
	switch {
	case hasDigit && isHex:
		return min(n, hashLength)
	case hasDigit:
		return n
	}
	if word[n-1] != 's' || word[n-2] != 's' && word[n-2] != 'u' { // as in "class" and "status"
		n -= endingLength(word[:n], inflections, 3)
	}
	n -= endingLength(word[:n], derivations, 4)
	if n > 3 && (word[n-1] == 'e' || word[n-1] == 'y') {
		n--
	}
	if n > 3 && word[n-1] == word[n-2] {
		n--
	}
	return n
}

// endingLength returns the length of the first of endings that word has, with at least so many letters before it.
func endingLength[T string | []byte](word T, endings []string, least int) int {
	for _, ending := range endings {
		start := len(word) - len(ending)
		if start >= least && word[len(word)-1] == ending[len(ending)-1] && string(word[start:]) == ending {
			return len(ending)
		}
	}
	return 0
}

// foreignStem is [Stem] beyond ASCII. Latin letters lose their accents. In other alphabets,
// the first few letters without a last vowel join most forms of a word.
func foreignStem(term string) string {
	const letters = 6
	run := []rune(term)
	switch {
	case unspaced(run[0]):
		return term
	case run[0] < utf8.RuneSelf || unicode.Is(unicode.Latin, run[0]):
		return latinStem(term)
	}
	stem := strings.TrimRight(string(run[:min(len(run), letters)]), "аеийоуыьэюяії")
	if utf8.RuneCountInString(stem) < 3 {
		return string(run[:min(len(run), 3)])
	}
	return stem
}

func latinStem(term string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(term))
	if utf8.RuneCountInString(bare) < len(bare) {
		return bare
	}
	return bare[:stemLength(bare)]
}
