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
	var own, around, whole float64
	named := false
	for _, t := range p.Terms {
		isSynonym := func(stem string) bool { return slices.Contains(t.Synonyms, stem) }
		whole += t.worth()
		switch {
		case slices.Contains(stems, t.Stem):
			own += t.worth()
			named = named || !t.Common
		case slices.ContainsFunc(stems, isSynonym):
			own += Tune.Syn * t.worth()
			named = named || Tune.SynNames > 0
		case slices.Contains(c.Topic, t.Stem):
			around += Tune.Topic * t.worth()
		}
	}
	if !named {
		return 0
	}
	// A long prompt and a long text share more words by chance.
	needed := Tune.Base + Tune.PerPrompt*math.Sqrt(whole) + Tune.PerText*math.Sqrt(float64(len(stems)))
	if c.ByUser {
		needed *= Tune.User
	}
	if p.asks {
		needed *= Tune.Asks
	}
	return c.Firmness * (own + min(around, own)) / needed
}

// Tune is temporary.
var Tune = struct{ Syn, SynNames, Topic, Base, PerPrompt, PerText, User, Asks float64 }{0.5, 1, 0.4, 0.4, 0.15, 0.1, 0.7, 1.3}
