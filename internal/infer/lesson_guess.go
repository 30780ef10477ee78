package infer

import (
	"math"
	"slices"

	"github.com/baton/baton/internal/trail"
)

// A claim is a statement, and where it was made.
type claim struct {
	*Statement
	exchange *Exchange
}

// droppedGuesses returns what the agent said and later took back. It also drops,
// with no lesson, each guess of a note that a finding of the same turn replaced.
func (r *reading) droppedGuesses(piece Piece) []*Lesson {
	const memory = 150 // statements
	var lessons []*Lesson
	var earlier []claim
	for _, e := range piece.Exchanges {
		for _, m := range e.Messages {
			if m.Kind != trail.Reply {
				continue
			}
			for i, s := range m.Statements {
				if !isCorrection(s) {
					continue
				}
				said := m.Statements[i:min(len(m.Statements), i+2)]
				if len(said) == 2 && !continues(said[1], s) {
					said = said[:1]
				}
				lessons = append(lessons, r.takeBack(earlier[max(0, len(earlier)-memory):], e, m, said)...)
			}
			for _, s := range m.Statements {
				earlier = append(earlier, claim{s, e})
			}
		}
		dropOvertakenGuesses(e)
	}
	return lessons
}

func isCorrection(s *Statement) bool {
	return s.cues.has(cueCorrection) && !s.cues.has(cueUnreal) && !isQuestion(s.Text) && !onlyLooksAhead(s) && !s.cues.has(cueLooks)
}

// takeBack drops the earlier claims that a correction is about, and returns a lesson that names the closest.
func (r *reading) takeBack(earlier []claim, e *Exchange, m Message, correction []*Statement) []*Lesson {
	var terms []term
	for _, s := range correction {
		terms = append(terms, s.terms...)
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)

	l := newLesson(DroppedGuess, e, m.Step)
	most, found := 0.0, false
	var related *Statement // the latest cause that has anything in common with it
	for _, c := range earlier {
		if c.Dropped || c.merit == 0 || c.cues.has(cueIntent|cueCorrection) || isQuestion(c.Text) {
			continue
		}
		overlap := r.totalSalience(shared(c.terms, terms))
		likeness := overlap / math.Sqrt((r.totalSalience(c.terms)+1)*(r.totalSalience(terms)+1))
		if overlap > 0 && c.cues.has(cueCause) {
			related = c.Statement
		}
		// A claim of a cause is taken back on less likeness, and the less the nearer it is.
		if c.cues.has(cueCause | cueHedge) {
			likeness *= 1 + 1.5/float64(1+e.N-c.exchange.N)
		}
		if likeness < 0.3 {
			continue
		}
		c.Dropped, found = true, true
		if overlap >= most {
			l.Guess, most = c.Statement, overlap
		}
	}
	if !found && related != nil {
		related.Dropped = true
	}
	if !found && !m.IsNote() {
		return nil // it reads well where it is
	}
	l.quote(correction...)
	return []*Lesson{l}
}

// dropOvertakenGuesses drops the guesses in notes that come before the turn's
// answer, or before a cause that it states without doubt.
func dropOvertakenGuesses(e *Exchange) {
	settled := false
	for _, m := range slices.Backward(e.Messages) {
		for _, s := range slices.Backward(m.Statements) {
			guesses := s.cues.has(cueHedge)
			if m.IsNote() && guesses && settled && s.Lesson == nil {
				s.Dropped = true
			}
			settled = settled || m.IsAnswer() || s.cues.has(cueCause) && !guesses
		}
	}
}
