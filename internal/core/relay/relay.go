// Package relay decides who takes the next leg of a task, and when to stop. It is
// pure, and its [State] holds no free text.
package relay

import (
	"slices"
	"time"
)

// An Ending is why a leg ended. It is empty while the leg runs.
type Ending string

// The endings.
const (
	Ended       Ending = "ended"   // the agent ended its turn
	Asked       Ending = "asked"   // with a question for the user
	Limited     Ending = "limit"   // at a usage limit
	Full        Ending = "context" // it was rotated out
	Overdue     Ending = "time"    // its time, or the relay's, ran out
	Failed      Ending = "error"
	Interrupted Ending = "interrupted"
	Killed      Ending = "killed" // the relay died while it ran
)

// A Leg is one run of an agent.
type Leg struct {
	Agent   string    `json:"agent"`
	Handoff string    `json:"handoff"`
	Session string    `json:"session,omitempty"`
	Resumed bool      `json:"resumed,omitzero"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Ending  Ending    `json:"ending,omitempty"`
	Resets  time.Time `json:"resets,omitzero"` // of a limit, if the agent said

	// Judged says that the checks have run since, with these results.
	Judged   bool `json:"judged,omitzero"`
	Passing  int  `json:"passing,omitzero"`
	Checks   int  `json:"checks,omitzero"`
	Progress bool `json:"progress,omitzero"`
}

// State is all that a relay needs to go on after it was killed.
type State struct {
	Legs []Leg `json:"legs,omitempty"`
	// Running says that it has not stopped of its own accord, and First is the index of
	// its first leg. Earlier legs are kept for their sessions; see [State.Stored].
	Running bool `json:"running,omitzero"`
	First   int  `json:"first,omitzero"`
	// Best is the most checks that have passed at once, and Seen the digests that the
	// worktree has had.
	Best int      `json:"best,omitzero"`
	Seen []string `json:"seen,omitempty"`
}

// Begin starts a relay, unless s is of one that was killed.
func (s *State) Begin() (resumed bool) {
	if s.Running {
		return true
	}
	const keptLegs = 100
	legs := s.Legs[max(0, len(s.Legs)-keptLegs):]
	*s = State{Legs: legs, First: len(legs), Running: true}
	return false
}

// Current returns the legs of this relay.
func (s *State) Current() []Leg { return s.Legs[min(s.First, len(s.Legs)):] }

// Last returns the latest of them, or nil.
func (s *State) Last() *Leg {
	if legs := s.Current(); len(legs) > 0 {
		return &legs[len(legs)-1]
	}
	return nil
}

// Judge takes the result of running the checks. The leg before has made progress if
// more pass than ever did, or if it left the files as they have not been before.
func (s *State) Judge(passing, checks int, files string) {
	novel := !slices.Contains(s.Seen, files)
	if last := s.Last(); last != nil && !last.Judged {
		last.Judged = true
		last.Passing = passing
		last.Checks = checks
		last.Progress = passing > s.Best || novel
	}
	s.Best = max(s.Best, passing)
	if novel {
		s.Seen = append(s.Seen, files)
	}
}

// Idle returns how many of the latest legs made no progress. One that met a limit or
// was killed had no chance to, and counts neither way.
func (s *State) Idle() (n int) {
	for _, leg := range slices.Backward(s.Current()) {
		switch {
		case leg.Progress:
			return n
		case leg.Ending != Limited && leg.Ending != Killed:
			n++
		}
	}
	return n
}

// Spent returns the time that the legs have taken.
func (s *State) Spent() (d time.Duration) {
	for _, leg := range s.Current() {
		d += max(0, leg.Ended.Sub(leg.Started))
	}
	return d
}

// Next returns who takes the next leg, and from when. An agent keeps the task while
// it makes progress. Otherwise it goes to the next that is not limited, or else to
// the one whose limit ends first.
func (s *State) Next(agents []string, now time.Time) (agent string, at time.Time) {
	start := 0
	if last := s.Last(); last != nil {
		start = slices.Index(agents, last.Agent)
		stalled := !last.Progress && last.Ending != Killed
		if start < 0 || last.Ending == Limited || stalled {
			start++
		}
	}
	for i := range agents {
		name := agents[(start+i)%len(agents)]
		free := s.freeAt(name)
		if !free.After(now) {
			return name, now
		}
		if agent == "" || free.Before(at) {
			agent, at = name, free
		}
	}
	return agent, at
}

// freeAt returns when an agent's limit ends. If it did not say, or was wrong, the
// wait starts at a minute and doubles up to an hour. A relay that is started anew
// tries each agent again, since the person may have raised a limit.
func (s *State) freeAt(agent string) time.Time {
	var latest Leg
	inARow := 0
	for _, leg := range slices.Backward(s.Current()) {
		if leg.Agent != agent {
			continue
		}
		if leg.Ending != Limited {
			break
		}
		inARow++
		if inARow == 1 {
			latest = leg
		}
		if leg.Progress {
			break
		}
	}
	switch {
	case inARow == 0:
		return time.Time{}
	case latest.Resets.After(latest.Ended) && inARow < 3:
		return latest.Resets
	}
	backoff := latest.Ended.Add(min(time.Minute<<min(inARow-1, 6), time.Hour))
	if latest.Resets.After(backoff) {
		return latest.Resets
	}
	return backoff
}

// ResumableSession returns the session that an agent could take up again: its latest, unless
// that was full.
func (s *State) ResumableSession(agent string) string {
	for _, leg := range slices.Backward(s.Legs) {
		if leg.Agent != agent || leg.Session == "" {
			continue
		}
		if leg.Ending == Full {
			return ""
		}
		return leg.Session
	}
	return ""
}
