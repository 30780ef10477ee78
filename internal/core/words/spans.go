package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Spans returns the start and the end of each word of text that a question asks for, in any of its forms or
// by a synonym. They are in order, and do not overlap.
func Spans(question, text string) (spans [][2]int) {
	wanted := map[string]bool{}
	for term := range strings.FieldsSeq(Index(question)) {
		if IsFiller(term) {
			continue
		}
		wanted[Stem(term)] = true
		for _, synonym := range Synonyms(Stem(term)) {
			wanted[synonym] = true
		}
	}
	EachStem(text, func(stem []byte, at int) {
		if !wanted[string(stem)] {
			return
		}
		start, end := spanOf(text, at, string(stem))
		if last := len(spans) - 1; last >= 0 && start <= spans[last][1] {
			spans[last][1] = max(spans[last][1], end)
			return
		}
		spans = append(spans, [2]int{start, end})
	})
	return spans
}

// spanOf returns the word at an offset. In a script without spaces, it returns only the stem within that.
func spanOf(text string, at int, stem string) (start, end int) {
	isBreak := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	end = len(text)
	if length := strings.IndexFunc(text[at:], isBreak); length >= 0 {
		end = at + length
	}
	first, _ := utf8.DecodeRuneInString(stem)
	within := strings.Index(text[at:end], stem)
	if within >= 0 && unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
		return at + within, at + within + len(stem)
	}
	return at, end
}
