package prose

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/words"
)

// A Term is a word's number in a vocabulary.
type Term int32

// A Vocabulary numbers the words of a lineage, and counts how widely each is used.
// That tells common words from telling ones in any language.
type Vocabulary struct {
	numbers map[string]Term
	terms   []termInfo
	texts   int // how many were added
}

type termInfo struct {
	texts int  // how many have it
	name  bool // it names something in the project, as an identifier, a path or a number does
	// salience is how much it tells a reader to meet it. It is set by [Vocabulary.Rate].
	salience float64
}

// Add returns the distinct terms of a text, and counts them.
func (v *Vocabulary) Add(text string) []Term {
	terms := v.TermsOf(text)
	for _, t := range terms {
		v.terms[t].texts++
	}
	v.texts++
	return terms
}

// TermsOf returns the distinct terms of a text, in order of their numbers.
func (v *Vocabulary) TermsOf(text string) []Term {
	var terms []Term
	inCode := false
	for part := range strings.SplitSeq(text, "`") {
		for word := range strings.FieldsFuncSeq(part, separatesWords) {
			terms = v.appendTerms(terms, word, inCode)
		}
		inCode = !inCode
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func separatesWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '_' && r != '-' && r != '#'
}

func (v *Vocabulary) appendTerms(terms []Term, word string, inCode bool) []Term {
	if strings.ContainsFunc(word, isUnspaced) {
		return v.appendUnspaced(terms, word, inCode)
	}
	name := looksLikeName(word) || inCode && len(word) > 2
	if !name && len(word) < shortestWord {
		return terms
	}
	word = strings.ToLower(strings.Trim(word, "-#"))
	if name {
		return append(terms, v.number(word, true))
	}
	if len(word) <= len("about") && words.IsFiller(word) {
		return terms
	}
	return append(terms, v.number(stem(word), false))
}

// shortestWord leaves out most of the words that only hold a sentence together.
const shortestWord = 4

// appendUnspaced takes each pair of characters for a word, in scripts that do not mark words.
func (v *Vocabulary) appendUnspaced(terms []Term, run string, inCode bool) []Term {
	for word := range strings.FieldsFuncSeq(run, isUnspaced) {
		terms = v.appendTerms(terms, word, inCode)
	}
	previous := -1
	for i, r := range run {
		switch {
		case !isUnspaced(r):
			previous = -1
		case previous < 0:
			previous = i
		default:
			terms = append(terms, v.number(run[previous:i+utf8.RuneLen(r)], false))
			previous = i
		}
	}
	return terms
}

func (v *Vocabulary) number(word string, name bool) Term {
	t, known := v.numbers[word]
	if !known {
		if v.numbers == nil {
			v.numbers = map[string]Term{}
		}
		t = Term(len(v.terms))
		v.numbers[word] = t
		v.terms = append(v.terms, termInfo{})
	}
	v.terms[t].name = v.terms[t].name || name
	return t
}

// looksLikeName reports whether a word is written as only identifiers, flags, hashes and tickets are.
func looksLikeName(word string) bool {
	if len(word) < 2 {
		return false
	}
	if strings.HasPrefix(word, "--") || strings.ContainsAny(word, "_#") {
		return len(strings.Trim(word, "-_#")) > 0
	}
	for i, r := range word {
		if i > 0 && unicode.IsUpper(r) || unicode.IsDigit(r) && len(word) > 2 {
			return true
		}
	}
	return false
}

// stem cuts a word to its first letters, which joins most of its inflected forms.
func stem(word string) string {
	const letters = 6
	word = strings.TrimSuffix(word, "s")
	count := 0
	for i := range word {
		if count == letters {
			return word[:i]
		}
		count++
	}
	return word
}

// Rate works out the salience of each term, once all texts are added. A rare term
// tells more than a common one, a name more than a word, and a term that came up again
// more than one that was used in passing.
func (v *Vocabulary) Rate() {
	const fewest = 20 // texts; with fewer, counts say little
	texts := float64(max(v.texts, fewest))
	for i := range v.terms {
		info := &v.terms[i]
		info.salience = math.Log(texts/float64(max(info.texts, 1))) / math.Log(texts)
		if info.name {
			info.salience = 2 * max(info.salience, 0.6)
		}
		if info.texts < 2 {
			info.salience *= 0.6
		}
	}
}

// TotalSalience returns how much it tells a reader to meet all of some terms.
func (v *Vocabulary) TotalSalience(terms []Term) float64 {
	sum := 0.0
	for _, t := range terms {
		sum += v.terms[t].salience
	}
	return sum
}

// Salience returns how much it tells a reader to meet t. It is 0 until [Vocabulary.Rate] is called.
func (v *Vocabulary) Salience(t Term) float64 { return v.terms[t].salience }

// IsName reports whether t names something in the project, as an identifier, a path or a number does.
func (v *Vocabulary) IsName(t Term) bool { return v.terms[t].name }

// Len returns how many terms there are. Their numbers run from 0.
func (v *Vocabulary) Len() int { return len(v.terms) }

// Shared returns the terms that two sorted lists have in common.
func Shared(a, b []Term) []Term {
	var both []Term
	for _, t := range a {
		if _, found := slices.BinarySearch(b, t); found {
			both = append(both, t)
		}
	}
	return both
}

// Novelty is near 1 for a sentence whose words no other text has, and near 0 for
// one that is like many. A few words count for less than a whole sentence.
func (v *Vocabulary) Novelty(terms []Term) float64 {
	sum := 0.0
	for _, t := range terms {
		sum += 1 / float64(max(v.terms[t].texts, 1))
	}
	return sum / float64(len(terms)+2)
}
