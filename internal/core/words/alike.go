package words

import (
	"slices"
	"strings"
	"unicode"
)

// Alike returns the pairs of texts that have nearly the same terms, as an earlier
// and a later index. Each text is the later of at most one pair. Texts are never alike
// if they differ in a number or a negation, or if each has a term that the other lacks.
func Alike(texts []string) (pairs [][2]int) {
	const enough, mostCandidates = 0.75, 200
	terms := make([][]string, len(texts))
	holders := map[string][]int{} // for each term, the earlier texts that have it
	for i, text := range texts {
		terms[i] = setOf(text)
		// A text that shares most terms has one of the rarest few.
		rarest := slices.Clone(terms[i])
		slices.SortStableFunc(rarest, func(a, b string) int { return len(holders[a]) - len(holders[b]) })
		var candidates []int
		for _, term := range rarest[:min(len(rarest), len(rarest)/4+1)] {
			candidates = append(candidates, holders[term][max(0, len(holders[term])-mostCandidates):]...)
		}
		slices.Sort(candidates)
		alike := func(j int) bool { return likeness(terms[i], terms[j]) >= enough }
		if j := slices.IndexFunc(candidates, alike); j >= 0 {
			pairs = append(pairs, [2]int{candidates[j], i})
			continue
		}
		for _, term := range terms[i] {
			holders[term] = append(holders[term], i)
		}
	}
	return pairs
}

// setOf returns the sorted terms of text, with negations as "not" and without the emptiest words.
func setOf(text string) []string {
	text = strings.NewReplacer("n't", " not", "n’t", " not", "never", "not").Replace(strings.ToLower(text))
	terms := slices.DeleteFunc(strings.Fields(Index(text)), func(t string) bool {
		return slices.Contains([]string{"a", "an", "the", "do", "is", "to", "of", "for", "please"}, t)
	})
	slices.Sort(terms)
	return slices.Compact(terms)
}

// likeness returns the share of the terms of two sorted sets that both have. It is 0
// unless one set holds the other, and the larger adds no number or negation.
func likeness(a, b []string) float64 {
	small, large := a, b
	if len(small) > len(large) {
		small, large = large, small
	}
	shared := 0
	for _, term := range large {
		if _, found := slices.BinarySearch(small, term); found {
			shared++
		} else if isDecisive(term) {
			return 0
		}
	}
	if shared < len(small) {
		return 0
	}
	return float64(shared) / float64(len(large))
}

// Same reports whether two texts have the same terms in the same order, whatever their case and punctuation.
func Same(a, b string) bool {
	termsOfA := Index(a)
	return termsOfA != "" && termsOfA == Index(b)
}

// Stems are the starts of a text's telling terms, sorted.
type Stems []string

// Resemble reports whether two texts seem to say the same: they share most of their terms, and neither has
// a number or a negation that the other lacks.
func (a Stems) Resemble(b Stems) bool {
	const enough = 0.6
	shared := 0
	for _, term := range a {
		if slices.Contains(b, term) {
			shared++
		}
	}
	if shared == 0 || float64(shared) < enough*float64(max(len(a), len(b))) {
		return false
	}
	differs := func(term string) bool {
		return isDecisive(term) && slices.Contains(a, term) != slices.Contains(b, term)
	}
	return !slices.ContainsFunc(slices.Concat(a, b), differs)
}

// StemsOf returns the stems of a text.
func StemsOf(text string) Stems {
	const stem = 4 // letters
	var stems []string
	for _, term := range setOf(text) {
		if letters := []rune(term); isDecisive(term) {
			stems = append(stems, term)
		} else if !IsFiller(term) {
			stems = append(stems, string(letters[:min(len(letters), stem)]))
		}
	}
	return slices.Compact(stems)
}

// isDecisive reports whether a term is a negation or a number, by which two texts that are otherwise alike differ.
func isDecisive(term string) bool {
	return term == "not" || term == "no" || strings.ContainsFunc(term, unicode.IsDigit)
}
