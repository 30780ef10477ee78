package hooks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A crash or a rate limit runs no hook. So a session that starts reads what the recent ones left,
// and its brief tells of the work that nobody recorded.

// catchUpOnOthers sets a.others, and saves what their transcripts have gained while time allows.
func (a *call) catchUpOnOthers(ctx context.Context) error {
	start := time.Now()
	recent := agent.Recent(a.Env, a.Tree.Root, a.Tree.Owns, start.Add(-txn.LookBack))
	a.others = slices.DeleteFunc(recent, func(s trail.Session) bool { return s.Key() == a.CallerSession().Key() })
	if err := a.Read(ctx, a.addStored); err != nil {
		return err
	}
	for i, found := range a.others {
		var stored store.StoredSession
		err := a.Read(ctx, func(tx *txn.Tx) (err error) {
			stored, _, err = tx.Store.Session(found.Key())
			return err
		})
		if err != nil {
			return err
		}
		if found.Path == "" || !hasUnread(stored) || time.Since(start) >= 2*txn.ReadTime {
			continue
		}
		err = a.withTimeout(ctx, func(ctx context.Context) error {
			return a.Ingest(ctx, found, func(tx *txn.Tx, s *txn.Session) error { return adopt(tx, s, i == 0) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addStored adds to a.others the recent sessions that have a trail, and no longer a transcript.
func (a *call) addStored(tx *txn.Tx) error {
	stored, err := tx.Store.LatestSessions(tx.Now.Add(-txn.LookBack), 5)
	if err != nil {
		return err
	}
	for _, s := range stored {
		listed := slices.ContainsFunc(a.others, func(other trail.Session) bool { return other.Key() == s.Key() })
		if listed || s.Key() == a.CallerSession().Key() || s.Role == trail.Delegated {
			continue
		}
		if s.Dir != "" && a.Tree.Owns(s.Dir) {
			s.Path = ""
			a.others = append(a.others, s.Session)
		}
	}
	return nil
}

// endedUncleanly reports whether a session stopped in the middle of a turn, other than at the user's wish.
func endedUncleanly(d infer.Dialogue) bool {
	if d.Stop == nil {
		return d.Unfinished
	}
	return d.Stop.Outcome != trail.Interrupted
}

// adopt gives a task to a session that no hook saw, if it is the latest or was left
// unfinished, so that somebody can take it up.
func adopt(tx *txn.Tx, s *txn.Session, latest bool) error {
	defer func() { tx.Notes = nil }() // they would not be about the caller's session
	stored, _, err := tx.Store.Session(s.Key())
	if err != nil || stored.Task != "" {
		return err
	}
	talk := infer.Talk(s.Steps)
	if len(talk.Exchanges) == 0 || !latest && !endedUncleanly(talk) {
		return nil
	}
	task, err := taskToAdopt(tx, s)
	if err != nil {
		return err
	}
	current, err := tx.Store.CurrentTask(tx.Tree.Root, s.Branch)
	if err != nil {
		return err
	}
	if current == "" && s.Branch != "" {
		if err := tx.Store.SetCurrentTask(tx.Tree.Root, s.Branch, task.ID); err != nil {
			return err
		}
	}
	return tx.Store.Bind(s.Session, task.ID, s.Last)
}

// taskToAdopt returns the task that a session would have taken. It starts a new one if there is
// none, or if the session got no brief and ended before that task began.
func taskToAdopt(tx *txn.Tx, s *txn.Session) (ledger.Record, error) {
	markers := txn.MarkersOf(s.Steps)
	task, err := tx.SessionTask(s.Session, func() []string { return markers })
	if err != nil {
		return task, err
	}
	if task.ID != "" && (len(markers) > 0 || !task.Added.After(s.Last)) {
		return task, nil
	}
	name, err := tx.NewTaskName(s.Branch)
	if err != nil {
		return task, err
	}
	task, _, err = tx.JoinTask(name)
	return task, err
}

// The most that a brief's gaps cover.
const (
	maxUnclean = 2   // sessions that were cut off
	maxDirty   = 500 // changed files that are looked at
)

// gaps returns what happened here that nobody recorded: sessions that were cut off, and changes
// since the last session. It leaves out the sessions of the reader's own task, which its brief
// is made from.
func (a *call) gaps(tx *txn.Tx, ownTask ledger.Hash) (brief.Gaps, error) {
	var g brief.Gaps
	sessions, err := a.loadOthers(tx)
	if err != nil {
		return g, err
	}
	var cleanStart time.Time // the latest start of a session that ended its turn
	for _, s := range sessions {
		task, _, err := tx.Store.Record(s.Task)
		if err != nil {
			return g, err
		}
		state, err := view.HookKeyOf(s.Session, "").Load(tx)
		if err != nil {
			return g, err
		}
		g.Since = txn.Later(g.Since, s.Last)
		talk := infer.Talk(s.Steps)
		if !endedUncleanly(talk) || state.Stopped && talk.Stop == nil {
			cleanStart = txn.Later(cleanStart, s.First)
			continue
		}
		alreadyTold := cleanStart.After(s.Last) // to the session that began afterwards
		relevant := task.ID == "" || task.ID != ownTask && task.Status.Live()
		if !alreadyTold && relevant && len(g.Unclean) < maxUnclean {
			digest := infer.From(s.Steps, filepath.ToSlash(tx.Tree.Root), agent.ScratchFolders()...)
			g.Unclean = append(g.Unclean, brief.Unclean{
				Title: agent.Title(s.Client),
				Task:  task.Entry.Text,
				Last:  s.Last,
				Trail: digest,
			})
		}
	}
	if g.Since.IsZero() || !tx.Tree.InGit() {
		return g, nil
	}
	if err := addChanges(tx, &g); err != nil {
		tx.Note("the brief says nothing of unrecorded changes: %v", err)
	}
	return g, nil
}

// loadOthers returns those of a.others that have any steps, the latest first.
func (a *call) loadOthers(tx *txn.Tx) ([]*txn.Session, error) {
	var sessions []*txn.Session
	for _, found := range a.others {
		s, err := tx.LoadSession(found.Key())
		if err != nil {
			return nil, err
		}
		if found.Path != "" && hasUnread(s.StoredSession) { // it was too long to read in time
			ends := agent.Peek(found)
			s = &txn.Session{StoredSession: store.StoredSession{Session: ends.Session, Task: s.Task}, Steps: ends.Steps}
		}
		if len(s.Steps) > 0 {
			sessions = append(sessions, s)
		}
	}
	slices.SortStableFunc(sessions, func(x, y *txn.Session) int { return y.Last.Compare(x.Last) })
	return sessions, nil
}

// addChanges adds to g the edits and the commits that were made after g.Since.
func addChanges(tx *txn.Tx, g *brief.Gaps) error {
	status, err := tx.Tree.Status(tx.Ctx)
	if err != nil {
		return err
	}
	for _, path := range status.Dirty[:min(len(status.Dirty), maxDirty)] {
		info, err := os.Lstat(filepath.Join(tx.Tree.Root, path))
		if err != nil {
			continue // a deletion has no time
		}
		if info.ModTime().After(g.Since.Add(time.Second)) {
			g.Edits = append(g.Edits, secret.Redact(path))
		}
	}
	g.Commits, err = briefing.CommitsSince(tx, g.Since)
	return err
}
