// Package rank finds the exchanges of past sessions that best answer a question. It is pure, and runs no model.
//
// [Split] cuts a session into exchanges, and gives each the stems that an index needs. A search then has
// two rounds. [Question.Shortlist] goes by the index alone, which says only which exchanges have a stem.
// [Question.Read] scores the text of those few with BM25, and finds the passage that matches best.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/baton/baton/internal/core/words"
)

// A Question is the terms of a search. Their weights are known after [Question.Shortlist].
type Question struct {
	terms []term
	forms map[string][]*form // by stem
	// prefixes are the forms that match the start of any stem.
	prefixes []*form
	// starts has the first two bytes of each stem, which rules out most words of a text without a look-up.
	starts [1 << 16]bool
	// corpus, if set, gives the terms their weights.
	corpus *Corpus
}

// A term is one word of a question. Its first form is that word, and the others are synonyms.
type term struct {
	forms []*form
	// mayBePrefix says that it is long enough to stand for the words that it starts.
	mayBePrefix bool
}

// A form is a stem that counts for a term.
type form struct {
	stem   string
	term   int
	weight float64
}

// synonymWeight is how much a synonym counts, beside the word itself.
const synonymWeight = 0.6

// Ask returns the question that some words put.
func Ask(text string) *Question {
	q := &Question{forms: map[string][]*form{}}
	for _, t := range words.Query(text) {
		stem := words.Stem(t.Text)
		if q.forms[stem] == nil {
			q.terms = append(q.terms, term{mayBePrefix: t.Prefix})
			q.addForm(len(q.terms)-1, stem)
		}
	}
	for i, t := range q.terms {
		for _, synonym := range words.Synonyms(t.forms[0].stem) {
			if !q.isAsked(synonym) {
				q.addForm(i, synonym)
			}
		}
	}
	return q
}

func (q *Question) addForm(term int, stem string) {
	f := &form{stem: stem, term: term}
	q.terms[term].forms = append(q.terms[term].forms, f)
	q.forms[stem] = append(q.forms[stem], f)
	q.starts[startOf(stem)] = true
}

func (q *Question) isAsked(stem string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.forms[0].stem == stem })
}

func startOf[T string | []byte](stem T) uint16 {
	switch len(stem) {
	case 0:
		return 0
	case 1:
		return uint16(stem[0])
	}
	return uint16(stem[0]) | uint16(stem[1])<<8
}

// An Index says which exchanges have a stem.
type Index interface {
	// Count returns how many exchanges there are.
	Count() (int, error)
	// Having returns the newest exchanges that have all of some stems, and about how many have them in all.
	// If prefix is set, a stem stands for every stem that starts with it.
	Having(stems []string, prefix bool, limit int) (found []Posting, total int, err error)
}

// A Posting is an exchange in an index.
type Posting struct {
	ID   int64
	Size int // of its text, roughly
}

// How many exchanges are looked at for a word and for a synonym. They keep the cost of a search from
// growing with the history. A word that more exchanges have counts for little anyway.
const (
	perWord    = 1500
	perSynonym = 300
)

// Shortlist weighs the terms of q, and returns the ids of at most n exchanges that are worth reading.
func (q *Question) Shortlist(index Index, n int) ([]int64, error) {
	if q.corpus != nil {
		index = part{q.corpus, index}
	}
	count, err := index.Count()
	if err != nil {
		return nil, err
	}
	scores := map[Posting]float64{}
	var stems []string
	bounded := false
	for _, t := range q.terms {
		credit, total, err := q.weigh(t, index, count)
		if err != nil {
			return nil, err
		}
		for p, weight := range credit {
			scores[p] += weight
		}
		if total > 0 {
			stems = append(stems, t.forms[0].stem)
		}
		bounded = bounded || total > perWord
	}
	if bounded && len(stems) > 1 { // an old exchange that has every word may be in none of the lists
		complete, _, err := index.Having(stems, false, perWord)
		if err != nil {
			return nil, err
		}
		for _, p := range complete {
			scores[p] = q.Weight()
		}
	}
	return best(scores, n), nil
}

// weigh sets the weights of a term's forms. It returns what each exchange gains by the term, and how
// many have the word itself.
func (q *Question) weigh(t term, index Index, count int) (credit map[Posting]float64, total int, err error) {
	word := t.forms[0]
	found, total, err := index.Having([]string{word.stem}, false, perWord)
	if err == nil && total == 0 && t.mayBePrefix {
		q.prefixes = append(q.prefixes, word)
		found, total, err = index.Having([]string{word.stem}, true, perWord)
	}
	if err != nil {
		return nil, 0, err
	}
	word.weight = rarity(total, count)
	credit = make(map[Posting]float64, len(found))
	for _, p := range found {
		credit[p] = word.weight
	}
	for _, synonym := range t.forms[1:] {
		found, others, err := index.Having([]string{synonym.stem}, false, perSynonym)
		if err != nil {
			return nil, 0, err
		}
		synonym.weight = synonymWeight * min(word.weight, rarity(others, count))
		for _, p := range found {
			credit[p] = max(credit[p], synonym.weight)
		}
	}
	return credit, total, nil
}

// rarity is the inverse document frequency of BM25.
func rarity(having, count int) float64 {
	return math.Log(1 + (float64(max(count-having, 0))+0.5)/(float64(having)+0.5))
}

// Weight returns the sum of the weights of all terms.
func (q *Question) Weight() float64 {
	sum := 0.0
	for _, t := range q.terms {
		sum += t.forms[0].weight
	}
	return sum
}

// best returns the n exchanges that score highest for their size, and of equals the newer.
func best(scores map[Posting]float64, n int) []int64 {
	type scored struct {
		id    int64
		score float64
	}
	list := make([]scored, 0, len(scores))
	for p, score := range scores {
		// A long exchange has more words by chance. But it may have them often, which is not known yet.
		list = append(list, scored{p.ID, score * saturated(1, p.Size, 0.25)})
	}
	slices.SortFunc(list, func(a, b scored) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(b.id, a.id)
	})
	var ids []int64
	for _, s := range list[:min(n, len(list))] {
		ids = append(ids, s.id)
	}
	return ids
}

// saturated is BM25's factor for a term that occurs so many times in a text of some size.
// bySize is how much the size counts, from 0 to 1.
func saturated(times float64, size int, bySize float64) float64 {
	const (
		k1        = 2
		usualSize = 3000 // bytes of an exchange
	)
	return times * (k1 + 1) / (times + k1*(1-bySize+bySize*float64(size)/usualSize))
}
