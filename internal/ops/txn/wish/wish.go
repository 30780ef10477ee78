// Package wish chooses, among earlier sessions, the one that a user means by "continue". It reads nothing itself.
package wish

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

// A Wish is a user's opening that asks to go on.
type Wish struct {
	Intent prose.Intent
	About  string    // the words that may name the work
	Client string    // the one whose work the user means, if they name one
	At     time.Time // when its session began
	By     string    // the key of that session
	Passed []string  // the keys of the sessions that it cannot mean
}

// An Ending is how a session's client said that it ended.
type Ending struct {
	At      time.Time `json:"at"`
	Cleared bool      `json:"cleared,omitzero"` // the user is still there, in a new session
	// Next is the key of that session, once it has begun.
	Next string `json:"next,omitempty"`
	// Guessed says that its client ran no hook for it. It was only the latest when another began afresh.
	Guessed bool `json:"guessed,omitzero"`
}

// A Prospect is an earlier session that the user may mean.
type Prospect struct {
	trail.Session
	Ending Ending // zero if it may still be open
	Task   ledger.Record
	Digest infer.Digest
	IsWork bool // it is more than talk
	Branch string
}

// Left returns when the session was last active, or ended.
func (p Prospect) Left() time.Time {
	return slices.MaxFunc([]time.Time{p.Last, p.Ending.At}, time.Time.Compare)
}

// Choose returns the session that w means on a branch, or a zero one. The list must not be empty, and has
// the prospect that was left last in front. Choose reorders it.
func (w Wish) Choose(list []Prospect, branch string) trail.Session {
	list = likeliestFirst(list, w, branch)
	_, telling := infer.Overlap(w.About, "")
	for _, words := range []func(Prospect) string{Prospect.requests, Prospect.allWords} {
		named := func(p Prospect) bool {
			found, _ := infer.Overlap(w.About, words(p))
			return 2*found >= telling
		}
		if i := slices.IndexFunc(list, named); i >= 0 {
			return list[i].Session
		}
		if w.Intent == prose.GoOn {
			return list[0].Session
		}
	}
	return trail.Session{}
}

// likeliestFirst orders prospects, which come with the one that was left last in front.
func likeliestFirst(list []Prospect, w Wish, branch string) []Prospect {
	const (
		justNow = time.Hour
		sitting = 5 * time.Hour
	)
	latest := list[0]
	// Of two sessions side by side, the one that is still open has no need of a successor.
	endedBeside := func(p Prospect) bool { return p.Ending.At.After(latest.First) && w.At.Sub(p.Ending.At) < justNow }
	if i := slices.IndexFunc(list, endedBeside); i > 0 {
		latest = list[i]
	}
	rank := func(p Prospect) int {
		switch {
		case p.Ending.Next == w.By: // it was in the same terminal
			return -1
		case worktree.MayBeTopic(p.Branch) && p.Branch != branch:
			return 4
		case p.Key() == latest.Key() && (p.IsWork || p.Ending.Cleared):
			return 0
		case p.IsWork && latest.Left().Sub(p.Left()) < sitting: // a question in between does not end the work
			return 1
		case p.Key() == latest.Key():
			return 2
		}
		return 3
	}
	slices.SortStableFunc(list, func(a, b Prospect) int { return rank(a) - rank(b) })
	return list
}

// requests returns what p was asked, with its task's name and its title.
func (p Prospect) requests() string {
	said := []string{p.Task.Text(), p.Digest.Title()}
	for _, e := range p.Digest.Exchanges {
		said = append(said, e.Typed())
	}
	return strings.Join(said, "\n")
}

// allWords returns [Prospect.requests] with what the agent said and planned, and the files that it edited.
func (p Prospect) allWords() string {
	said := []string{p.requests()}
	for _, e := range p.Digest.Exchanges {
		said = append(said, e.Edited()...)
		for _, s := range e.Work {
			if s.Kind != trail.Command {
				said = append(said, s.Text)
			}
		}
	}
	return strings.Join(said, "\n")
}
