package txn

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// This file decides which task a call belongs to. Two sessions in one checkout
// must not come to share a goal by accident. A zero record stands for no task.

// HandoffVar is the environment variable that gives an agent which baton starts the id of its handoff.
const HandoffVar = "BATON_HANDOFF"

// NamedTask returns the name that the call gives its task, in its options or in BATON_TASK, or "".
func (tx *Tx) NamedTask() string { return cmp.Or(tx.Opts.Task, tx.Env.Get("BATON_TASK")) }

// CurrentTask returns the task that the call names, else its session's, else the one last worked
// on in this worktree and branch. That task may be finished. It writes nothing.
func (tx *Tx) CurrentTask() (ledger.Record, error) {
	if tx.OwnTask != nil {
		return *tx.OwnTask, nil
	}
	task, err := tx.chooseTask()
	tx.OwnTask = &task
	return task, err
}

func (tx *Tx) chooseTask() (ledger.Record, error) {
	if name := tx.NamedTask(); name != "" {
		return tx.findTask(name)
	}
	if tx.Actor.Session != "" {
		return tx.SessionTask(tx.CallerPreview().Session, tx.callerMarkers)
	}
	task, err := tx.MarkedTask(tx.Env.Get(HandoffVar))
	if err != nil || task.ID != "" {
		return task, err
	}
	return tx.worktreeTask()
}

// ExistingTask is [Tx.CurrentTask] for an operation that only reads. A write would start a task
// whose name matches nothing, but here such a name is an error.
func (tx *Tx) ExistingTask() (ledger.Record, error) {
	task, err := tx.CurrentTask()
	if err != nil {
		return task, err
	}
	if name := tx.NamedTask(); name != "" && task.ID == "" {
		return task, ledger.NotFoundf("there is no task called %q; baton task lists them", name)
	}
	return task, nil
}

// worktreeTask returns the task that was last worked on in this worktree and branch.
func (tx *Tx) worktreeTask() (ledger.Record, error) {
	id, err := tx.Store.CurrentTask(tx.Tree.Root, tx.Tree.Branch)
	if err != nil {
		return ledger.Record{}, err
	}
	task, _, err := tx.Store.Record(id)
	return task, err
}

// SessionTask returns the task that a session has, or would take. In order, that is:
//
//  1. the task that it, or else its parent, is bound to;
//  2. the task of the last brief that it got, whose ids markers returns;
//  3. the worktree's unfinished task, if no session has worked on that or this is a topic branch.
func (tx *Tx) SessionTask(s trail.Session, markers func() []string) (ledger.Record, error) {
	for _, key := range []string{s.Key(), trail.Session{Client: s.Client, ID: s.Parent}.Key()} {
		stored, _, err := tx.Store.Session(key)
		if err != nil {
			return ledger.Record{}, err
		}
		if stored.Task != "" {
			task, _, err := tx.Store.Record(stored.Task)
			return task, err
		}
	}
	for _, id := range slices.Backward(markers()) {
		if task, err := tx.MarkedTask(id); err != nil || task.ID != "" {
			return task, err
		}
	}
	return tx.taskForFreshSession(s)
}

// taskForFreshSession returns the worktree's task, if a session that got no brief may take it.
func (tx *Tx) taskForFreshSession(s trail.Session) (ledger.Record, error) {
	task, err := tx.worktreeTask()
	if err != nil {
		return ledger.Record{}, err
	}
	if !task.Status.Live() || s.Role == trail.Imported { // an imported session was never in this worktree
		return ledger.Record{}, nil
	}
	others, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return ledger.Record{}, err
	}
	taken := slices.ContainsFunc(others, func(other store.StoredSession) bool { return other.Role != trail.Imported })
	if taken && !tx.Tree.OnTopicBranch(tx.Ctx) {
		return ledger.Record{}, nil
	}
	return task, nil
}

