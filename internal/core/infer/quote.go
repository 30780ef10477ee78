package infer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

var (
	negation  = pattern.Lazy(`\b(not|no|never|\w+n[’']t|dont|cannot|without|avoid|stop)\b|(^| )(не|нельзя) `)
	wondering = pattern.Lazy(`^ ?(should|shall|do|does|is|are|what|why|how|maybe)\b`)
)

// Quotes reports whether the user said phrase, word for word, in steps. It does
// not count where the rest of the sentence turns it round: "use redis" is not
// what "never use redis" or "should we use redis?" says.
func Quotes(steps []trail.Step, phrase string) bool {
	phrase = strings.TrimRight(strings.ToLower(text.Line(phrase)), ".!")
	steps, _ = withoutRewound(steps)
	return phrase != "" && slices.ContainsFunc(steps, func(s trail.Step) bool {
		return s.Kind == trail.Turn && s.Source == "" && says(strings.ToLower(text.Line(s.Text)), phrase)
	})
}

// says reports whether a turn has a phrase, and neither denies it nor asks about it. Both are in lower case.
func says(turn, phrase string) bool {
	before, after, found := strings.Cut(turn, phrase)
	if !found || splitsWord(before, phrase) || splitsWord(phrase, after) {
		return false
	}
	start := 0
	for _, end := range []string{". ", "! ", "? ", "; ", " - "} {
		if i := strings.LastIndex(before, end); i >= 0 {
			start = max(start, i+len(end))
		}
	}
	lead := before[start:] // the sentence up to the phrase
	end := strings.IndexAny(after, ".!?")
	asked := end >= 0 && after[end] == '?' && wondering().MatchString(lead)
	return !asked && (!negation().MatchString(lead) || negation().MatchString(phrase))
}

// splitsWord reports whether the seam between a and b is inside a word.
func splitsWord(a, b string) bool {
	last, _ := utf8.DecodeLastRuneInString(a)
	first, _ := utf8.DecodeRuneInString(b)
	spaced := func(r rune) bool { return r < 0x0E00 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	return spaced(last) && spaced(first)
}
