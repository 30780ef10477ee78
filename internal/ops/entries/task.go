package entries

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Tasks returns the tasks that are work: the open ones, then the idle, then the finished, and of
// each the one worked on last first. With a limit above 0 it returns no more than that.
func Tasks(ctx context.Context, l *txn.Ledger, limit int) (list []view.Task, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		list, err = tasks(tx, limit)
		return err
	})
	return list, err
}

func tasks(tx *txn.Tx, limit int) ([]view.Task, error) {
	const lookedAt = 4 // tasks for each one returned, since many only hold a session's place
	kinds := []ledger.Kind{ledger.Task}
	unfinished, err := tx.Store.Records(store.Query{Kinds: kinds, Live: true, Limit: lookedAt * limit})
	if err != nil {
		return nil, err
	}
	finished, err := tx.Store.Records(store.Query{Kinds: kinds, Withdrawn: true, Limit: limit})
	if err != nil {
		return nil, err
	}
	list := []view.Task{}
	for _, r := range slices.Concat(unfinished, finished) {
		if limit > 0 && len(list) == limit {
			break
		}
		life, err := tx.LifeOf(r)
		if err != nil {
			return nil, err
		}
		if !life.HasWork {
			continue
		}
		t, err := view.TaskOf(tx, r)
		if err != nil {
			return nil, err
		}
		list = append(list, t)
	}
	if tx.Host != nil { // its clients page through the list, which must not shift as tasks are worked on
		return list, nil
	}
	order := map[string]int{view.TaskOpen: 0, view.TaskIdle: 1, view.TaskMerged: 2, view.TaskDone: 2}
	slices.SortStableFunc(list, func(a, b view.Task) int {
		return cmp.Or(order[a.State]-order[b.State], b.Last.Compare(a.Last))
	})
	return list, nil
}

// A TypoError is how [StartTask] refuses a name that is nearly that of another task.
type TypoError = txn.TypoError

// StartTask joins the task with the given name or id, which it reopens if it was finished, or else
// starts one, and reports which. The caller's session and worktree then work on it. Unless sure
// is set, it fails with a [TypoError] rather than start a task whose name looks mistyped.
func StartTask(ctx context.Context, l *txn.Ledger, name string, sure bool) (t view.Task, started bool, err error) {
	name, err = txn.ParseTaskName(name)
	if err != nil {
		return t, false, err
	}
	if !sure {
		if err := l.Read(ctx, func(tx *txn.Tx) error { return refuseSlip(tx, name) }); err != nil {
			return t, false, err
		}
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

// commandsMeant gives the command that somebody probably means who types one of these as a task's name.
var commandsMeant = map[string]string{
	"list": "baton task", "ls": "baton task", "done": "baton task --done", "finish": "baton task --done",
	"rename": "baton task --rename NEW", "help": "baton task --help",
}

// refuseSlip refuses to start a task whose name is nearly another's, or seems meant as a subcommand.
func refuseSlip(tx *txn.Tx, name string) error {
	command, isCommand := commandsMeant[name]
	if _, err := tx.TaskCalled(name); isCommand && tx.Host == nil && errors.Is(err, ledger.ErrNotFound) {
		return ledger.NotFoundf("there is no task called %q; did you mean %s? "+
			"If not, start it with baton task --new %[1]s", name, command)
	}
	return tx.RefuseTypo(name)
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
	s.task.Private = false
	return tx.WorkOn(s.task)
}

// RenameTask gives the caller's task another name, in this clone.
func RenameTask(ctx context.Context, l *txn.Ledger, name string) (t view.Task, err error) {
	name, err = txn.ParseTaskName(name)
	if err != nil {
		return t, err
	}
	err = l.WriteExisting(ctx, func(tx *txn.Tx) error {
		task, err := ownTask(tx, "rename", "baton task NAME --rename NEW renames one")
		if err != nil {
			return err
		}
		if err := tx.Rename(task.ID, name); err != nil {
			return err
		}
		t, err = view.TaskOf(tx, task)
		return err
	})
	return t, err
}

// ownTask returns the caller's task. If there is none, the error says so and ends in hint.
func ownTask(tx *txn.Tx, verb, hint string) (ledger.Record, error) {
	task, err := tx.ExistingTask()
	if err == nil && task.ID == "" {
		return task, ledger.NotFoundf("there is no task here to %s; baton task lists them, and %s", verb, hint)
	}
	return task, err
}
