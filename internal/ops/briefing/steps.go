package briefing

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// TaskSteps returns the lineage of the session that last worked on a task,
// followed by the caller's own if that is on the task too.
func TaskSteps(tx *txn.Tx, task ledger.Record) ([]trail.Step, error) {
	sessions, err := sessionsToTell(tx, task)
	if err != nil {
		return nil, err
	}
	// Each session is read as if it were handed over now, to include what the user has added.
	scope := ledger.TaskScope(task.ID)
	var handoffs []ledger.Entry
	for _, session := range sessions {
		s, err := tx.CatchUp(session)
		if err != nil {
			return nil, err
		}
		handoffs = append(handoffs, ledger.Entry{Scope: scope, Session: session.Key(), Through: s.Length()})
	}
	if len(handoffs) == 0 {
		handoffs = []ledger.Entry{{Scope: scope}}
	}
	return HandoffSteps(tx, handoffs...)
}

// sessionsToTell returns the sessions that a task's brief starts from: the latest other
// session that has a trail, and then the caller's own. Either may be missing.
func sessionsToTell(tx *txn.Tx, task ledger.Record) ([]trail.Session, error) {
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return nil, err
	}
	caller := tx.CallerPreview().Session
	isCaller := func(s store.StoredSession) bool { return s.Key() == caller.Key() }

	var chosen []trail.Session
	for _, s := range sessions {
		hasTrail := s.Path != "" || s.Revision > 0
		if hasTrail && !isCaller(s) && s.Role != trail.Delegated {
			chosen = append(chosen, s.Session)
			break
		}
	}
	onTask := tx.NamedTask() == "" || slices.ContainsFunc(sessions, isCaller)
	if caller.ID != "" && onTask && !tx.IsSubagent() {
		chosen = append(chosen, caller)
	}
	return chosen, nil
}

// HandoffSteps returns the steps that led up to handoffs, which need not be recorded yet.
func HandoffSteps(tx *txn.Tx, handoffs ...ledger.Entry) ([]trail.Step, error) {
	origins := make([]trail.Origin, len(handoffs))
	for i, h := range handoffs {
		origin, err := tx.OriginOf(h)
		if err != nil {
			return nil, err
		}
		origins[i] = origin
	}
	return trail.Lineage(txn.Archive{Tx: tx}, origins...)
}

// handedOver returns the task and the steps of a recorded handoff.
func handedOver(tx *txn.Tx, handoff ledger.Record) (ledger.Record, []trail.Step, error) {
	task, _, err := tx.Store.Record(handoff.Scope.Task())
	if err != nil {
		return ledger.Record{}, nil, err
	}
	steps, err := HandoffSteps(tx, handoff.Entry)
	return task, steps, err
}
