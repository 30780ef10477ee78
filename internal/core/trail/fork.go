package trail

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/shell"
)

// withoutForkedCopies returns a lineage with one copy of what forked sessions share. It keeps
// that of the session which was worked in last, since a rewind there refers to it. If that is a
// fork, it also drops the words that the user left behind by forking from an earlier point.
func withoutForkedCopies(steps []Step) []Step {
	sessions := latestFirst(steps)
	if len(sessions) < 2 {
		return steps
	}
	places := map[*Session][]int{} // of the steps that a fork copies
	openings := map[*Session]Step{}
	for i, s := range steps {
		if s.Kind == Turn && openings[s.Session].Kind == "" {
			openings[s.Session] = s
		}
		if !s.Sub && s.Kind != Title && s.Kind != Void && s.Kind != Rewind {
			places[s.Session] = append(places[s.Session], i)
		}
	}
	f := forks{steps: steps, places: places, dropped: make([]bool, len(steps))}
	for i, later := range sessions {
		for _, earlier := range sessions[i+1:] {
			isTwin := openings[later].isCopyOf(openings[earlier])
			if isTwin || firstOfFamily(later, sessions) == firstOfFamily(earlier, sessions) {
				f.compare(earlier, later)
			}
		}
	}
	if !slices.Contains(f.dropped, true) {
		return steps
	}
	var kept []Step
	for i, s := range steps {
		if !f.dropped[i] {
			kept = append(kept, s)
		}
	}
	return kept
}

// BeginAlike reports whether two sessions, given by their steps, open with the very same record.
// One is then a fork of the other, even if its transcript does not say so.
func BeginAlike(a, b []Step) bool {
	isTurn := func(s Step) bool { return s.Kind == Turn }
	i, j := slices.IndexFunc(a, isTurn), slices.IndexFunc(b, isTurn)
	return i >= 0 && j >= 0 && a[i].isCopyOf(b[j])
}

func (s Step) isCopyOf(other Step) bool {
	return s.ID != "" && s.ID == other.ID && s.At.Equal(other.At) && s.Text == other.Text
}

// latestFirst returns the sessions of a lineage, by their last step.
func latestFirst(steps []Step) []*Session {
	var sessions []*Session
	var previous *Session
	for _, s := range slices.Backward(steps) {
		if s.Session != previous && !slices.Contains(sessions, s.Session) {
			sessions = append(sessions, s.Session)
		}
		previous = s.Session
	}
	return sessions
}

// firstOfFamily returns the key of the earliest session that s is known to descend from by forks.
func firstOfFamily(s *Session, known []*Session) string {
	key := s.Key()
	if s.ForkOf == "" {
		return key
	}
	for range known { // the bound ends a cycle
		i := slices.IndexFunc(known, func(other *Session) bool { return other.Key() == key })
		if i < 0 || known[i].ForkOf == "" {
			break
		}
		key = known[i].Predecessor().Key()
	}
	return key
}

// forks holds the state of [withoutForkedCopies].
type forks struct {
	steps   []Step
	places  map[*Session][]int
	dropped []bool
}

// compare drops what an earlier session has in common with a later one of its family.
func (f forks) compare(earlier, later *Session) {
	if earlier.ForkOf == later.ID {
		copies, _ := f.match(f.places[earlier], f.places[later])
		f.drop(copies)
		return
	}
	copies, originals := f.match(f.places[later], f.places[earlier])
	f.drop(originals)
	if later.ForkOf != earlier.ID || len(copies) == 0 {
		return
	}
	var forked time.Time // the fork's first step of its own, which is as near as a transcript says
	if own := f.places[later][len(copies):]; len(own) > 0 {
		forked = f.steps[own[0]].At
	}
	for _, i := range f.places[earlier] {
		s := f.steps[i]
		leftBehind := i > originals[len(originals)-1] && s.At.Before(forked)
		if leftBehind && !s.OutlastsRewind() {
			f.dropped[i] = true
		}
	}
}

// match returns the first of a fork's steps, as far as they are copies, and the steps of its source
// that they are copies of. It passes over steps of the source, since a client copies neither what
// was rewound nor always what was compacted.
func (f forks) match(fork, source []int) (copies, originals []int) {
	for _, i := range fork {
		at := slices.IndexFunc(source, func(j int) bool { return saysTheSame(f.steps[i], f.steps[j]) })
		if at < 0 {
			break
		}
		originals = append(originals, source[at])
		source = source[at+1:]
	}
	return fork[:len(originals)], originals
}

func (f forks) drop(places []int) {
	for _, i := range places {
		f.dropped[i] = true
	}
}

func saysTheSame(a, b Step) bool {
	sameChange := func(a, b shell.Change) bool {
		a.Lines, b.Lines = "", "" // one of the steps may have been saved without them
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(a.Files, b.Files, sameChange)
}

// OutlastsRewind reports whether s still counts when the user takes back the turn that it is in.
// What was done did happen, and the client's own title is made from the words taken back.
func (s Step) OutlastsRewind() bool {
	switch s.Kind {
	case Command, Call, Edit:
		return true
	case Title:
		return s.Source == ByHand
	}
	return false
}
