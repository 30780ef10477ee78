package txn

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// This file finds the work that a user means by "continue".

// A wish is a user's opening that asks to go on.
type wish struct {
	intent prose.Intent
	about  string    // the words that may name the work
	at     time.Time // when its session began
	by     string    // the key of that session
	passed []string  // the keys of the sessions that it cannot mean
}

// An Ending is how a session's client said that it ended.
type Ending struct {
	At      time.Time `json:"at"`
	Cleared bool      `json:"cleared,omitzero"` // the user is still there, in a new session
	// Next is the key of that session, once it has begun.
	Next string `json:"next,omitempty"`
}

func endingKey(s trail.Session) string { return s.Key() + "/ (ending)" } // no subagent's id has a space

// NoteEnding records that a session has ended.
func (tx *Tx) NoteEnding(s trail.Session, ending Ending) error {
	ending.At = tx.Now.UTC()
	return tx.Store.SetLocalState(endingKey(s), ending)
}

// EndingOf returns what [Tx.NoteEnding] last recorded of a session, or a zero value.
func (tx *Tx) EndingOf(s trail.Session) (ending Ending, err error) {
	err = tx.Store.LocalState(endingKey(s), &ending)
	return ending, err
}

// A prospect is an earlier session that the user may mean.
type prospect struct {
	trail.Session
	ending Ending // zero if it may still be open
	task   ledger.Record
	trail  infer.Digest
	isWork bool // it is more than talk
	branch string
}

func (p prospect) left() time.Time { return Later(p.Last, p.ending.At) }

// lastUnfinished returns the session that a wish means, or a zero one.
func (tx *Tx) lastUnfinished(w wish) (trail.Session, error) {
	list, err := tx.prospects(w)
	if err != nil || len(list) == 0 {
		return trail.Session{}, err
	}
	list = likeliestFirst(list, w, tx.Tree.Branch)
	_, telling := infer.Overlap(w.about, "")
	for _, words := range []func(prospect) string{prospect.requests, prospect.allWords} {
		named := func(p prospect) bool {
			found, _ := infer.Overlap(w.about, words(p))
			return 2*found >= telling
		}
		if i := slices.IndexFunc(list, named); i >= 0 {
			return list[i].Session, nil
		}
		if w.intent == prose.GoOn {
			return list[0].Session, nil
		}
	}
	return trail.Session{}, nil
}

// likeliestFirst orders prospects, which come with the one that was left last in front.
func likeliestFirst(list []prospect, w wish, branch string) []prospect {
	const (
		justNow = time.Hour
		sitting = 5 * time.Hour
	)
	latest := list[0]
	// Of two sessions side by side, the one that is still open has no need of a successor.
	endedBeside := func(p prospect) bool { return p.ending.At.After(latest.First) && w.at.Sub(p.ending.At) < justNow }
	if i := slices.IndexFunc(list, endedBeside); i > 0 {
		latest = list[i]
	}
	rank := func(p prospect) int {
		switch {
		case p.ending.Next == w.by: // it was in the same terminal
			return -1
		case worktree.MayBeTopic(p.branch) && p.branch != branch:
			return 4
		case p.Key() == latest.Key() && (p.isWork || p.ending.Cleared):
			return 0
		case p.isWork && latest.left().Sub(p.left()) < sitting: // a question in between does not end the work
			return 1
		case p.Key() == latest.Key():
			return 2
		}
		return 3
	}
	slices.SortStableFunc(list, func(a, b prospect) int { return rank(a) - rank(b) })
	return list
}

// requests returns what p was asked, with its task's name and its title.
func (p prospect) requests() string {
	said := []string{p.task.Text(), p.trail.Title()}
	for _, e := range p.trail.Exchanges {
		said = append(said, e.Typed())
	}
	return strings.Join(said, "\n")
}

