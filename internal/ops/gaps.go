package ops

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
)

// A crash or a rate limit fires no hook, so the next session to wake reads what the
// last ones left, and says what nobody saw.

// lookBack is how old a session may be for that.
const lookBack = 7 * 24 * time.Hour

func (a *attendance) catchUpOnOthers(ctx context.Context) error {
	start := time.Now()
	a.others = slices.DeleteFunc(agent.Recent(a.env, a.tree.Root, a.tree.Owns, start.Add(-lookBack)),
		func(s trail.Session) bool { return s.Key() == a.callerSession().Key() })
	if err := a.read(ctx, a.addStored); err != nil {
		return err
	}
	for i, found := range a.others {
		behind := false
		err := a.read(ctx, func(o *op) error {
			stored, _, err := o.tx.Session(found.Key())
			behind = found.Path != "" && (stored.Cursors == nil || agent.Behind(stored.Session))
			return err
		})
		if err == nil && behind && time.Since(start) < 2*glanceTime {
			err = a.within(ctx, func(ctx context.Context) error {
				return a.ingest(ctx, found, func(o *op, s *session) error { return o.adopt(s, i == 0) })
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addStored adds the recent sessions that have a trail and no longer a transcript.
func (a *attendance) addStored(o *op) error {
	stored, err := o.tx.LatestSessions(o.now.Add(-lookBack), 5)
	for _, s := range stored {
		listed := slices.ContainsFunc(a.others, func(other trail.Session) bool { return other.Key() == s.Key() })
		if !listed && s.Key() != a.callerSession().Key() && s.Role != trail.Delegated && s.Dir != "" && a.tree.Owns(s.Dir) {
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
func (o *op) adopt(s *session, latest bool) error {
	defer func() { o.notes = nil }()
	stored, _, err := o.tx.Session(s.Key())
	if talk := infer.Talk(s.steps); err != nil || stored.Task != "" || len(talk.Exchanges) == 0 || !latest && !endedUncleanly(talk) {
		return err
	}
	task, err := o.sessionTask(s.Session, func() []string { return markersOf(s.steps) })
	if err == nil && (task.ID == "" || task.Added.After(s.Last) && len(markersOf(s.steps)) == 0) {
		var name string
		if name, err = o.nameFor(s.Branch); err == nil {
			task, _, err = o.joinTask(name)
		}
	}
	if err != nil {
		return err
	}
	current, err := o.tx.CurrentTask(o.tree.Root, s.Branch)
	if err == nil && current == "" && s.Branch != "" {
		err = o.tx.SetCurrentTask(o.tree.Root, s.Branch, task.ID)
	}
	if err != nil {
		return err
	}
	return o.tx.Bind(s.Session, task.ID, s.Last)
}

// gaps leaves out the sessions of the reader's own task, which its brief is made from.
func (a *attendance) gaps(o *op, own ledger.Hash) (g brief.Gaps, err error) {
	var sessions []*session
	for _, found := range a.others {
		s, err := o.session(found.Key())
		if err != nil {
			return g, err
		}
		if found.Path != "" && (s.Cursors == nil || agent.Behind(s.Session)) { // too long to have been read in time
			ends := agent.Peek(found)
			s = &session{StoredSession: store.StoredSession{Session: ends.Session, Task: s.Task}, steps: ends.Steps}
		}
		if len(s.steps) > 0 {
			sessions = append(sessions, s)
		}
	}
	slices.SortStableFunc(sessions, func(x, y *session) int { return y.Last.Compare(x.Last) })
	var begun time.Time // of the latest session that ended its turn
	for _, s := range sessions {
		var w watch
		task, _, err := o.tx.Record(s.Task)
		if err = cmp.Or(err, o.tx.Watch(s.Key(), &w)); err != nil {
			return g, err
		}
		talk := infer.Talk(s.steps)
		if g.Since = later(g.Since, s.Last); !endedUncleanly(talk) || w.Stopped && talk.Stop == nil {
			begun = later(begun, s.First)
			continue
		}
		// One that has begun since was told of it already.
		if !begun.After(s.Last) && len(g.Unclean) < 2 && (task.ID == "" || task.ID != own && task.Status.Live()) {
			digest := infer.From(s.steps, filepath.ToSlash(o.tree.Root))
			g.Unclean = append(g.Unclean, brief.Unclean{Title: agent.Title(s.Client), Task: task.Entry.Text, Last: s.Last, Trail: digest})
		}
	}
	if g.Since.IsZero() || !o.tree.InGit() {
		return g, nil
	}
	status, err := o.tree.Status(o.ctx)
	if err == nil {
		g.Commits, err = o.commitsSince(g.Since)
	}
	for _, path := range status.Dirty[:min(len(status.Dirty), 500)] {
		if info, err := os.Lstat(filepath.Join(o.tree.Root, path)); err == nil && info.ModTime().After(g.Since.Add(time.Second)) {
			g.Edits = append(g.Edits, secret.Redact(path))
		}
	}
	if err != nil {
		o.note("the brief says nothing of unrecorded changes: %v", err)
	}
	return g, nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
