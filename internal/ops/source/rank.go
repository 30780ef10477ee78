package source

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/ops/txn"
)

const (
	// recent is how much older than the newest a session may be and still be the
	// one that the user means. It is the length of the usual usage window.
	recent = 5 * time.Hour
	// sitting is how long a pause between two sessions may be, for them to count as side by side.
	sitting = time.Hour
)

// rank orders candidates by how likely the user is to mean them.
func rank(list []Candidate) {
	var newest time.Time
	for _, c := range list {
		if c.Stopped != string(trail.Limit) && !c.isSmallTalk() || c.workedAfter(time.Time{}) {
			newest = txn.Later(newest, c.Last)
		}
	}
	for i, c := range list {
		list[i].contender = !c.Continued && newest.Sub(c.Last) < recent
	}
	for i, c := range list {
		list[i].otherWork = c.relation == place.Near && slices.ContainsFunc(list, c.ranBeside)
	}
	for i, c := range list {
		overtakes := func(other Candidate) bool {
			return other.contender && !other.Headless && !other.otherWork && other.workedAfter(c.Last)
		}
		list[i].waiting = c.contender && c.Stopped == string(trail.Limit) && !slices.ContainsFunc(list, overtakes)
	}
	slices.SortStableFunc(list, bestFirst)
}

func bestFirst(a, b Candidate) int {
	// A session that met the limit at once has less to hand over than the one that used it up.
	cutOff := func(c Candidate) bool { return c.waiting && c.workedAfter(time.Time{}) }
	return cmp.Or(
		trueFirst(a.contender, b.contender),
		trueFirst(!a.otherWork, !b.otherWork),
		trueFirst(!a.Headless, !b.Headless),
		trueFirst(cutOff(a), cutOff(b)),
		trueFirst(a.waiting, b.waiting),
		trueFirst(!a.isSmallTalk(), !b.isSmallTalk()),
		b.Last.Compare(a.Last),
		b.Preview.Modified.Compare(a.Preview.Modified),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// ranBeside reports whether a session of this very worktree was at work beside c.
func (c Candidate) ranBeside(own Candidate) bool {
	began := cmp.Or(c.Preview.First, c.Last)
	return own.relation == place.Here && own.contender && !own.isSmallTalk() && began.Sub(own.Last) < sitting
}

// workedAfter reports whether the agent used a tool after t, or was given a request that met no limit at once.
func (c Candidate) workedAfter(t time.Time) bool {
	asked := false
	for _, s := range c.Preview.Steps {
		switch {
		case !s.At.After(t) && !t.IsZero():
		case s.IsToolUse(), s.Kind == trail.Reply && asked:
			return true
		case s.Kind == trail.Stop && s.Outcome == trail.Limit:
			asked = false
		case isRequest(s):
			asked = true
		}
	}
	return asked
}

// isSmallTalk reports whether the session holds no more than a greeting, or a command to its client.
func (c Candidate) isSmallTalk() bool {
	return !slices.ContainsFunc(c.Preview.Steps, func(s trail.Step) bool {
		return s.IsToolUse() || isRequest(s) || s.Kind == trail.Marker && s.Text != ""
	})
}

// isRequest reports whether s is a turn that is long enough to ask for work. A shorter one that
// does is followed by the use of a tool.
func isRequest(s trail.Step) bool {
	const longestGreeting = 12 // bytes
	words := strings.TrimSpace(s.Text)
	isCommand := strings.HasPrefix(words, "/") && !strings.ContainsAny(words, " \n")
	return s.Kind == trail.Turn && len(words) > longestGreeting && !isCommand
}