// WorkingTask returns the unfinished task that the caller is on, if any, and calls [Tx.WorkOn] for it.
func (tx *Tx) WorkingTask() (ledger.Record, error) {
	task, err := tx.CurrentTask()
	if err != nil || !task.Status.Live() {
		return ledger.Record{}, err
	}
	return task, tx.WorkOn(task)
}

// EnsureTask is [Tx.WorkingTask] for an operation that needs a task. It takes the task called
// name, if that is given. If the caller has no unfinished task, it starts one for work on branch.
func (tx *Tx) EnsureTask(name, branch string) (ledger.Record, error) {
	task, err := tx.findOrStartTask(cmp.Or(name, tx.NamedTask()), branch)
	if err != nil {
		return task, err
	}
	return task, tx.WorkOn(task)
}

func (tx *Tx) findOrStartTask(name, branch string) (ledger.Record, error) {
	if name != "" {
		task, _, err := tx.JoinTask(name)
		return task, err
	}
	if tx.Host != nil {
		return ledger.Record{}, ledger.Invalidf("this belongs to a task, and a server remembers none for you; " +
			"name one in task, or set project")
	}
	task, err := tx.CurrentTask()
	if err != nil || task.Status.Live() {
		return task, err
	}
	name, err = tx.NewTaskName(branch)
	if err != nil {
		return task, err
	}
	task, _, err = tx.JoinTask(name)
	return task, err
}

// JoinTask returns the task with the given name, reopened if it was finished. If there is none,
// it starts one. In a clone a new task is private, since most are started for one session:
// see [Tx.PublishTask].
func (tx *Tx) JoinTask(name string) (task ledger.Record, started bool, err error) {
	task, err = tx.findTask(name)
	if err != nil || task.Status.Live() {
		return task, false, err
	}
	started = task.Status != ledger.Closed
	id, verb := task.ID, "reopened"
	if started {
		verb = "started"
		id, err = tx.addTask(name)
	} else {
		err = tx.Append(ledger.PlanReopen(task), "")
	}
	if err != nil {
		return task, started, err
	}
	task, _, err = tx.Store.Record(id)
	if err != nil {
		return task, started, err
	}
	tx.tasksByName[name] = task
	tx.Note("%s the task %s", verb, task.Text())
	return task, started, nil
}

// addTask appends a new task, and returns its id.
func (tx *Tx) addTask(name string) (ledger.Hash, error) {
	name, err := ParseTaskName(name)
	if err != nil {
		return "", err
	}
	e := ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Text: name, Nonce: tx.Nonce()}
	private := tx.Host == nil
	return e.ID(), tx.Append([]ledger.Event{e.Add(private)}, "", e.Body())
}

// PublishTask shares a task that is still private. Call it before sharing anything of that task.
func (tx *Tx) PublishTask(id ledger.Hash) error {
	task, _, err := tx.Store.Record(id)
	if err != nil || !task.Private {
		return err
	}
	return tx.Append([]ledger.Event{task.Entry.Add(false)}, "")
}

// WorkOn makes a task the caller's, and stores it as that of the worktree and of the caller's
// session. A server stores neither.
func (tx *Tx) WorkOn(task ledger.Record) error {
	tx.OwnTask = &task
	if tx.Host != nil {
		return nil
	}
	if tx.Actor.Session != "" {
		if err := tx.Store.Bind(tx.CallerPreview().Session, task.ID, tx.Now); err != nil {
			return err
		}
	}
	return tx.Store.SetCurrentTask(tx.Tree.Root, tx.Tree.Branch, task.ID)
}

// ScopesOf returns the scopes whose entries apply to a task: the project's and its own.
// For an empty id it returns only the project's.
func ScopesOf(task ledger.Hash) []ledger.Scope {
	if task == "" {
		return []ledger.Scope{ledger.Project}
	}
	return []ledger.Scope{ledger.Project, ledger.TaskScope(task)}
}

// TaskOfLoaded is [Tx.SessionTask] for a session whose steps are loaded.
func (tx *Tx) TaskOfLoaded(s *Session) (ledger.Record, error) {
	return tx.SessionTask(s.Session, func() []string { return MarkersOf(s.Steps) })
}
