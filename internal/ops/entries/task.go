package entries

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Tasks returns the tasks, the unfinished ones first, and then the newest. With a
// limit above 0 it returns no more than that.
func Tasks(ctx context.Context, l *txn.Ledger, limit int) (list []view.Task, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		list, err = tasks(tx, limit)
		return err
	})
	return list, err
}

func tasks(tx *txn.Tx, limit int) ([]view.Task, error) {
	kinds := []ledger.Kind{ledger.Task}
	unfinished, err := tx.Store.Records(store.Query{Kinds: kinds, Live: true, Limit: limit})
	if err != nil {
		return nil, err
	}
	finished, err := tx.Store.Records(store.Query{Kinds: kinds, Withdrawn: true, Limit: limit})
	if err != nil {
		return nil, err
	}
	records := slices.Concat(unfinished, finished)
	if limit > 0 && len(records) > limit {
		records = records[:limit]
	}
	list := make([]view.Task, len(records))
	for i, r := range records {
		list[i], err = view.TaskOf(tx, r)
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// StartTask joins the task with the given name or id, which it reopens if it was
// finished, or else starts one, and reports which. The caller's session and
// worktree then work on it.
func StartTask(ctx context.Context, l *txn.Ledger, name string) (t view.Task, started bool, err error) {
	name, err = txn.ParseTaskName(name)
	if err != nil {
		return t, false, err
	}
	change := &StartChange{Name: name}
	_, err = l.Submit(ctx, l.Write, change, func(tx *txn.Tx) (err error) {
		if pinned := l.Env.Get("BATON_TASK"); pinned != "" && pinned != name {
			tx.Note("BATON_TASK is set, so commands here still use the task %q", pinned)
		}
		t, err = view.TaskOf(tx, change.task)
		return err
	})
	return t, change.started, err
}

// A StartChange is the write that [StartTask] makes.
type StartChange struct {
	Name string `json:"name"`

	task    ledger.Record
	started bool
}

// SpoolName implements [txn.Change].
func (*StartChange) SpoolName() string { return "start" }

// Apply implements [txn.Change].
func (s *StartChange) Apply(tx *txn.Tx) (err error) {
	s.task, s.started, err = tx.JoinTask(s.Name)
	if err != nil {
		return err
	}
	if err := tx.PublishTask(s.task.ID); err != nil {
		return err
	}
	return tx.WorkOn(s.task)
}

// FinishTask marks the caller's task as done. It fails with [ledger.ErrRefused], and
// lists why, while a check is not passing or an effect is in doubt. A person can
// override that with force.
func FinishTask(ctx context.Context, l *txn.Ledger, force bool) (t view.Task, err error) {
	f := &FinishChange{Force: force}
	_, err = l.Submit(ctx, l.WriteExisting, f, func(tx *txn.Tx) (err error) {
		t, err = view.TaskOf(tx, f.task)
		t.Done = true
		return err
	})
	return t, err
}

// A FinishChange is the write that [FinishTask] makes.
type FinishChange struct {
	Force bool `json:"force,omitzero"`

	task ledger.Record
}

// SpoolName implements [txn.Change].
func (*FinishChange) SpoolName() string { return "finish" }

// Apply implements [txn.Change].
func (f *FinishChange) Apply(tx *txn.Tx) (err error) {
	f.task, err = tx.ExistingTask()
	if err != nil {
		return err
	}
	if f.task.ID == "" {
		return ledger.NotFoundf("there is no task here to finish; " +
			"baton task lists them, and baton task NAME --done finishes one")
	}
	why := ""
	if err := view.CheckFinished(tx, f.task); err != nil {
		overridden := f.Force && tx.Actor.Person && errors.Is(err, ledger.ErrRefused)
		if !overridden {
			return err
		}
		why = "a person overrode its checks and effects"
	}
	return ApplyVerdict(tx, f.task.ID, why, ledger.OpClose)
}
