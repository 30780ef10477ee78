package recall

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/words"
)

// A Prompt is a request, against which memories and entries are weighed. Saying nothing is the default: what is
// brought up unasked must share two telling words with it, or one name, or one word and the work around it.
type Prompt struct {
	// Terms are its distinct words, the most telling first.
	Terms []Term
	// asks says that it only asks a question, on which the user's wishes seldom bear.
	asks bool
}

// A Term is a word of a prompt.
type Term struct {
	Word, Stem string
	Synonyms   []string // their stems
	// Common says that any request may have it, so it cannot be why something is brought up.
	Common bool
	isName bool // it is written as an identifier or a path is
	opens  bool // it is the first word, which mostly says what to do and not to what
	rarity float64
}

// ReadPrompt reads the start of what was typed in a request, and the error in what was pasted.
func ReadPrompt(request string) Prompt {
	const longest, mostTerms = 2000, 24
	var typed strings.Builder
	for _, passage := range prose.Passages(text.Head(request, 4*longest)) {
		if passage.Pasted {
			typed.WriteString(text.Head(passage.Text, longest/10) + "\n")
		} else {
			typed.WriteString(passage.Text)
		}
	}
	said := text.Head(typed.String(), longest)
	p := Prompt{asks: !slices.ContainsFunc(prose.Sentences(said), func(s string) bool {
		return !readSentence(s, 0).isQuestion()
	})}
	for field := range strings.FieldsSeq(said) {
		for word := range strings.FieldsSeq(words.Index(field)) {
			p.add(word, isName(field))
		}
	}
	if first, _, _ := strings.Cut(words.Index(said), " "); len(p.Terms) > 2 && p.Terms[0].Word == first {
		p.Terms[0].opens = true
	}
	slices.SortStableFunc(p.Terms, func(a, b Term) int { return cmp.Compare(b.worth(), a.worth()) })
	p.Terms = p.Terms[:min(len(p.Terms), mostTerms)]
	for i, t := range p.Terms {
		if !t.Common {
			p.Terms[i].Synonyms = words.Synonyms(t.Stem)
		}
	}
	return p
}

func (p *Prompt) add(word string, isName bool) {
	stem := words.Stem(word)
	known := slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Stem == stem })
	if len(stem) > 1 && !known && !words.IsFiller(word) {
		p.Terms = append(p.Terms, Term{Word: word, Stem: stem, Common: words.IsCommon(stem), isName: isName, rarity: 1})
	}
}

// isName reports whether a word is written as only identifiers, paths and tickets are.
func isName(field string) bool {
	word := strings.Trim(field, `.,;:!?()"'`)
	inner := word[min(1, len(word)):]
	hasCapital := strings.ToLower(inner) != inner && strings.ToUpper(word) != word
	return hasCapital || strings.ContainsAny(word, "`_#/") || strings.Contains(inner, ".")
}

// Weigh notes how many of all memories and entries have term i. One that many have tells little.
// It returns what the term is then worth.
func (p Prompt) Weigh(i, having, all int) float64 {
	const few = 40 // in a project with fewer, counts say little
	p.Terms[i].rarity = 1 - math.Log(float64(max(having, 1)))/math.Log(float64(max(all, having, few))+1)
	return p.Terms[i].worth()
}

// worth returns what it counts that something has t.
func (t Term) worth() float64 {
	switch {
	case t.Common:
		return 0.15 * t.rarity
	case t.isName:
		return 1.3 * t.rarity
	case t.opens:
		return 0.75 * t.rarity
	}
	return t.rarity
}

// OfAnEntry is the firmness of an entry, which somebody wrote down on purpose.
const OfAnEntry = 1.2

// A Candidate is a memory or an entry that may bear on a prompt.
type Candidate struct {
	Text     string
	Topic    []string // as in [Memory]
	Firmness float64
	ByUser   bool
}

// Bearing returns how much c bears on the prompt. Below 1 it is not worth bringing up.
func (p Prompt) Bearing(c Candidate) float64 {
	stems := stemsOf(c.Text)
	var shared, whole, sharedSubject, subject float64
	matches, named := 0, false
	for _, t := range p.Terms {
		share := t.shareIn(stems, c)
		shared += share * t.worth()
		whole += t.worth()
		if t.Common {
			continue
		}
		subject += t.worth()
		if share > 0 {
			sharedSubject += t.worth()
			matches++
		}
		named = named || share >= 0.5
		if t.isName && share == 1 {
			matches++
		}
	}
	// One word in common is chance, unless the prompt has little else.
	if !named || matches < 2 && sharedSubject < 0.3*subject {
		return 0
	}
	// A long prompt and a long text share more words by chance.
	needed := 0.4 + 0.15*math.Sqrt(whole) + 0.1*math.Sqrt(float64(len(stems)))
	if c.ByUser {
		needed *= 0.7
	}
	if matches >= 2 && sharedSubject == subject { // it is about all that the prompt is about
		needed *= 0.7
	}
	if p.asks {
		needed *= 1.3
	}
	return c.Firmness * shared / needed
}

// shareIn returns how much of its worth t has for a candidate with some stems.
func (t Term) shareIn(stems []string, c Candidate) float64 {
	isSynonym := func(stem string) bool { return slices.Contains(t.Synonyms, stem) }
	switch {
	case slices.Contains(stems, t.Stem):
		return 1
	case c.ByUser && slices.Contains(c.Topic[:min(len(c.Topic), leadingStems)], t.Stem):
		return 0.9
	case slices.ContainsFunc(stems, isSynonym):
		return 0.5
	case slices.Contains(c.Topic, t.Stem):
		return 0.4
	}
	return 0
}
