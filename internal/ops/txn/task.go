package txn

import (
	"cmp"
	"errors"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn/shared"
)

// This file decides which task a call belongs to, and starts one where it must.
// A zero record stands for no task.

// HandoffVar is the environment variable that gives an agent which baton starts the id of its handoff.
const HandoffVar = "BATON_HANDOFF"

// TaskVar is the environment variable that names the task of a call.
const TaskVar = "BATON_TASK"

// NamedTask returns the name that the call gives its task, in its options or in BATON_TASK, or "".
func (tx *Tx) NamedTask() string { return cmp.Or(tx.Opts.Task, tx.Env.Get(TaskVar)) }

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
		return tx.callerTask()
	}
	task, err := tx.MarkedTask(tx.Env.Get(HandoffVar))
	if err != nil || task.ID != "" {
		return task, err
	}
	return tx.worktreeTask()
}

// callerTask returns the task of the caller's session.
func (tx *Tx) callerTask() (ledger.Record, error) {
	caller := tx.CallerPreview()
	steps := caller.Steps
	if caller.Path == "" { // with no transcript, only the variable tells of a brief
		steps = []trail.Step{{Kind: trail.Marker, ID: tx.Env.Get(HandoffVar)}}
	}
	thread, err := tx.ThreadOf(caller.Session, steps)
	tx.unbound = thread.Unbound
	return thread.Task, err
}

// TakeThread makes a thread the caller's, for the rest of the transaction.
func (tx *Tx) TakeThread(t Thread) {
	tx.OwnTask = &t.Task
	tx.unbound = t.Unbound
}

// CurrentThread returns [Tx.CurrentTask], with the earlier sessions that [Tx.WorkOn] would bind to it.
func (tx *Tx) CurrentThread() (Thread, error) {
	task, err := tx.CurrentTask()
	return Thread{Task: task, Unbound: tx.unbound}, err
}

// ExistingTask is [Tx.CurrentTask] for an operation that only reads. A write would start a task
// whose name matches nothing, but here such a name is an error.
func (tx *Tx) ExistingTask() (ledger.Record, error) {
	task, err := tx.CurrentTask()
	if err != nil {
		return task, err
	}
	if name := tx.NamedTask(); name != "" && task.ID == "" {
		return tx.TaskCalled(name)
	}
	return task, nil
}

// TaskCalled returns the task with a name or id. It is an error if there is none.
func (tx *Tx) TaskCalled(name string) (ledger.Record, error) {
	task, err := tx.findTask(name)
	if err != nil || task.ID != "" {
		return task, err
	}
	if typo, ok := errors.AsType[*TypoError](tx.RefuseTypo(name)); ok {
		return task, ledger.NotFoundf("there is no task called %q; did you mean %q?", name, typo.Meant)
	}
	return task, ledger.NotFoundf("there is no task called %q; baton task lists them", name)
}

// worktreeTask returns the task that was last worked on in this worktree and branch, or else shared with that.
func (tx *Tx) worktreeTask() (ledger.Record, error) {
	task, err := tx.lastTaskOn(tx.Tree.Branch)
	if err != nil || task.ID != "" {
		return task, err
	}
	return tx.Shared().Task()
}

// Shared finds the states that people have shared.
func (tx *Tx) Shared() shared.Finder {
	return shared.In(tx.Ctx, tx.Store, tx.Tree, tx.Now.Add(-IdleAfter))
}

// lastTaskOn returns the task that was last worked on in this worktree and a branch. A topic
// branch brings its task along from the worktree in which it was checked out before, and from its former names.
func (tx *Tx) lastTaskOn(branch string) (ledger.Record, error) {
	id, err := tx.storedTaskOn(branch)
	if err == nil && id == "" && worktree.MayBeTopic(branch) && tx.hasOwnStore() {
		id, err = tx.taskOfTopic(branch)
	}
	if err != nil {
		return ledger.Record{}, err
	}
	task, _, err := tx.Store.Record(id)
	return task, err
}

func (tx *Tx) taskOfTopic(branch string) (ledger.Hash, error) {
	for _, name := range append([]string{branch}, tx.Tree.FormerNames(branch)...) {
		id, err := tx.Store.TaskOfBranch(name)
		if err != nil || id != "" {
			return id, err
		}
	}
	return "", nil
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
		if err := tx.RefuseTypo(name); err != nil {
			return ledger.Record{}, err
		}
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
	if err != nil {
		return task, false, err
	}
	if task.Status.Live() {
		return task, false, tx.takeUpAgain(task)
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
	if err := tx.RefuseErased("task's name", name); err != nil {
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
	sessions := tx.unbound
	tx.unbound = nil
	if tx.Actor.Session != "" {
		caller := tx.CallerPreview().Session
		caller.Last = tx.Now
		sessions = append(sessions, caller)
	}
	if err := tx.Bind(task, sessions...); err != nil {
		return err
	}
	return tx.SetTaskOn(tx.Tree.Branch, task)
}

// ScopesOf returns the scopes whose entries apply to a task: the project's and its own.
// For an empty id it returns only the project's.
func ScopesOf(task ledger.Hash) []ledger.Scope {
	if task == "" {
		return []ledger.Scope{ledger.Project}
	}
	return []ledger.Scope{ledger.Project, ledger.TaskScope(task)}
}

// TaskOfLoaded returns the task of [Tx.ThreadOf] a session whose steps are loaded.
func (tx *Tx) TaskOfLoaded(s *Session) (ledger.Record, error) {
	thread, err := tx.ThreadOf(s.Session, s.Steps)
	return thread.Task, err
}
