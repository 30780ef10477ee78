package share

import (
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/text"
)

// passage is how many bytes of letters and digits in a row show that a text was quoted.
const passage = 24

// Quotes reports whether s has a sentence of one of texts, or a passage of one. A state cuts what it quotes and
// changes its spacing and its marks, so a search for the whole text would miss it. In doubt it says yes.
func (s State) Quotes(texts []string) bool {
	own := letters(s.String())
	passages := map[string]bool{}
	for i := 0; i+passage <= len(own); i++ {
		passages[own[i:i+passage]] = true
	}
	for _, t := range erasure.Distinct(texts) {
		for _, sentence := range erasure.Distinct(text.Sentences(t)) {
			if said := letters(sentence); len(said) >= erasure.MinLength && strings.Contains(own, said) {
				return true
			}
		}
		said := letters(t)
		for i := 0; i+passage <= len(said); i++ {
			if passages[said[i:i+passage]] {
				return true
			}
		}
	}
	return false
}

// letters returns only the letters and digits of s, in lower case.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
