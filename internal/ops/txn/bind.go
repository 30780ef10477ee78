package txn

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// This file moves sessions between tasks, and divides their steps between the two.

// Bind makes sessions work on a task. One that comes from another task brings its live piece of work along,
// and leaves the earlier ones in that task's story.
func (tx *Tx) Bind(task ledger.Record, sessions ...trail.Session) error {
	for _, s := range sessions {
		if err := tx.leaveFor(task, s); err != nil {
			return err
		}
		if err := tx.Store.Bind(s, task.ID, s.Last); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) leaveFor(task ledger.Record, s trail.Session) error {
	left, err := tx.StoredTask(s)
	if err != nil || left.ID == "" || left.ID == task.ID {
		return err
	}
	_, _ = tx.CatchUp(s) // if the transcript cannot be read, the saved steps will do
	own, err := tx.LoadSession(s.Key())
	if err != nil || len(own.Steps) == 0 {
		return err
	}
	provisional, err := tx.IsOnlyOf(left, s)
	if err != nil {
		return err
	}
	others, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return err
	}
	joined := tx.endOfOtherWork(own.Steps)
	if provisional && (len(others) == 0 || joined == 0) { // the same work, under another name
		return nil
	}
	err = tx.ChangeLocalTask(task.ID, func(local *LocalTask) {
		if local.Left[s.Key()] == 0 && joined > 0 { // else it comes back, and its earlier steps are the task's
			local.Joined = WithStep(local.Joined, s.Key(), joined)
		}
	})
	if err != nil {
		return err
	}
	last := LastSeq(own.Steps)
	if joined > 0 {
		last = joined - 1
	}
	return tx.ChangeLocalTask(left.ID, func(local *LocalTask) { local.Left = WithStep(local.Left, s.Key(), last) })
}

// endOfOtherWork returns the first step of a session's live piece of work, if an earlier piece edited files. Else
// it returns 0.
func (tx *Tx) endOfOtherWork(steps []trail.Step) int {
	digest := infer.From(steps, filepath.ToSlash(tx.Tree.Root))
	if len(digest.Pieces) < 2 {
		return 0
	}
	first := digest.Pieces[len(digest.Pieces)-1].Exchanges[0]
	editedBefore := func(e *infer.Exchange) bool { return e.N < first.N && len(e.Edited()) > 0 }
	if !slices.ContainsFunc(digest.Exchanges, editedBefore) {
		return 0
	}
	return first.Request.Seq
}

// WithStep sets a session's step in a map of a [LocalTask], which may be nil.
func WithStep(steps map[string]int, session string, step int) map[string]int {
	if steps == nil {
		steps = map[string]int{}
	}
	steps[session] = step
	return steps
}

// WithoutOtherWork drops the steps that sessions took before they came to the task.
func (local LocalTask) WithoutOtherWork(steps []trail.Step) []trail.Step {
	if len(local.Joined) == 0 {
		return steps
	}
	return slices.DeleteFunc(steps, func(s trail.Step) bool { return s.Seq < local.Joined[s.Session.Key()] })
}

// StartAfresh moves the caller's session, from a step on, to a new task. Its old one keeps nothing of it.
func (tx *Tx) StartAfresh(from int) error {
	name, err := tx.NewTaskName(tx.Tree.Branch)
	if err != nil {
		return err
	}
	task, _, err := tx.JoinTask(name)
	if err != nil {
		return err
	}
	if err := tx.Store.Bind(tx.CallerSession(), task.ID, tx.Now); err != nil {
		return err
	}
	err = tx.ChangeLocalTask(task.ID, func(local *LocalTask) {
		local.Joined = map[string]int{tx.CallerSession().Key(): from}
	})
	if err != nil {
		return err
	}
	return tx.WorkOn(task)
}
