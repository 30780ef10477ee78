package entries

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// FinishTask marks the caller's task as done. It fails with [ledger.ErrRefused], and
// lists why, while a check is not passing or an effect is in doubt. A person can
// override that with force.
func FinishTask(ctx context.Context, l *txn.Ledger, force bool) (view.Task, error) {
	if err := saveIfNoTask(ctx, l); err != nil {
		return view.Task{}, err
	}
	done, err := finish(ctx, l, &FinishChange{Force: force})
	if err != nil {
		return view.Task{}, err
	}
	return done[0], nil
}

// saveIfNoTask gives the latest session its task, for a person who has none. That is the work which they mean.
func saveIfNoTask(ctx context.Context, l *txn.Ledger) error {
	found, err := source.LatestIfUnbound(ctx, l)
	if err != nil || found.ID == "" {
		return err
	}
	hasTask := false
	err = l.Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.StoredTask(found)
		hasTask = task.ID != ""
		return err
	})
	if err != nil || hasTask {
		return err
	}
	_, err = source.Save(ctx, l, found)
	return err
}

// FinishTasks is [FinishTask] for the tasks with the given names, and with idle for all that are idle.
// It finishes all of them or none.
func FinishTasks(ctx context.Context, l *txn.Ledger, names []string, idle, force bool) ([]view.Task, error) {
	if idle {
		all, err := Tasks(ctx, l, 0)
		if err != nil {
			return nil, err
		}
		for _, t := range all {
			if t.State == view.TaskIdle {
				names = append(names, t.ID)
			}
		}
	}
	if len(names) == 0 {
		return []view.Task{}, nil
	}
	return finish(ctx, l, &FinishChange{Names: names, Force: force})
}

func finish(ctx context.Context, l *txn.Ledger, f *FinishChange) (done []view.Task, err error) {
	_, err = l.Submit(ctx, l.WriteExisting, f, func(tx *txn.Tx) error {
		done = nil
		for _, task := range f.tasks {
			t, err := view.TaskOf(tx, task)
			if err != nil {
				return err
			}
			t.Done, t.State, t.Left = true, view.TaskDone, ""
			done = append(done, t)
		}
		return nil
	})
	return done, err
}

// A FinishChange is the write that [FinishTask] and [FinishTasks] make.
type FinishChange struct {
	Names []string `json:"names,omitempty"` // with none, it is of the caller's task
	Force bool     `json:"force,omitzero"`

	tasks []ledger.Record
}

// SpoolName implements [txn.Change].
func (*FinishChange) SpoolName() string { return "finish" }

// Apply implements [txn.Change].
func (f *FinishChange) Apply(tx *txn.Tx) (err error) {
	f.tasks, err = f.find(tx)
	if err != nil {
		return err
	}
	for _, task := range f.tasks {
		why := ""
		if err := view.CheckFinished(tx, task); err != nil {
			overridden := f.Force && tx.Actor.Person && errors.Is(err, ledger.ErrRefused)
			if !overridden {
				return err
			}
			why = "a person overrode its checks and effects"
		}
		if err := ApplyVerdict(tx, task.ID, why, ledger.OpClose); err != nil {
			return err
		}
	}
	return nil
}

// find returns the tasks to finish, each once.
func (f *FinishChange) find(tx *txn.Tx) ([]ledger.Record, error) {
	if len(f.Names) == 0 {
		task, err := ownTask(tx, "finish", "baton task NAME --done finishes one")
		return []ledger.Record{task}, err
	}
	var tasks []ledger.Record
	for _, name := range f.Names {
		task, err := tx.TaskCalled(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(tasks, func(other ledger.Record) bool { return other.ID == task.ID }) {
			tasks = append(tasks, task)
		}
	}
	return tasks, nil
}
