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
	passed []string  // the keys of the sessions that it cannot mean
}

// An Ending is how a session's client said that it ended.
type Ending struct {
	At      time.Time `json:"at"`
	Cleared bool      `json:"cleared,omitzero"` // the user is still there, in a new session
}

func endingKey(s trail.Session) string { return s.Key() + "/ (ending)" } // no subagent's id has a space

// NoteEnding records that a session has ended.
func (tx *Tx) NoteEnding(s trail.Session, cleared bool) error {
	return tx.Store.SetLocalState(endingKey(s), Ending{At: tx.Now.UTC(), Cleared: cleared})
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
	list = likeliestFirst(list, w.at, tx.Tree.Branch)
	if i := slices.IndexFunc(list, func(p prospect) bool { return p.isNamedBy(w.about) }); i >= 0 {
		return list[i].Session, nil
	}
	if w.intent == prose.GoOn {
		return list[0].Session, nil
	}
	return trail.Session{}, nil
}

// likeliestFirst orders prospects, which come with the one that was left last in front.
func likeliestFirst(list []prospect, now time.Time, branch string) []prospect {
	const (
		justNow = time.Hour
		sitting = 5 * time.Hour
	)
	latest := list[0]
	// Of two sessions side by side, the one that is still open has no need of a successor.
	endedBeside := func(p prospect) bool { return p.ending.At.After(latest.First) && now.Sub(p.ending.At) < justNow }
	if i := slices.IndexFunc(list, endedBeside); i > 0 {
		latest = list[i]
	}
	rank := func(p prospect) int {
		switch {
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

// isNamedBy reports whether at least half of some words are in what p was asked, or in its task's name.
func (p prospect) isNamedBy(about string) bool {
	said := []string{p.task.Text(), p.trail.Title()}
	for _, e := range p.trail.Exchanges {
		said = append(said, e.Typed())
	}
	found, all := infer.Overlap(about, strings.Join(said, "\n"))
	return found > 0 && 2*found >= all
}

// prospects returns the latest few sessions here that began before a wish, and whose task is not
// finished. The one that was left last comes first.
func (tx *Tx) prospects(w wish) ([]prospect, error) {
	const most = 12
	sessions, err := tx.sessionsHere()
	if err != nil {
		return nil, err
	}
	var list []prospect
	for _, s := range sessions {
		if s.First.After(w.at) || slices.Contains(w.passed, s.Key()) {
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

// sessionsHere returns the latest sessions of this worktree that no agent drove, stored or not, the latest first.
func (tx *Tx) sessionsHere() ([]trail.Session, error) {
	const most = 100
	var sessions []trail.Session
	for _, p := range tx.previews() {
		sessions = append(sessions, p.Session)
	}
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	stored, err := tx.Store.LatestSessions(time.Time{}, most)
	for _, s := range stored {
		listed := slices.ContainsFunc(sessions, func(other trail.Session) bool { return other.Key() == s.Key() })
		if !listed && s.Role != trail.Delegated && places.BeganHere(s.Session) {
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
		if err != nil || life.Merged {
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
