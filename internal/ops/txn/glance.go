package txn

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// Glance returns enough of a task's story to name it and to say how it was left: the ends of its first
// session and of its latest few, as they are stored. Its cost does not grow with the task.
func (tx *Tx) Glance(task ledger.Record) ([]trail.Step, error) {
	const latest = 4
	local, err := tx.LocalTask(task.ID)
	if err != nil {
		return nil, err
	}
	sessions, left, err := tx.allSessionsOf(task, local)
	if err != nil {
		return nil, err
	}
	sessions = slices.DeleteFunc(sessions, func(s store.StoredSession) bool {
		return s.Revision == 0 || s.Role == trail.Delegated
	})
	if len(sessions) > latest+1 {
		sessions = slices.Delete(sessions, latest, len(sessions)-1)
	}
	var all []trail.Step
	for _, s := range slices.Backward(sessions) {
		steps, err := tx.someSteps(s)
		if err != nil {
			return nil, err
		}
		last := left[s.Key()]
		all = append(all, slices.DeleteFunc(steps, func(s trail.Step) bool { return last > 0 && s.Seq > last })...)
	}
	return local.WithoutOtherWork(all), nil
}

// allSessionsOf returns the sessions that are on a task, the latest first, and after them those that have
// moved on. For these it also returns, by key, the last step that they took for it.
func (tx *Tx) allSessionsOf(task ledger.Record, local LocalTask) ([]store.StoredSession, map[string]int, error) {
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return nil, nil, err
	}
	left := maps.Clone(local.Left)
	for _, s := range sessions {
		delete(left, s.Key())
	}
	for _, key := range slices.Sorted(maps.Keys(left)) {
		s, _, err := tx.Store.Session(key)
		if err != nil {
			return nil, nil, err
		}
		sessions = append(sessions, s)
	}
	return sessions, left, nil
}
