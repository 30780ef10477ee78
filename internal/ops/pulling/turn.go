package pulling

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// turnTo moves the caller's session to a task, from its current request on. Unlike [txn.Tx.Bind], it brings
// no work along: what the session did before stays with the task that it had.
func turnTo(tx *txn.Tx, task ledger.Record) error {
	caller := tx.CallerPreview().Session
	left, err := tx.StoredTask(caller)
	if err != nil {
		return err
	}
	if caller.ID == "" || left.ID == task.ID {
		return tx.WorkOn(task)
	}
	own, err := tx.CatchUp(caller)
	if err != nil {
		return err
	}
	if err := divide(tx, caller, own.Steps, left, task); err != nil {
		return err
	}
	if err := tx.Store.Bind(caller, task.ID, tx.Now); err != nil {
		return err
	}
	return tx.WorkOn(task)
}

// divide leaves the steps before a session's current request with the task that it had, which may be zero.
func divide(tx *txn.Tx, s trail.Session, steps []trail.Step, left, task ledger.Record) error {
	request := currentRequest(steps)
	before := steps[:request]
	if !slices.ContainsFunc(before, func(step trail.Step) bool { return step.Kind == trail.Turn }) {
		return nil
	}
	edited := slices.ContainsFunc(before, func(step trail.Step) bool { return len(step.Files) > 0 })
	provisional, err := tx.IsOnlyOf(left, s)
	if err != nil || !edited && (provisional || left.ID == "") { // mere talk is no work of its own
		return err
	}
	last := txn.LastSeq(before)
	err = tx.ChangeLocalTask(task.ID, func(local *txn.LocalTask) {
		if local.Left[s.Key()] == 0 { // else it comes back, and its earlier steps are the task's
			local.Joined = txn.WithStep(local.Joined, s.Key(), last+1)
		}
	})
	if err != nil || left.ID == "" {
		return err
	}
	return tx.ChangeLocalTask(left.ID, func(local *txn.LocalTask) {
		local.Left = txn.WithStep(local.Left, s.Key(), last)
	})
}

// currentRequest returns the index of the turn that a session is answering. If files were edited since its
// last turn, the transcript does not have the current one yet, and the index is past the end.
func currentRequest(steps []trail.Step) int {
	for i, s := range slices.Backward(steps) {
		if len(s.Files) > 0 {
			break
		}
		if s.Kind == trail.Turn {
			return i
		}
	}
	return len(steps)
}
