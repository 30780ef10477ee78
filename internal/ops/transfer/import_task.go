package transfer

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file chooses the task that an import goes into.

// taskForImport returns the task that the caller names, else the one with the file's goal,
// else the caller's own. ownWork says that the file is a piece of work by itself. It then
// gets a new task, unless nothing has been done on the caller's.
func taskForImport(tx *txn.Tx, goal string, ownWork bool) (ledger.Record, error) {
	if !ownWork || tx.NamedTask() != "" {
		return tx.EnsureTask("", tx.Tree.Branch)
	}
	if goal != "" {
		task, found, err := taskWithGoal(tx, goal)
		if err != nil || found {
			return task, err
		}
	}
	begun, err := currentTaskBegun(tx)
	if err != nil {
		return ledger.Record{}, err
	}
	if begun {
		tx.OwnTask = &ledger.Record{} // so that EnsureTask starts a new one
	}
	return tx.EnsureTask("", tx.Tree.Branch)
}

func taskWithGoal(tx *txn.Tx, goal string) (task ledger.Record, found bool, _ error) {
	goals, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Goal}, Text: goal})
	if err != nil {
		return ledger.Record{}, false, err
	}
	for _, r := range goals {
		task, _, err := tx.Store.Record(r.Scope.Task())
		if err != nil {
			return ledger.Record{}, false, err
		}
		if task.Entry.Text != "" {
			return task, true, nil
		}
	}
	return ledger.Record{}, false, nil
}

// currentTaskBegun reports whether the caller's task has a goal, or a session with a trail.
func currentTaskBegun(tx *txn.Tx) (bool, error) {
	task, err := tx.CurrentTask()
	if err != nil {
		return false, err
	}
	scopes := []ledger.Scope{ledger.TaskScope(task.ID)}
	goals, err := tx.Store.Count(store.Query{Kinds: []ledger.Kind{ledger.Goal}, Scopes: scopes, Live: true})
	if err != nil {
		return false, err
	}
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return false, err
	}
	hasTrail := slices.ContainsFunc(sessions, func(s store.StoredSession) bool { return s.Revision > 0 })
	return goals > 0 || hasTrail, nil
}

// joinImported makes the task the caller's, so that the next brief is of it.
func joinImported(tx *txn.Tx, task ledger.Record) error {
	if !task.Status.Live() {
		tx.Note("the task %s is finished here, and stays so; baton task %s reopens it", task.Text(), task.Ref)
		return nil
	}
	return tx.WorkOn(task)
}
