package infer

import (
	"container/heap"
	"math"
	"slices"

	"github.com/baton/baton/internal/core/infer/prose"
)

// This file turns the merit of the agent's statements into weights. Later ones weigh
// more, and each loses what weightier ones already say. So the heaviest few, whatever
// their number, cover the most ground.

// An age is how long ago an exchange was.
type age struct {
	exchanges int  // that came after it, without the routine ones
	finished  bool // it is not of the live piece of work
	begins    bool // it is the first of its piece
}

// eachFromLast visits the exchanges, the latest first.
func eachFromLast(pieces []Piece, visit func(*Exchange, age)) {
	after := 0
	for p, piece := range slices.Backward(pieces) {
		for i, e := range slices.Backward(piece.Exchanges) {
			visit(e, age{exchanges: after, finished: p < len(pieces)-1, begins: i == 0})
			if !e.Routine && len(e.Messages) > 0 {
				after++
			}
		}
	}
}

// freshness is 1 for the latest exchange, and falls with age.
func (a age) freshness() float64 {
	f := 0.5 + 0.5*math.Pow(0.85, float64(a.exchanges))
	if a.finished {
		f *= 0.8
	}
	return f
}

// slight is the weight below which a statement is not worth room that is left over.
const slight = 0.2

// mostWeighed bounds the work for a very long lineage. Statements beyond it keep
// weights that take no account of repetition.
const mostWeighed = 3000

func (r *reading) weighMessages(pieces []Piece) {
	var candidates statementHeap
	c := coverage{words: &r.words, said: make([]uint8, r.words.Len()), spent: map[*Exchange]int{}}
	eachFromLast(pieces, func(e *Exchange, age age) {
		for _, m := range e.Messages {
			for _, s := range m.Statements {
				s.Slight = c.weight(s) < slight
				s.merit *= urgency(s, age)
				s.Weight = c.weight(s)
				if s.Weight > 0 {
					candidates = append(candidates, s)
				}
			}
		}
	})

	// A weight can only fall as more is said, so one that still leads once it is
	// brought up to date is the next heaviest.
	heap.Init(&candidates)
	for taken := 0; len(candidates) > 0 && taken < mostWeighed; {
		s := candidates[0]
		weight := c.weight(s)
		if weight < s.Weight {
			s.Weight = weight
			heap.Fix(&candidates, 0)
			continue
		}
		heap.Pop(&candidates)
		c.say(s)
		taken++
	}
}

// urgency scales a statement's merit by its age. A lesson ages slowly.
func urgency(s *Statement, age age) float64 {
	e := s.exchange
	switch {
	case s.Dropped:
		return 0.8 * age.freshness() // a lesson may show it, as dropped
	case s.Lesson != nil:
		return max(age.freshness(), 0.75)
	case e.IsChore() && age.exchanges > 0:
		return 0.3 * age.freshness() // the commit is listed
	case e.Progress == Open:
		return 1.15
	case s.noted && e.Conclusion != nil:
		return 0.85 * age.freshness() // the answer has what came of it
	}
	return age.freshness()
}

// coverage is what has been said so far.
type coverage struct {
	words *prose.Vocabulary
	said  []uint8
	spent map[*Exchange]int // bytes of each exchange that have been said
}

func (c coverage) say(s *Statement) {
	if s.Dropped {
		return
	}
	c.spent[s.exchange] += len(s.Text)
	for _, t := range s.terms {
		c.said[t] = min(c.said[t]+1, 10)
	}
}

// weight is a statement's merit, by how much is new in it for the room that it takes.
func (c coverage) weight(s *Statement) float64 {
	news := 0.0
	for _, t := range s.terms {
		news += c.words.Salience(t) / float64(1+c.said[t])
	}
	if s.cues.Has(prose.CueRemains) {
		news++ // where the work stands is said in few and common words
	}
	const overhead, ample = 60, 0.04 // bytes, and news to a byte
	density := news / float64(len(s.Text)+overhead) / ample
	weight := s.merit * (0.15 + 0.85*math.Sqrt(min(density, 1.2)))
	// The more is told of one exchange, the less its next sentence adds.
	spent := float64(c.spent[s.exchange])
	switch {
	case s.exchange.Progress == Open:
		return weight * (0.9 + 0.5*math.Exp(-spent/1200))
	case s.Lesson != nil:
		return weight
	}
	return weight * (0.65 + 0.35*math.Exp(-spent/400))
}

// A statementHeap has the heaviest statement first.
type statementHeap []*Statement

func (h statementHeap) Len() int           { return len(h) }
func (h statementHeap) Less(i, j int) bool { return h[i].Weight > h[j].Weight }
func (h statementHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *statementHeap) Push(s any)        { *h = append(*h, s.(*Statement)) }

func (h *statementHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
