package hooks

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/txn/wish"
)

// When the context is cleared, one session ends and another begins. No client says which ended to the
// one that begins, so this file works that out.

// noteEnding records that the session is over, which tells it from one that is still open beside it.
func (a *call) noteEnding(tx *txn.Tx) error {
	a.changed = true
	if !a.writing {
		return nil
	}
	return tx.NoteEnding(tx.CallerSession(), wish.Ending{Cleared: a.Cleared})
}

// noteClearing finds the session that was cleared for this one, at a start. If that was to carry out
// its plan, no prompt will follow at which to give a brief. So the session gets one now.
func (a *call) noteClearing(tx *txn.Tx) error {
	const atOnce = 3 * time.Second // sooner than a person turns a plan down and types a command
	if !a.Cleared || a.state.HasBrief {
		return nil
	}
	cleared, announced, err := clearedSession(tx)
	if err != nil || cleared == nil {
		return err
	}
	// The client leaves the plan as turned down, if it has written that yet.
	plan, endsInPlan := trail.ClosingPlan(cleared.Steps)
	justLeft := plan.Outcome == trail.Rejected && tx.Now.Sub(cleared.Last) < atOnce
	if endsInPlan && (justLeft || plan.Outcome == "" && announced) {
		a.takePlanOf(cleared)
	}
	if !a.writing {
		return nil
	}
	ending := wish.Ending{Cleared: true, Guessed: !announced}
	if announced {
		ending.Next = tx.CallerSession().Key()
	}
	return tx.NoteEnding(cleared.Session, ending)
}

// findPlanner finds the session whose plan a first prompt of the client's own orders to be carried out.
func (a *call) findPlanner(tx *txn.Tx) error {
	if !a.ApprovesPlan || a.state.Placed || a.state.Planner != "" {
		return nil
	}
	sessions, err := latestOfClient(tx)
	if err != nil {
		return err
	}
	for _, stored := range sessions {
		s, err := tx.CatchUp(stored.Session)
		if err != nil {
			return err
		}
		if plan := infer.From(s.Steps, filepath.ToSlash(tx.Tree.Root)).Plan; plan != nil && !plan.Begun {
			a.takePlanOf(s)
			a.state.HasBrief = false
			return nil
		}
	}
	return nil
}

func (a *call) takePlanOf(planner *txn.Session) {
	a.planned = planner
	a.state.Planner = planner.ID
}

// clearedSession returns the session that was cleared for the caller's, or nil. announced says that its
// client ran a hook for that. Otherwise it is the client's latest here.
func clearedSession(tx *txn.Tx) (cleared *txn.Session, announced bool, err error) {
	const justNow = time.Minute
	sessions, err := latestOfClient(tx)
	if err != nil || len(sessions) == 0 {
		return nil, false, err
	}
	chosen, latest := sessions[0], tx.Now.Add(-justNow)
	for _, s := range sessions {
		ending, err := tx.EndingOf(s.Session)
		if err != nil {
			return nil, false, err
		}
		taken := ending.Next != "" && ending.Next != tx.CallerSession().Key()
		if ending.Cleared && !ending.Guessed && !taken && ending.At.After(latest) {
			chosen, latest, announced = s, ending.At, true
		}
	}
	cleared, err = tx.CatchUp(chosen.Session)
	return cleared, announced, err
}

// latestOfClient returns the latest other sessions of the caller's client in this worktree, the latest first.
func latestOfClient(tx *txn.Tx) ([]store.StoredSession, error) {
	const lookedAt = 20
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	sessions, err := tx.Store.LatestSessions(tx.Now.Add(-txn.LookBack), lookedAt)
	return slices.DeleteFunc(sessions, func(s store.StoredSession) bool {
		isOwn := s.ID == tx.Actor.Session
		return isOwn || s.Client != tx.Actor.Client || s.Role == trail.Delegated || !places.BeganHere(s.Session)
	}), err
}

// planningBrief tells a session what was said and done while its plan was made. The brief has no marker,
// since only the session's transcript can confirm that it belongs to the planner's task.
func planningBrief(tx *txn.Tx, req briefing.Request, planner *txn.Session) (briefing.Brief, error) {
	thread, err := tx.ThreadOf(planner.Session, planner.Steps)
	if err != nil {
		return briefing.Brief{}, err
	}
	steps, err := story.Tell(tx, story.Telling{Thread: thread, End: trail.Origin{Session: planner.Key()}})
	if err != nil {
		return briefing.Brief{}, err
	}
	if plan, ok := trail.ClosingPlan(planner.Steps); ok { // the session's first prompt has it
		steps = trail.WithoutEnd(steps, plan)
	}
	req.Task, req.ID, req.Steps = thread.Task, "", steps
	return briefing.Write(tx, req)
}