// allWords returns [prospect.requests] with what the agent said and planned, and the files that it edited.
func (p prospect) allWords() string {
	said := []string{p.requests()}
	for _, e := range p.trail.Exchanges {
		said = append(said, e.Edited()...)
		for _, s := range e.Work {
			if s.Kind != trail.Command {
				said = append(said, s.Text)
			}
		}
	}
	return strings.Join(said, "\n")
}

// prospects returns the latest few sessions here that began before a wish, and whose task is not
// finished. The one that was left last comes first.
func (tx *Tx) prospects(w wish) ([]prospect, error) {
	const most = 12
	sessions, err := tx.latestSessions()
	if err != nil {
		return nil, err
	}
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	var list []prospect
	for _, s := range sessions {
		if s.First.After(w.at) || slices.Contains(w.passed, s.Key()) {
			continue
		}
		steps := func() []trail.Step {
			_, steps, _ := tx.glimpse(s) // the next read meets the same error
			return steps
		}
		if !places.BeganHere(s) && !places.Of(s, steps).MayBeMeant(tx.Tree.Root) {
			continue
		}
		p, open, err := tx.prospectOf(s)
		if err != nil {
			return nil, err
		}
		if open {
			list = append(list, p)
		}
		if len(list) == most {
			break
		}
	}
	slices.SortStableFunc(list, func(a, b prospect) int { return b.left().Compare(a.left()) })
	return list, nil
}

// latestSessions returns the latest sessions that no agent drove, the latest first: those that are
// stored, and those that transcripts show here.
func (tx *Tx) latestSessions() ([]trail.Session, error) {
	const most = 100
	var sessions []trail.Session
	for _, p := range tx.previews() {
		sessions = append(sessions, p.Session)
	}
	stored, err := tx.Store.LatestSessions(time.Time{}, most)
	for _, s := range stored {
		listed := slices.ContainsFunc(sessions, func(other trail.Session) bool { return other.Key() == s.Key() })
		if !listed && s.Role != trail.Delegated {
			sessions = append(sessions, s.Session)
		}
	}
	slices.SortStableFunc(sessions, func(a, b trail.Session) int { return b.Last.Compare(a.Last) })
	return sessions, err
}

// prospectOf reads a session, and reports whether there is anything of it to go on with.
func (tx *Tx) prospectOf(s trail.Session) (p prospect, open bool, err error) {
	p.task, err = tx.StoredTask(s)
	if err != nil || p.task.ID != "" && !p.task.Status.Live() {
		return p, false, err
	}
	s, steps, err := tx.glimpse(s)
	if err != nil {
		return p, false, err
	}
	p.Session = s
	p.trail = infer.From(steps, filepath.ToSlash(tx.Tree.Root))
	p.isWork = !p.trail.IsMereTalk()
	p.branch = s.Branch
	if p.task.ID != "" {
		life, err := tx.LifeOf(p.task)
		if err != nil || life.Merged && life.Branch != tx.Tree.Branch {
			return p, false, err
		}
		p.isWork = p.isWork || life.HasWork
		p.branch = life.Branch
		open = life.HasWork
	}
	p.ending, err = tx.howLeft(s, p.task)
	return p, open || p.trail.HasRequest(), err
}

// howLeft returns how a session ended, by its client's word or by a handoff. It is zero if the session went on.
func (tx *Tx) howLeft(s trail.Session, task ledger.Record) (Ending, error) {
	const farewell = time.Minute // in which an agent says that it has handed over
	ending, err := tx.EndingOf(s)
	if err != nil || !ending.At.Add(time.Second).Before(s.Last) {
		return ending, err
	}
	handoffs, err := tx.Store.Records(store.Query{
		Kinds:  []ledger.Kind{ledger.Handoff},
		Scopes: []ledger.Scope{ledger.TaskScope(task.ID)},
		Live:   true,
		Limit:  1,
	})
	for _, h := range handoffs {
		if h.Entry.Session == s.Key() && h.Added.Add(farewell).After(s.Last) {
			return Ending{At: h.Added}, err
		}
	}
	return Ending{}, err
}
