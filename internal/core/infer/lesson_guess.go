package infer

import (
	"math"
	"slices"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
)

// droppedGuesses returns what the agent said and later took back. It also drops,
// with no lesson, each guess of a note that a finding of the same turn replaced.
func (r *reading) droppedGuesses(piece Piece) []*Lesson {
	const memory = 150 // statements
	var lessons []*Lesson
	var earlier []*Statement
	for n, e := range piece.Exchanges {
		if n > 0 && e.facts.acted && e.Conclusion != nil {
			dropForecasts(piece.Exchanges[n-1])
		}
		for _, m := range e.Messages {
			if m.Kind != trail.Reply {
				continue
			}
			for i, s := range m.Statements {
				if !isCorrection(s) {
					continue
				}
				lessons = append(lessons, r.takeBack(earlier[max(0, len(earlier)-memory):], e, m, m.withSequel(i))...)
			}
			earlier = append(earlier, m.Statements...)
		}
		dropOvertakenGuesses(e)
	}
	return lessons
}

func isCorrection(s *Statement) bool {
	if !s.cues.Has(prose.CueCorrection) || s.cues.Has(prose.CueUnreal|prose.CueLooks) {
		return false
	}
	return !prose.IsQuestion(s.Text) && !onlyLooksAhead(s)
}

// takeBack drops the earlier claims that a correction is about, and returns a lesson that names the closest.
func (r *reading) takeBack(earlier []*Statement, e *Exchange, m Message, correction []*Statement) []*Lesson {
	terms := correction[0].terms
	if len(terms) < 3 { // "My mistake." leaves it to the next sentence to say what about
		terms = correction[len(correction)-1].terms
	}

	l := newLesson(DroppedGuess, e, m.Step)
	most, found := 0.0, false
	var related *Statement // the latest cause that has anything in common with it
	for _, c := range earlier {
		if c.Dropped || c.merit == 0 || c.cues.Has(prose.CueIntent|prose.CueCorrection) || prose.IsQuestion(c.Text) {
			continue
		}
		both := prose.Shared(c.terms, terms)
		overlap := r.words.TotalSalience(both)
		sizes := (r.words.TotalSalience(c.terms) + 1) * (r.words.TotalSalience(terms) + 1)
		likeness := overlap / math.Sqrt(sizes)
		if overlap > 0 && c.cues.Has(prose.CueCause) {
			related = c
		}
		// A claim of a cause is taken back on less likeness, and the less the nearer it is.
		if c.cues.Has(prose.CueCause | prose.CueHedge) {
			likeness *= 1 + 1.5/float64(1+e.N-c.exchange.N)
		}
		if likeness < 0.3 || len(both) == 1 && !r.words.IsName(both[0]) {
			continue
		}
		c.Dropped = true
		found = true
		if overlap >= most {
			l.Guess, most = c, overlap
		}
	}
	if !found && related != nil {
		related.merit /= 2 // it may be what is meant, but that is too unsure to say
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
			guesses := s.cues.Has(prose.CueHedge)
			if m.IsNote() && guesses && settled && s.Lesson == nil {
				s.Dropped = true
			}
			settled = settled || m.IsAnswer() || s.cues.Has(prose.CueCause) && !guesses
		}
	}
}

// dropForecasts drops what an answer guessed of the future, as in "if it still fails, it
// is probably the proxy". It is for an exchange whose sequel has shown how that went.
func dropForecasts(e *Exchange) {
	for _, s := range e.Said() {
		if s.cues.Has(prose.CueHedge) && s.cues.Has(prose.CueIf) && s.Lesson == nil && s != e.Conclusion {
			s.Dropped = true
		}
	}
}
