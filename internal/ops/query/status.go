package query

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Status is where the caller's work stands.
type Status struct {
	Task *view.Task `json:"task,omitempty"`
	// Session is the caller's, or else the task's latest, or else the worktree's.
	Session *source.Session `json:"session,omitempty"`
	Model   string          `json:"model,omitempty"` // of that session
	Usage   view.Usage      `json:"usage"`           // of that session

	Stale   []view.Link `json:"stale"`   // claims
	Refuted []view.Link `json:"refuted"` // claims
	Checks  int         `json:"checks"`
	Passing int         `json:"passing"`  // how many of the Checks pass
	InDoubt int         `json:"in_doubt"` // effects
	Pending int         `json:"pending"`  // entries that wait for review
}

// StatusOf is quick enough for a status bar, and writes nothing.
func StatusOf(ctx context.Context, l *txn.Ledger) (s Status, err error) {
	err = l.Limited(txn.RecentSteps).Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.ReadTask()
		if err != nil {
			return err
		}
		if task.ID != "" {
			t, err := view.TaskOf(tx, task)
			if s.Task = &t; err != nil {
				return err
			}
		}
		if err := s.addSession(tx); err != nil {
			return err
		}
		return s.addClaims(tx, task.ID)
	})
	return s, err
}

func (s *Status) addSession(tx *txn.Tx) error {
	found := tx.CallerPreview().Session
	if found.ID == "" {
		recent := agent.Recent(tx.Env, tx.Tree.Root, tx.Tree.Owns, tx.Now.Add(-txn.LookBack))
		if len(recent) > 0 {
			found = recent[0]
		}
		if s.Task != nil {
			own, err := tx.Store.SessionsOf(ledger.Hash(s.Task.ID))
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(own, func(s store.StoredSession) bool { return s.Role != trail.Delegated && s.Role != trail.Imported }); i >= 0 {
				found = own[i].Session
			}
		}
	}
	if found.ID == "" {
		return nil
	}
	own, err := tx.CatchUp(found)
	if err != nil {
		return err
	}
	if own.Behind { // the end is what counts here
		g := agent.Peek(own.Session)
		own = &txn.Session{StoredSession: store.StoredSession{Session: g.Session}, Steps: g.Steps}
	}
	var w view.HookState
	err = tx.Store.Watch(found.Key(), &w)
	s.Session, s.Model, s.Usage = new(source.Describe(own.Session, own.Steps)), own.Model, view.UsageOf(tx, own.Session, w.Usage)
	return err
}

func (s *Status) addClaims(tx *txn.Tx, task ledger.Hash) error {
	s.Stale, s.Refuted = []view.Link{}, []view.Link{}
	claims, err := tx.Store.Proved(txn.ScopesOf(task))
	if err != nil {
		return err
	}
	for _, claim := range tx.Visible(claims) {
		switch p, err := view.ProofOf(tx, claim); {
		case err != nil:
			return err
		case p.Standing == ledger.Stale:
			s.Stale = append(s.Stale, view.LinksTo([]ledger.Record{claim})...)
		case p.Standing == ledger.Refuted:
			s.Refuted = append(s.Refuted, view.LinksTo([]ledger.Record{claim})...)
		case p.Standing == ledger.Verified && claim.Kind == ledger.Check && !claim.Usurps():
			s.Passing++
		}
	}
	checks, err := view.Checklist(tx, task)
	if err != nil {
		return err
	}
	open, err := view.UnsettledEffects(tx)
	if s.Checks, s.InDoubt = len(checks), len(open); err == nil {
		s.Pending, err = tx.Store.Count(pending(tx))
	}
	return err
}
