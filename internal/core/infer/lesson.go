package infer

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
)

// A LessonKind says what a lesson is, and so how it is known.
type LessonKind string

// These are known only by the agent's word, unless the lesson has steps that bear it out.
const (
	// Cause: Said is why something happened. Worked, if set, is a check that passed after the next edit.
	Cause LessonKind = "cause"
	// GaveUp: Said is that an approach does not work.
	GaveUp LessonKind = "gave up"
	// Choice: Said is a choice, with its reason.
	Choice LessonKind = "choice"
	// DroppedGuess: Said takes back what the agent said before, which is Guess if that is clear.
	DroppedGuess LessonKind = "dropped guess"
	// FailedFix: the agent acted on Guess, and the check Failed as before.
	FailedFix LessonKind = "failed fix"
)

// These were observed.
const (
	Undone     LessonKind = "undone"      // edits of Files were taken back; Said may say why
	TurnedDown LessonKind = "turned down" // the user did not allow Failed; the request of Exchange says why
	Variant    LessonKind = "variant"     // the command Failed did, and Worked is the form that works
)

// A Lesson is something that a successor should not have to find out again.
type Lesson struct {
	Kind     LessonKind
	Exchange *Exchange
	Ref      string // of the step that shows it best

	Said           []*Statement // in order
	Guess          *Statement
	Failed, Worked *trail.Step
	Files          []string

	at int // the Seq of that step
}

// Observed reports whether steps show the lesson, and not only the agent's words.
func (l *Lesson) Observed() bool {
	return l.Kind == Undone || l.Kind == TurnedDown || l.Kind == Variant || l.Worked != nil
}

// ActedOn reports whether files were edited after the agent said it, in the same exchange.
func (l *Lesson) ActedOn() bool {
	return slices.ContainsFunc(l.Exchange.Work, func(s trail.Step) bool {
		return s.Kind == trail.Edit && s.Seq > l.at && activity.TookEffect(s)
	})
}

// InNote reports whether the agent said it in the middle of work, and not in an answer.
func (l *Lesson) InNote() bool {
	return slices.ContainsFunc(l.Exchange.Messages, func(m Message) bool {
		return m.IsNote() && len(l.Said) > 0 && slices.Contains(m.Statements, l.Said[0])
	})
}

// findLessons takes the lessons that have evidence first, so that they get the
// statements which explain them.
func (r *reading) findLessons(pieces []Piece) []*Lesson {
	var lessons []*Lesson
	for _, piece := range pieces {
		lessons = append(lessons, r.undoneEdits(piece)...)
		lessons = append(lessons, turnedDown(piece)...)
		for _, e := range piece.Exchanges {
			lessons = append(lessons, r.variants(e)...)
			lessons = append(lessons, r.fixes(e)...)
		}
		lessons = append(lessons, r.droppedGuesses(piece)...)
		for _, e := range piece.Exchanges {
			lessons = append(lessons, statedLessons(e)...)
		}
	}
	for _, l := range lessons {
		l.Said = slices.DeleteFunc(l.Said, func(s *Statement) bool { return s.Dropped })
	}
	lessons = slices.DeleteFunc(lessons, func(l *Lesson) bool {
		return len(l.Said) == 0 && (l.Kind == Cause || l.Kind == DroppedGuess)
	})
	slices.SortStableFunc(lessons, func(a, b *Lesson) int { return cmp.Or(a.Exchange.N-b.Exchange.N, a.at-b.at) })
	return withoutRepeatedVariants(lessons)
}

func newLesson(kind LessonKind, e *Exchange, step *trail.Step) *Lesson {
	return &Lesson{Kind: kind, Exchange: e, Ref: step.Ref, at: step.Seq}
}

// quote makes statements the lesson's, unless another has them.
func (l *Lesson) quote(statements ...*Statement) {
	for _, s := range statements {
		if s.Lesson == nil {
			s.Lesson = l
			l.Said = append(l.Said, s)
		}
	}
}

// statedLessons returns the causes, dead ends and choices that the agent named in e.
func statedLessons(e *Exchange) []*Lesson {
	var lessons []*Lesson
	for _, m := range e.Messages {
		l := provenCause(m) // what one message says is one lesson
		for i, s := range m.Statements {
			kind := statedKind(s)
			// A choice that the user interrupted was never made.
			if kind == "" || m.Kind != trail.Reply || kind == Choice && e.Progress == Cut {
				continue
			}
			if l == nil {
				l = newLesson(kind, e, m.Step)
				lessons = append(lessons, l)
			}
			l.quote(m.withSequel(i)...)
			slices.SortStableFunc(l.Said, func(a, b *Statement) int {
				return slices.Index(m.Statements, a) - slices.Index(m.Statements, b)
			})
		}
	}
	return lessons
}

