package txn

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn/wish"
)

// This file gathers the work that a user may mean by "continue", for package wish to choose from.

func endingKey(s trail.Session) string { return s.Key() + "/ (ending)" } // no subagent's id has a space

// NoteEnding records that a session has ended.
func (tx *Tx) NoteEnding(s trail.Session, ending wish.Ending) error {
	ending.At = tx.Now.UTC()
	return tx.Store.SetLocalState(endingKey(s), ending)
}

// EndingOf returns what [Tx.NoteEnding] last recorded of a session, or a zero value.
func (tx *Tx) EndingOf(s trail.Session) (ending wish.Ending, err error) {
	err = tx.Store.LocalState(endingKey(s), &ending)
	return ending, err
}

// lastUnfinished returns the session that a wish means, or a zero one.
func (tx *Tx) lastUnfinished(w wish.Wish) (trail.Session, error) {
	list, err := tx.prospects(w)
	if err != nil || len(list) == 0 {
		return trail.Session{}, err
	}
	return w.Choose(list, tx.Tree.Branch), nil
}

// prospects returns the latest few sessions here that began before a wish, and whose task is not
// finished. The one that was left last comes first.
func (tx *Tx) prospects(w wish.Wish) ([]wish.Prospect, error) {
	const most = 12
	sessions, err := tx.latestSessions()
	if err != nil {
		return nil, err
	}
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	var list []wish.Prospect
	for _, s := range sessions {
		if s.First.After(w.At) || slices.Contains(w.Passed, s.Key()) || w.Client != "" && s.Client != w.Client {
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
	slices.SortStableFunc(list, func(a, b wish.Prospect) int { return b.Left().Compare(a.Left()) })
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
func (tx *Tx) prospectOf(s trail.Session) (p wish.Prospect, open bool, err error) {
	p.Task, err = tx.StoredTask(s)
	if err != nil || p.Task.ID != "" && !p.Task.Status.Live() {
		return p, false, err
	}
	s, steps, err := tx.glimpse(s)
	if err != nil {
		return p, false, err
	}
	p.Session = s
	p.Digest = infer.From(steps, filepath.ToSlash(tx.Tree.Root))
	p.IsWork = !p.Digest.IsMereTalk()
	p.Branch = s.Branch
	if p.Task.ID != "" {
		life, err := tx.LifeOf(p.Task)
		if err != nil || life.Merged && life.Branch != tx.Tree.Branch {
			return p, false, err
		}
		p.IsWork = p.IsWork || life.HasWork
		p.Branch = life.Branch
		open = life.HasWork
	}
	p.Ending, err = tx.howLeft(s, p.Task)
	return p, open || p.Digest.HasRequest(), err
}

// howLeft returns how a session ended, by its client's word or by a handoff. It is zero if the session went on.
func (tx *Tx) howLeft(s trail.Session, task ledger.Record) (wish.Ending, error) {
	const farewell = time.Minute // in which an agent says that it has handed over
	ending, err := tx.EndingOf(s)
	if err != nil || !ending.At.Add(time.Second).Before(s.Last) {
		return ending, err
	}
	handoffs, err := tx.Store.Handoffs(ledger.TaskScope(task.ID), 1)
	for _, h := range handoffs {
		if h.Entry.Session == s.Key() && h.Added.Add(farewell).After(s.Last) {
			return wish.Ending{At: h.Added}, err
		}
	}
	return wish.Ending{}, err
}
