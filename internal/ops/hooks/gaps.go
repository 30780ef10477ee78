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
	if err := a.Read(ctx, a.findOthers); err != nil {
		return err
	}
	var unbound []trail.Session
	for _, found := range a.others {
		var stored store.StoredSession
		err := a.Read(ctx, func(tx *txn.Tx) (err error) {
			stored, _, err = tx.Store.Session(found.Key())
			return err
		})
		if err != nil {
			return err
		}
		upToDate := found.Path == stored.Path && !txn.HasUnread(stored)
		if found.Path == "" || stored.Forgotten || time.Since(start) >= 2*txn.ReadTime {
			continue
		}
		if !upToDate {
			err = a.withTimeout(ctx, func(ctx context.Context) error { return a.Ingest(ctx, found, nil) })
		}
		if err != nil {
			return err
		}
		if stored.Task == "" {
			unbound = append(unbound, found)
		}
	}
	if len(unbound) == 0 {
		return nil
	}
	return a.withTimeout(ctx, func(ctx context.Context) error {
		return a.Write(ctx, func(tx *txn.Tx) error { return adoptAll(tx, unbound) })
	})
}

// findOthers sets a.others to the recent sessions, with those that have a trail and no longer a transcript.
func (a *call) findOthers(tx *txn.Tx) error {
	places, err := tx.Places()
	if err != nil {
		return err
	}
	recent := places.Recent(a.Env, tx.Now.Add(-txn.LookBack))
	isUnwanted := func(s trail.Session) bool { return s.Key() == a.CallerSession().Key() || a.settings.Excludes(s.Dir) }
	a.others = slices.DeleteFunc(recent, isUnwanted)
	stored, err := tx.Store.LatestSessions(tx.Now.Add(-txn.LookBack), 5)
	if err != nil {
		return err
	}
	for _, s := range stored {
		listed := slices.ContainsFunc(a.others, func(other trail.Session) bool { return other.Key() == s.Key() })
		if listed || isUnwanted(s.Session) || s.Role == trail.Delegated {
			continue
		}
		if places.BeganHere(s.Session) {
			s.Path = ""
			a.others = append(a.others, s.Session)
		}
	}
	return nil
}

// isOld reports whether a session ended before the time that hooks look back. Its file may
// be new all the same, as in a home folder that was copied.
func isOld(tx *txn.Tx, s trail.Session) bool {
	return !s.Last.IsZero() && tx.Now.Sub(s.Last) > txn.LookBack
}

// endedUncleanly reports whether a session stopped in the middle of a turn, other than at the user's wish.
func endedUncleanly(d infer.Dialogue) bool {
	if d.Stop == nil {
		return d.Unfinished
	}
	return d.Stop.Outcome != trail.Interrupted
}

// The most that a brief's gaps cover.
const (
	maxUnclean = 2   // sessions that were cut off
	maxDirty   = 500 // changed files that are looked at
)

// gaps returns what happened here that nobody recorded: sessions that were cut off, and changes
// since the last session. It leaves out the sessions of the reader's own task, which its brief
// is made from.
func (a *call) gaps(tx *txn.Tx, own txn.Thread) (brief.Gaps, error) {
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
		isOwn := slices.ContainsFunc(own.Unbound, func(o trail.Session) bool { return o.Key() == s.Key() })
		relevant := task.ID == "" && !isOwn || task.ID != own.Task.ID && task.Status.Live()
		if !alreadyTold && relevant && len(g.Unclean) < maxUnclean {
			if _, err := tx.Settle(s.Steps); err != nil {
				return g, err
			}
			digest := infer.From(s.Steps, filepath.ToSlash(tx.Tree.Root), agent.ScratchFolders()...)
			name, err := tx.NameOf(task)
			if err != nil {
				return g, err
			}
			g.Unclean = append(g.Unclean, brief.Unclean{
				Title: agent.Title(s.Client),
				Task:  name,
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
		if found.Path != "" && txn.HasUnread(s.StoredSession) { // it was too long to read in time
			ends := agent.Peek(found)
			s = &txn.Session{StoredSession: store.StoredSession{Session: ends.Session, Task: s.Task}, Steps: ends.Steps}
		}
		if len(s.Steps) > 0 && !isOld(tx, s.Session) {
			sessions = append(sessions, s)
		}
	}
	slices.SortStableFunc(sessions, func(x, y *txn.Session) int { return y.Last.Compare(x.Last) })
	return sessions, nil
}

// addChanges adds to g the edits and the commits that were made after g.Since.
func addChanges(tx *txn.Tx, g *brief.Gaps) error {
	status, err := tx.Survey.Status()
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
