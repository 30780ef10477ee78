package trail

import (
	"slices"
	"time"
)

// A Stretch is the part of a session from one request up to the next.
type Stretch struct {
	Session string    // the session's key
	Through int       // the Seq of its last step
	End     time.Time // when it was last worked on
}

// Weave returns the stretches of several sessions in the order in which they ended. Each
// session keeps its own order, and in a tie the one that is given first comes first.
// The steps must have Session set.
func Weave(sessions ...[]Step) []Stretch {
	var all []Stretch
	for _, steps := range sessions {
		all = append(all, stretchesOf(steps)...)
	}
	slices.SortStableFunc(all, func(a, b Stretch) int { return a.End.Compare(b.End) })
	return all
}

func stretchesOf(steps []Step) []Stretch {
	if len(steps) == 0 {
		return nil
	}
	var list []Stretch
	current := Stretch{Session: steps[0].Session.Key()}
	asked := false
	for _, s := range steps {
		if s.Kind == Turn && !s.MidTurn {
			if asked {
				list = append(list, current)
			}
			asked = true
		}
		// A brief or a title can come days after the work, when the session is opened again.
		if s.Kind == Marker || s.Kind == Title {
			continue
		}
		current.Through = s.Seq
		if s.At.After(current.End) {
			current.End = s.At
		}
	}
	if current.Through == 0 {
		current.End = steps[0].At
	}
	current.Through = steps[len(steps)-1].Seq
	return append(list, current)
}

// OriginsOf returns the origins by which a [Lineage] takes stretches in their order.
func OriginsOf(stretches []Stretch) []Origin {
	var origins []Origin
	for _, s := range stretches {
		if last := len(origins) - 1; last >= 0 && origins[last].Session == s.Session {
			origins[last].Through = s.Through
			continue
		}
		origins = append(origins, Origin{Session: s.Session, Through: s.Through})
	}
	return origins
}
