package rank

import "strings"

// A Corpus says how common the words of one question are in several indexes together. A word that is rare in one
// index may be common in the next, so scores can be compared only if all go by the same counts.
type Corpus struct {
	question string
	count    int
	having   map[lookup]int
}

// A lookup is a call of [Index.Having].
type lookup struct {
	stems  string
	prefix bool
}

func lookupOf(stems []string, prefix bool) lookup { return lookup{strings.Join(stems, " "), prefix} }

// NewCorpus returns a corpus of no index.
func NewCorpus(question string) *Corpus {
	return &Corpus{question: question, having: map[lookup]int{}}
}

// Add counts the words of the question in one more index.
func (c *Corpus) Add(index Index) error {
	count, err := index.Count()
	if err != nil {
		return err
	}
	c.count += count
	_, err = Ask(c.question).Shortlist(counter{index, c}, 0)
	return err
}

// Ask returns the question, for a search of any one of the indexes.
func (c *Corpus) Ask() *Question {
	q := Ask(c.question)
	q.corpus = c
	return q
}

// Weighed returns the question with its terms weighed, for [Question.Covers].
func (c *Corpus) Weighed() *Question {
	q := c.Ask()
	_, _ = q.Shortlist(nil, 0) // only an index can fail
	return q
}

// A counter adds the totals of an index to a corpus.
type counter struct {
	Index
	corpus *Corpus
}

func (c counter) Having(stems []string, prefix bool, limit int) ([]Posting, int, error) {
	_, total, err := c.Index.Having(stems, prefix, limit)
	c.corpus.having[lookupOf(stems, prefix)] += total
	return nil, total, err
}

// A part has the exchanges of one index, which may be nil, and the totals of a corpus.
type part struct {
	corpus *Corpus
	index  Index
}

func (p part) Count() (int, error) { return p.corpus.count, nil }

func (p part) Having(stems []string, prefix bool, limit int) (found []Posting, total int, err error) {
	if p.index != nil {
		found, _, err = p.index.Having(stems, prefix, limit)
	}
	return found, p.corpus.having[lookupOf(stems, prefix)], err
}
