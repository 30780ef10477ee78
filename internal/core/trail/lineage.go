package trail

import (
	"cmp"
	"math"
	"slices"
)

// AddedToBrief is the client of the sessions that hold what the user added to a brief.
const AddedToBrief = "handoff"

// An Origin is what a brief was made from.
type Origin struct {
	Session string   // the key of the session that was handed over, if any
	Through int      // the Seq of its last step to take; 0 for all
	Said    []string // the keys of the sessions that hold what the user added
}

// An Archive is the trail as a lineage needs it.
type Archive interface {
	// Steps returns a session's steps, or some of them, in order of Seq and with
	// Session and Ref set.
	Steps(key string) ([]Step, error)
	// Origins returns what the brief that a marker stands for was made from, and whether
	// this clone has that on record.
	Origins(marker Step) ([]Origin, bool, error)
}

// Lineage returns the steps that lead up to and include those of from. Where a
// session received a brief, the steps that the brief was made from come first,
// taken from the record, and so do those of a session that it follows. No step comes
// twice, even if work went back to an earlier session, or a fork has a copy of it.
func Lineage(archive Archive, from ...Origin) ([]Step, error) {
	l := lineage{archive: archive, taken: map[string]int{}}
	if err := l.take(from...); err != nil {
		return nil, err
	}
	return withoutForkedCopies(l.steps), nil
}

type lineage struct {
	archive Archive
	taken   map[string]int // the last Seq taken of each session
	steps   []Step
}

func (l *lineage) take(origins ...Origin) error {
	for _, o := range origins {
		if err := l.takeSession(o.Session, o.Through); err != nil {
			return err
		}
		for _, key := range o.Said {
			if err := l.takeSession(key, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lineage) takeSession(key string, through int) error {
	if key == "" {
		return nil
	}
	all, err := l.archive.Steps(key)
	if err != nil {
		return err
	}
	from, to := upTo(all, l.taken[key]), upTo(all, cmp.Or(through, math.MaxInt))
	if from >= to {
		return nil
	}
	// Subagents' files are read after the transcript, and belong within it.
	steps := all[from:to]
	byTime := func(a, b Step) int { return a.At.Compare(b.At) }
	if !slices.IsSortedFunc(steps, byTime) {
		steps = slices.Clone(steps)
		slices.SortStableFunc(steps, byTime)
	}
	l.steps = slices.Grow(l.steps, len(steps))
	l.taken[key] = all[to-1].Seq
	if session := all[0].Session; from == 0 && session != nil && session.Follows != "" {
		if err := l.takeFollowed(session); err != nil {
			return err
		}
	}

	for _, s := range steps {
		if s.Kind == Marker {
			known, err := l.takeOrigin(s)
			if err != nil {
				return err
			}
			if known {
				s.Text = "" // it would only repeat those steps
			}
		}
		l.steps = append(l.steps, s)
	}
	return nil
}

// takeFollowed takes the steps of the session that another follows. The plan with which that one
// ends is not as it looks there: it was approved, and the session that follows has it again.
func (l *lineage) takeFollowed(s *Session) error {
	key := Session{Client: s.Client, ID: s.Follows}.Key()
	if err := l.takeSession(key, 0); err != nil {
		return err
	}
	all, err := l.archive.Steps(key)
	if err != nil {
		return err
	}
	if plan, ok := ClosingPlan(all); ok && plan.Outcome != OK {
		l.steps = WithoutEnd(l.steps, plan)
	}
	return nil
}

// ClosingPlan returns the plan with which a session ends, if it does. A client that clears the
// context to carry a plan out leaves it unanswered there, or as turned down by an interruption.
func ClosingPlan(steps []Step) (Step, bool) {
	for _, s := range slices.Backward(steps) {
		if s.Kind != Stop && s.Kind != Title && s.Kind != Void && !s.Sub {
			return s, s.Kind == Plan
		}
	}
	return Step{}, false
}

// WithoutEnd deletes from steps one of them, and those of its session's main thread that come after it.
func WithoutEnd(steps []Step, from Step) []Step {
	return slices.DeleteFunc(steps, func(s Step) bool {
		return s.Session == from.Session && s.Seq >= from.Seq && !s.Sub && s.Kind != Title
	})
}

// takeOrigin takes the steps that a marker's brief was made from, and reports whether they are on record.
func (l *lineage) takeOrigin(marker Step) (bool, error) {
	origins, known, err := l.archive.Origins(marker)
	if err != nil || !known {
		return false, err
	}
	return true, l.take(origins...)
}
