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
	// Origin returns what the brief that a marker stands for was made from, if
	// this clone has it on record.
	Origin(marker Step) (Origin, bool, error)
}

// Lineage returns the steps that lead up to and include those of from. Where a
// session received a brief, the steps that the brief was made from come first,
// taken from the record. No step comes twice, even if work went back to an
// earlier session.
func Lineage(archive Archive, from ...Origin) ([]Step, error) {
	l := lineage{archive: archive, taken: map[string]int{}}
	for _, o := range from {
		if err := l.take(o); err != nil {
			return nil, err
		}
	}
	return l.steps, nil
}

type lineage struct {
	archive Archive
	taken   map[string]int // the last Seq taken of each session
	steps   []Step
}

func (l *lineage) take(o Origin) error {
	if err := l.takeSession(o.Session, o.Through); err != nil {
		return err
	}
	for _, key := range o.Said {
		if err := l.takeSession(key, 0); err != nil {
			return err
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

// takeOrigin takes the steps that a marker's brief was made from, and reports whether they are on record.
func (l *lineage) takeOrigin(marker Step) (bool, error) {
	origin, known, err := l.archive.Origin(marker)
	if err != nil || !known {
		return false, err
	}
	return true, l.take(origin)
}
