package hooks

import (
	"cmp"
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

func (a *call) catchUpOnOthers(ctx context.Context) error {
	start := time.Now()
	a.others = slices.DeleteFunc(agent.Recent(a.Env, a.Tree.Root, a.Tree.Owns, start.Add(-txn.LookBack)),
		func(s trail.Session) bool { return s.Key() == a.CallerSession().Key() })
	if err := a.Read(ctx, a.addStored); err != nil {
		return err
	}
	for i, found := range a.others {
		behind := false
		err := a.Read(ctx, func(tx *txn.Tx) error {
			stored, _, err := tx.Store.Session(found.Key())
			behind = found.Path != "" && (stored.Cursors == nil || agent.Behind(stored.Session))
			return err
		})
		if err == nil && behind && time.Since(start) < 2*txn.ReadTime {
			err = a.within(ctx, func(ctx context.Context) error {
				return a.Ingest(ctx, found, func(tx *txn.Tx, s *txn.Session) error { return adopt(tx, s, i == 0) })
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addStored adds the recent sessions that have a trail and no longer a transcript.
func (a *call) addStored(tx *txn.Tx) error {
	stored, err := tx.Store.LatestSessions(tx.Now.Add(-txn.LookBack), 5)
	for _, s := range stored {
		listed := slices.ContainsFunc(a.others, func(other trail.Session) bool { return other.Key() == s.Key() })
		if !listed && s.Key() != a.CallerSession().Key() && s.Role != trail.Delegated && s.Dir != "" && a.Tree.Owns(s.Dir) {
			s.Path = ""
			a.others = append(a.others, s.Session)
		}
	}
	return err
}

func endedUncleanly(d infer.Dialogue) bool {
	return d.Unfinished && d.Stop == nil || d.Stop != nil && d.Stop.Outcome != trail.Interrupted
}

// adopt gives a task to a session that no hook saw, if it is the latest or was left
// unfinished, so that somebody can take it up.
func adopt(tx *txn.Tx, s *txn.Session, latest bool) error {
	defer func() { tx.Notes = nil }()
	stored, _, err := tx.Store.Session(s.Key())
	if talk := infer.Talk(s.Steps); err != nil || stored.Task != "" || len(talk.Exchanges) == 0 || !latest && !endedUncleanly(talk) {
		return err
	}
	task, err := tx.SessionTask(s.Session, func() []string { return txn.MarkersOf(s.Steps) })
	if err == nil && (task.ID == "" || task.Added.After(s.Last) && len(txn.MarkersOf(s.Steps)) == 0) {
		var name string
		if name, err = tx.NameFor(s.Branch); err == nil {
			task, _, err = tx.JoinTask(name)
		}
	}
	if err != nil {
		return err
	}
	current, err := tx.Store.CurrentTask(tx.Tree.Root, s.Branch)
	if err == nil && current == "" && s.Branch != "" {
		err = tx.Store.SetCurrentTask(tx.Tree.Root, s.Branch, task.ID)
	}
	if err != nil {
		return err
	}
	return tx.Store.Bind(s.Session, task.ID, s.Last)
}

// gaps leaves out the sessions of the reader's own task, which its brief is made from.
func (a *call) gaps(tx *txn.Tx, own ledger.Hash) (g brief.Gaps, err error) {
	var sessions []*txn.Session
	for _, found := range a.others {
		s, err := tx.LoadSession(found.Key())
		if err != nil {
			return g, err
		}
		if found.Path != "" && (s.Cursors == nil || agent.Behind(s.Session)) { // too long to have been read in time
			ends := agent.Peek(found)
			s = &txn.Session{StoredSession: store.StoredSession{Session: ends.Session, Task: s.Task}, Steps: ends.Steps}
		}
		if len(s.Steps) > 0 {
			sessions = append(sessions, s)
		}
	}
	slices.SortStableFunc(sessions, func(x, y *txn.Session) int { return y.Last.Compare(x.Last) })
	var begun time.Time // of the latest session that ended its turn
	for _, s := range sessions {
		var w view.HookState
		task, _, err := tx.Store.Record(s.Task)
		if err = cmp.Or(err, tx.Store.Watch(s.Key(), &w)); err != nil {
			return g, err
		}
		talk := infer.Talk(s.Steps)
		if g.Since = txn.Later(g.Since, s.Last); !endedUncleanly(talk) || w.Stopped && talk.Stop == nil {
			begun = txn.Later(begun, s.First)
			continue
		}
		// One that has begun since was told of it already.
		if !begun.After(s.Last) && len(g.Unclean) < 2 && (task.ID == "" || task.ID != own && task.Status.Live()) {
			digest := infer.From(s.Steps, filepath.ToSlash(tx.Tree.Root), agent.ScratchFolders()...)
			g.Unclean = append(g.Unclean, brief.Unclean{Title: agent.Title(s.Client), Task: task.Entry.Text, Last: s.Last, Trail: digest})
		}
	}
	if g.Since.IsZero() || !tx.Tree.InGit() {
		return g, nil
	}
	status, err := tx.Tree.Status(tx.Ctx)
	if err == nil {
		g.Commits, err = briefing.CommitsSince(tx, g.Since)
	}
	for _, path := range status.Dirty[:min(len(status.Dirty), 500)] {
		if info, err := os.Lstat(filepath.Join(tx.Tree.Root, path)); err == nil && info.ModTime().After(g.Since.Add(time.Second)) {
			g.Edits = append(g.Edits, secret.Redact(path))
		}
	}
	if err != nil {
		tx.Note("the brief says nothing of unrecorded changes: %v", err)
	}
	return g, nil
}
