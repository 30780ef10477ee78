// Package words splits text of any script into the terms that search matches.
//
// Terms hold only letters, digits and marks, so they are safe inside a quoted
// full-text query whatever the text was.
package words

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxTerms bounds the work that one question can cause.
const maxTerms = 24

// Index returns the terms of text, separated by spaces. Identifiers are also
// split at their capitals, and scripts that use no spaces are cut into
// overlapping pairs of characters.
func Index(text string) string {
	var terms []string
	for _, run := range runs(text) {
		if unspaced(run[0]) {
			// The last character begins no pair, and must be found by itself.
			terms = append(terms, pairs(run)...)
			terms = append(terms, string(run[len(run)-1:]))
			continue
		}
		terms = append(terms, fold(run))
		if parts := splitCamelCase(run); len(parts) > 1 {
			terms = append(terms, parts...)
		}
	}
	return strings.Join(terms, " ")
}

// A Term is one thing to look for.
type Term struct {
	Text   string
	Prefix bool // any term that starts with Text matches
}

// Query returns the terms of a question, without the words that only make it
// a question, unless it has no others.
func Query(question string) []Term {
	var telling, filler []Term
	for _, run := range runs(question) {
		for _, t := range termsOf(run) {
			list := &telling
			if IsFiller(fold(run)) || allHiragana(t.Text) {
				list = &filler
			}
			if len(*list) < maxTerms && !slices.Contains(*list, t) {
				*list = append(*list, t)
			}
		}
	}
	if len(telling) == 0 {
		return filler
	}
	return telling
}

// In reports whether text has t. A term that may start a word may also stand anywhere in one, as a secret
// does in a longer token.
func (t Term) In(text string) bool {
	if !strings.Contains(Fold(text), t.Text) {
		return false
	}
	return t.Prefix || strings.Contains(" "+Index(text)+" ", " "+t.Text+" ")
}

// Fold returns text as terms spell it.
func Fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "ё", "е")
}

func termsOf(run []rune) []Term {
	switch {
	case unspaced(run[0]):
		var terms []Term
		for _, pair := range pairs(run) {
			terms = append(terms, Term{Text: pair})
		}
		for i, r := range run {
			// A Han character between two of another script is a word.
			if len(run) == 1 || isHanAt(run, i) && !isHanAt(run, i-1) && !isHanAt(run, i+1) {
				terms = append(terms, Term{Text: string(r), Prefix: true})
			}
		}
		return terms
	case run[0] > unicode.MaxLatin1 && !unicode.Is(unicode.Latin, run[0]) && len(run) >= 3:
		// The index stems only English. Elsewhere, dropping the ending finds
		// most other forms of an inflected word.
		return []Term{{Text: fold(run[:max(3, len(run)-2)]), Prefix: true}}
	}
	return []Term{{Text: fold(run), Prefix: len(run) >= 5}}
}

func isHanAt(run []rune, i int) bool {
	return i >= 0 && i < len(run) && unicode.Is(unicode.Han, run[i])
}

// runs splits text at punctuation, and where a spaced script meets an unspaced one.
func runs(text string) [][]rune {
	var all [][]rune
	for _, word := range strings.FieldsFunc(norm.NFKC.String(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	}) {
		run := []rune(word)
		for i := len(run) - 1; i > 0; i-- {
			if unspaced(run[i]) != unspaced(run[i-1]) {
				all = append(all, run[i:])
				run = run[:i]
			}
		}
		all = append(all, run)
	}
	return all
}

// unspaced reports whether r is of a script in which spaces do not part words,
// or (Hangul) do not part them from their particles.
func unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func pairs(run []rune) []string {
	var out []string
	for i := 1; i < len(run); i++ {
		out = append(out, string(run[i-1:i+1]))
	}
	return out
}

// splitCamelCase splits a camelCase identifier.
func splitCamelCase(run []rune) []string {
	var parts []string
	start := 0
	for i := 1; i < len(run); i++ {
		if unicode.IsUpper(run[i]) && unicode.IsLower(run[i-1]) {
			parts = append(parts, fold(run[start:i]))
			start = i
		}
	}
	if start == 0 {
		return nil
	}
	return append(parts, fold(run[start:]))
}

func fold(run []rune) string { return strings.ReplaceAll(strings.ToLower(string(run)), "ё", "е") }

func allHiragana(term string) bool {
	return !strings.ContainsFunc(term, func(r rune) bool { return !unicode.Is(unicode.Hiragana, r) })
}

// IsFiller reports whether a word in lower case is one of the commonest. Those of other languages still
// work, since ranking gives a common word little weight.
func IsFiller(word string) bool {
	const filler = " a about an and any are as at be been but by can could d did didn do does doesn don for from" +
		" had has have how i if in is isn it its ll m me my not of on or our re s should so t that the their them" +
		" there they this to us ve was we were what when where which who why will with would you your" +
		" а был была было в во вы где для зачем и из к как какие какой когда кто ли мы на не о об от по почему" +
		" с у что это я "
	return strings.Contains(filler, " "+word+" ")
}
