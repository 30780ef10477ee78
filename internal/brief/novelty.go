package brief

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/infer"
	"github.com/baton/baton/internal/text"
)

// When not all turns fit, and no word marks a rule, what is left to go by is that
// routine requests repeat each other's words and a rule is said once.

// A vocabulary counts the turns in which each word was typed.
type vocabulary map[string]int

func wordsOf(s string) []string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
	slices.Sort(words)
	return slices.Compact(words)
}

func newVocabulary(turns []request) vocabulary {
	v := vocabulary{}
	for _, r := range turns {
		for _, word := range wordsOf(r.typed()) {
			v[word]++
		}
	}
	return v
}

// novelty is near 1 for a sentence whose words no other turn has, and near 0 for
// one that is like many. A few words count for less than a whole sentence, and
// the words of a rule for more.
func (v vocabulary) novelty(sentence string) float64 {
	words, sum := wordsOf(sentence), 0.0
	for _, word := range words {
		sum += 1 / float64(max(v[word], 1))
	}
	sum /= float64(len(words) + 3)
	switch {
	case infer.SoundsFirm(sentence):
		return sum + 0.25
	case infer.SoundsLikeRule(sentence):
		return sum + 0.1
	}
	return sum
}

// core returns the least of a turn that is worth quoting: its most novel
// sentence in about n bytes, and any that sound firm. It also returns that novelty.
func (v vocabulary) core(r request, n int) (string, float64) {
	sentences := text.Sentences(r.typed())
	scores := make([]float64, len(sentences))
	best := 0.0
	for i, s := range sentences {
		scores[i] = v.novelty(s)
		best = max(best, scores[i])
	}
	kept, top, room := make([]string, len(sentences)), slices.Index(scores, best), 400
	for i, s := range slices.Backward(sentences) {
		switch {
		case infer.SoundsFirm(s) && len(s) <= room, i == top && len(s) <= n+n/4:
			kept[i], room = s, room-len(s)
		case i == top:
			kept[i] = text.Ends(s, n) + " "
		case scores[i] >= 0.75*best && len(s) <= min(n, room-400+2*n):
			kept[i], room = s, room-len(s)
		}
	}
	var b strings.Builder
	for i, s := range kept {
		if s != "" || strings.TrimSpace(sentences[i]) != "" && !strings.HasSuffix(b.String(), "… ") {
			b.WriteString(cmp.Or(s, "… "))
		}
	}
	return b.String(), best
}

// holds reports whether a longer form of a turn has all of its core. One that
// does not would lose a rule for being given more room.
func holds(longer, core string) bool {
	return !slices.ContainsFunc(text.Sentences(strings.ReplaceAll(core, "…", "\n")), func(s string) bool {
		return !strings.Contains(longer, strings.TrimSpace(s))
	})
}
