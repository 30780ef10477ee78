package ops

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// Status is where the caller's work stands.
type Status struct {
	Task *Task `json:"task,omitempty"`
	// Session is the caller's, or else the task's latest, or else the worktree's.
	Session *Session `json:"session,omitempty"`
	Model   string   `json:"model,omitempty"` // of that session
	Usage   Usage    `json:"usage"`           // of that session

	Stale   []Link `json:"stale"`   // claims
	Refuted []Link `json:"refuted"` // claims
	Checks  int    `json:"checks"`
	Passing int    `json:"passing"`  // how many of the Checks pass
	InDoubt int    `json:"in_doubt"` // effects
	Pending int    `json:"pending"`  // entries that wait for review
}

// Status is quick enough for a status bar, and writes nothing.
func (l *Ledger) Status(ctx context.Context) (s Status, err error) {
	err = l.glancing(recentSteps).read(ctx, func(o *op) error {
		task, err := o.readTask()
		if err != nil {
			return err
		}
		if task.ID != "" {
			t, err := o.describe(task)
			if s.Task = &t; err != nil {
				return err
			}
		}
		if err := s.addSession(o); err != nil {
			return err
		}
		return s.addClaims(o, task.ID)
	})
	return s, err
}

func (s *Status) addSession(o *op) error {
	found := o.callerGlimpse().Session
	if found.ID == "" {
		recent := agent.Recent(o.env, o.tree.Root, o.tree.Owns, o.now.Add(-lookBack))
		if len(recent) > 0 {
			found = recent[0]
		}
		if s.Task != nil {
			own, err := o.tx.SessionsOf(ledger.Hash(s.Task.ID))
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
	own, err := o.catchUp(found)
	if err != nil {
		return err
	}
	if own.behind { // the end is what counts here
		g := agent.Peek(own.Session)
		own = &session{StoredSession: store.StoredSession{Session: g.Session}, steps: g.Steps}
	}
	var w watch
	err = o.tx.Watch(found.Key(), &w)
	s.Session, s.Model, s.Usage = new(describeSession(own.Session, own.steps)), own.Model, o.usageOf(own.Session, w.Usage)
	return err
}

func (s *Status) addClaims(o *op, task ledger.Hash) error {
	s.Stale, s.Refuted = []Link{}, []Link{}
	claims, err := o.tx.Proved(scopesOf(task))
	if err != nil {
		return err
	}
	for _, claim := range o.visible(claims) {
		switch p, err := o.proof(claim); {
		case err != nil:
			return err
		case p.Standing == ledger.Stale:
			s.Stale = append(s.Stale, linksTo([]ledger.Record{claim})...)
		case p.Standing == ledger.Refuted:
			s.Refuted = append(s.Refuted, linksTo([]ledger.Record{claim})...)
		case p.Standing == ledger.Verified && claim.Kind == ledger.Check && !claim.Usurps():
			s.Passing++
		}
	}
	checks, err := o.checklist(task)
	if err != nil {
		return err
	}
	open, err := o.unsettled()
	if s.Checks, s.InDoubt = len(checks), len(open); err == nil {
		s.Pending, err = o.tx.Count(o.pending())
	}
	return err
}
