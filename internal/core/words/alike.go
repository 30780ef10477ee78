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
	terms, holders := make([][]string, len(texts)), map[string][]int{}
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
		if j := slices.IndexFunc(candidates, func(j int) bool { return likeness(terms[i], terms[j]) >= enough }); j >= 0 {
			pairs = append(pairs, [2]int{candidates[j], i})
			continue
		}
		for _, term := range terms[i] {
			holders[term] = append(holders[term], i)
		}
	}
	return pairs
}

func setOf(text string) []string {
	text = strings.NewReplacer("n't", " not", "n’t", " not", "never", "not").Replace(strings.ToLower(text))
	terms := slices.DeleteFunc(strings.Fields(Index(text)), func(t string) bool {
		return slices.Contains([]string{"a", "an", "the", "do", "is", "to", "of", "for", "please"}, t)
	})
	slices.Sort(terms)
	return slices.Compact(terms)
}

// likeness is the share of the terms of two sorted sets that both have.
func likeness(a, b []string) float64 {
	both := 0
	for _, sets := range [][2][]string{{a, b}, {b, a}} {
		for _, term := range sets[0] {
			if _, found := slices.BinarySearch(sets[1], term); found {
				both++
			} else if term == "not" || term == "no" || strings.ContainsFunc(term, unicode.IsDigit) {
				return 0
			}
		}
	}
	if both/2 < min(len(a), len(b)) {
		return 0
	}
	return float64(both/2) / float64(len(a)+len(b)-both/2)
}
