package query

import (
	"context"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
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

// StatusOf returns where the caller's work stands. It is quick enough for a status bar, and writes nothing.
func StatusOf(ctx context.Context, l *txn.Ledger) (s Status, err error) {
	err = l.Limited(txn.RecentSteps).Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.ExistingTask()
		if err != nil {
			return err
		}
		s.Task, err = taskOrNil(tx, task)
		if err != nil {
			return err
		}
		if err := s.addSession(tx, task.ID); err != nil {
			return err
		}
		if err := s.addClaims(tx, task.ID); err != nil {
			return err
		}
		return s.addCounts(tx, task.ID)
	})
	return s, err
}

func (s *Status) addSession(tx *txn.Tx, task ledger.Hash) error {
	chosen, err := statusSession(tx, task)
	if err != nil || chosen.ID == "" {
		return err
	}
	loaded, err := tx.CatchUp(chosen)
	if err != nil {
		return err
	}
	session, steps := loaded.Session, loaded.Steps
	if loaded.Behind { // there is too much to read, and the end is what counts here
		preview := agent.Peek(session)
		session = preview.Session
		steps, err = tx.Store.WithoutErased(preview.Steps)
		if err != nil {
			return err
		}
	}
	hooks, err := view.HookKeyOf(chosen, "").Load(tx)
	trail.Conceal(steps, tx.Secrets.Known())
	s.Session = new(source.Describe(session, steps))
	s.Model = session.Model
	s.Usage = view.UsageOf(tx, session, hooks.Usage)
	return err
}

// statusSession chooses [Status.Session]. It returns a zero one if there is none.
func statusSession(tx *txn.Tx, task ledger.Hash) (trail.Session, error) {
	if caller := tx.CallerPreview().Session; caller.ID != "" {
		return caller, nil
	}
	if task != "" {
		sessions, err := tx.Store.SessionsOf(task)
		if err != nil {
			return trail.Session{}, err
		}
		for _, s := range sessions {
			if s.Role != trail.Delegated && s.Role != trail.Imported {
				return s.Session, nil
			}
		}
	}
	recent, err := tx.RecentSessions()
	if len(recent) == 0 {
		return trail.Session{}, err
	}
	return recent[0], nil
}

func (s *Status) addClaims(tx *txn.Tx, task ledger.Hash) error {
	s.Stale, s.Refuted = []view.Link{}, []view.Link{}
	claims, err := tx.Store.Proved(txn.ScopesOf(task))
	if err != nil {
		return err
	}
	for _, claim := range tx.Visible(claims) {
		proof, err := view.ProofOf(tx, claim)
		if err != nil {
			return err
		}
		switch {
		case proof.Standing == ledger.Stale:
			s.Stale = append(s.Stale, linkTo(claim))
		case proof.Standing == ledger.Refuted:
			s.Refuted = append(s.Refuted, linkTo(claim))
		case proof.Standing == ledger.Verified && claim.Kind == ledger.Check && !claim.AwaitsSuperseding():
			s.Passing++
		}
	}
	return nil
}

func (s *Status) addCounts(tx *txn.Tx, task ledger.Hash) error {
	checks, err := view.Checklist(tx, task)
	if err != nil {
		return err
	}
	s.Checks = len(checks)
	unsettled, err := view.UnsettledEffects(tx)
	if err != nil {
		return err
	}
	s.InDoubt = len(unsettled)
	s.Pending, err = CountPending(tx)
	return err
}