// provenCause returns the cause in m that a passing test bore out, or nil.
func provenCause(m Message) *Lesson {
	for _, s := range m.Statements {
		if s.Lesson != nil && s.Lesson.Kind == Cause {
			return s.Lesson
		}
	}
	return nil
}

func statedKind(s *Statement) LessonKind {
	switch {
	case s.Lesson != nil, s.Dropped, s.merit == 0, isFiller(s), onlyLooksAhead(s), prose.IsQuestion(s.Text):
		return ""
	case s.cues.Has(prose.CueHedge | prose.CueUnreal | prose.CueOffer | prose.CueLooks): // not a fact
		return ""
	case s.cues.Has(prose.CueTemporary | prose.CueSlip): // too small to learn from
		return ""
	case s.cues.Has(prose.CueGaveUp):
		return GaveUp
	case s.cues.Has(prose.CueCause):
		return Cause
	case s.cues.Has(prose.CueChoice) && s.cues.Has(prose.CueReason):
		return Choice
	}
	return ""
}

// withSequel returns the statement at index i, with the next one if that completes it.
// A reason, or what is true instead, often has a sentence of its own.
func (m Message) withSequel(i int) []*Statement {
	if i+1 == len(m.Statements) {
		return m.Statements[i:]
	}
	s, next := m.Statements[i], m.Statements[i+1]
	narrates := next.cues.Has(prose.CueIntent) || next.narrates && !s.cues.Has(prose.CueCorrection)
	if narrates || next.listing || next.merit == 0 || next.Dropped || prose.IsQuestion(next.Text) {
		return m.Statements[i : i+1]
	}
	if next.Needs == s || !next.opens && (len(s.Text) < 70 || s.cues.Has(prose.CueCorrection)) {
		return m.Statements[i : i+2]
	}
	return m.Statements[i : i+1]
}

// turnedDown returns the plans and tool calls that the user did not allow, and said why.
func turnedDown(piece Piece) []*Lesson {
	var lessons []*Lesson
	for i, e := range piece.Exchanges[1:] {
		refused := lastRefused(piece.Exchanges[i].Work)
		if refused == nil || !e.Request.ByAPerson() || e.Routine {
			continue
		}
		// Where a client has no place for a reason, the next request gives it. But a
		// command is also marked as refused when the user only interrupts the agent.
		if !e.Request.TurnsDown() && (refused.Kind == trail.Command || refused.Kind == trail.Subagent) {
			continue
		}
		l := newLesson(TurnedDown, e, &e.Request)
		l.Failed = refused
		lessons = append(lessons, l)
	}
	return lessons
}

// lastRefused returns the step that the user turned down, if the agent did nothing after it.
func lastRefused(work []trail.Step) *trail.Step {
	for i := len(work) - 1; i >= 0; i-- {
		switch s := &work[i]; {
		case s.Outcome == trail.Rejected:
			return s
		case isWork(*s):
			return nil
		}
	}
	return nil
}

// bestFinding returns the statement of most merit in messages that states a fact, or nil.
func bestFinding(messages []Message) *Statement {
	var best *Statement
	for _, m := range messages {
		for _, s := range m.Statements {
			if !statesAFact(s) || s.Lesson != nil {
				continue
			}
			if best == nil || s.merit > best.merit {
				best = s
			}
		}
	}
	return best
}

func statesAFact(s *Statement) bool {
	if s.merit == 0 || s.listing || isFiller(s) || prose.IsQuestion(s.Text) {
		return false
	}
	if s.cues.Has(prose.CueGreen | prose.CueLooks) {
		return false
	}
	return !s.cues.Has(prose.CueIntent) || s.cues.Has(prose.CueReason|prose.CueGaveUp|prose.CueChoice)
}

// between returns the agent's messages in e that come after one step and before another.
// Either may be nil, for no bound.
func (e *Exchange) between(after, before *trail.Step) []Message {
	var found []Message
	within, next := after == nil, 0
	for i := range e.Work {
		s := &e.Work[i]
		if s == before {
			break
		}
		if next < len(e.Messages) && e.Messages[next].Step == s {
			if within && s.Kind == trail.Reply {
				found = append(found, e.Messages[next])
			}
			next++
		}
		within = within || s == after
	}
	return found
}
