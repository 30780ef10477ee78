package txn

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// This file decides which task a call belongs to. Two sessions in one checkout
// must not come to share a goal by accident. A zero record stands for no task.

// HandoffVar gives an agent that baton starts the id of its handoff.
const HandoffVar = "BATON_HANDOFF"

func (tx *Tx) NamedTask() string { return cmp.Or(tx.Opts.Task, tx.Env.Get("BATON_TASK")) }

// CurrentTask returns the task that the call names, else its session's, else
// the one last worked on in this worktree and branch. It writes nothing.
func (tx *Tx) CurrentTask() (task ledger.Record, err error) {
	switch {
	case tx.OwnTask != nil:
		return *tx.OwnTask, nil
	case tx.NamedTask() != "":
		task, err = tx.findTask(tx.NamedTask())
	case tx.Actor.Session != "":
		task, err = tx.SessionTask(tx.CallerPreview().Session, tx.callerMarkers)
	default:
		if task, err = tx.MarkedTask(tx.Env.Get(HandoffVar)); err == nil && task.ID == "" {
			task, err = tx.worktreeTask()
		}
	}
	tx.OwnTask = &task
	return task, err
}

// ReadTask is currentTask for a reader, to whom a name that matches nothing is an error.
func (tx *Tx) ReadTask() (ledger.Record, error) {
	task, err := tx.CurrentTask()
	if name := tx.NamedTask(); err == nil && task.ID == "" && name != "" {
		err = ledger.NotFoundf("there is no task called %q; baton task lists them", name)
	}
	return task, err
}

func (tx *Tx) worktreeTask() (ledger.Record, error) {
	id, err := tx.Store.CurrentTask(tx.Tree.Root, tx.Tree.Branch)
	if err != nil {
		return ledger.Record{}, err
	}
	task, _, err := tx.Store.Record(id)
	return task, err
}

// SessionTask returns the task that a session has, or would take: that of the
// brief it began from, or of its parent. Else it is a fresh session, and takes
// the worktree's only if no session has worked on it or it is this branch's own.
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
	task, err := tx.worktreeTask()
	if err != nil || !task.Status.Live() || s.Role == trail.Imported { // it was never in this worktree
		return ledger.Record{}, err
	}
	others, err := tx.Store.SessionsOf(task.ID)
	others = slices.DeleteFunc(others, func(s store.StoredSession) bool { return s.Role == trail.Imported })
	if err != nil || len(others) > 0 && !tx.Tree.OnTopicBranch(tx.Ctx) {
		return ledger.Record{}, err
	}
	return task, nil
}

// MarkedRecord returns the handoff or the task that the marker of a brief names.
func (tx *Tx) MarkedRecord(id string) (ledger.Record, error) {
	if len(id) < ledger.ShortLen {
		return ledger.Record{}, nil
	}
	records, err := tx.Store.WithPrefix(id)
	if i := slices.IndexFunc(records, func(r ledger.Record) bool { return r.Kind.HasBrief() }); i >= 0 {
		return records[i], nil
	}
	return ledger.Record{}, err
}

func (tx *Tx) MarkedTask(id string) (ledger.Record, error) {
	r, err := tx.MarkedRecord(id)
	if r.Kind == ledger.Handoff {
		r, _, err = tx.Store.Record(r.Scope.Task())
	}
	return r, err
}

// findTask returns the task with a name or id. An unfinished one is preferred.
func (tx *Tx) findTask(name string) (ledger.Record, error) {
	if task, ok := tx.named[name]; ok {
		return task, nil
	}
	normal, err := TaskName(name)
	if err != nil {
		return ledger.Record{}, err
	}
	all, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}, Text: normal})
	if err == nil && len(all) == 0 && len(normal) >= ledger.ShortLen {
		all, err = tx.Store.WithPrefix(normal)
	}
	if err != nil {
		return ledger.Record{}, err
	}
	all = slices.DeleteFunc(all, func(r ledger.Record) bool { return r.Kind != ledger.Task })
	live := slices.DeleteFunc(slices.Clone(all), func(r ledger.Record) bool { return !r.Status.Live() })
	if here, _ := tx.worktreeTask(); len(live) > 1 && here.Entry.Text == normal && here.Status.Live() {
		live = []ledger.Record{here}
	}
	switch {
	case len(live) > 1:
		return ledger.Record{}, ledger.NotFoundf("the task name %q is ambiguous; give the id of one: %s or %s", name, live[0].Ref, live[1].Ref)
	case len(live) == 1:
		tx.named[name] = live[0]
	case len(all) > 0:
		tx.named[name] = all[0]
	}
	return tx.named[name], nil
}

// WorkingTask returns the unfinished task that the caller is on, if any, and
// notes that it worked on it.
func (tx *Tx) WorkingTask() (ledger.Record, error) {
	task, err := tx.CurrentTask()
	if err != nil || !task.Status.Live() {
		return ledger.Record{}, err
	}
	return task, tx.WorkOn(task)
}

// EnsureTask is workingTask for something that needs a task: the one called
// name, if that is given. Failing all else it starts one, for work on branch.
func (tx *Tx) EnsureTask(name, branch string) (task ledger.Record, err error) {
	if name = cmp.Or(name, tx.NamedTask()); name != "" {
		task, _, err = tx.JoinTask(name)
	} else if tx.Host != nil {
		err = ledger.Invalidf("this belongs to a task, and a server remembers none for you; name one in task, or set project")
	} else if task, err = tx.CurrentTask(); err == nil && !task.Status.Live() {
		if name, err = tx.NameFor(branch); err == nil {
			task, _, err = tx.JoinTask(name)
		}
	}
	if err != nil {
		return task, err
	}
	return task, tx.WorkOn(task)
}

// JoinTask returns the task with the given name, reopened if it was finished.
// If there is none it starts one, in the local log: most tasks are started for
// one session, and are shared only once something else of them is.
func (tx *Tx) JoinTask(name string) (task ledger.Record, started bool, err error) {
	if task, err = tx.findTask(name); err != nil || task.Status.Live() {
		return task, false, err
	}
	id, verb := task.ID, "reopened"
	if task.Status == ledger.Closed {
		err = tx.Append(ledger.PlanReopen(task), "")
	} else {
		e := ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Nonce: tx.Nonce()}
		e.Text, _ = TaskName(name) // findTask has checked it
		id, verb, started = e.ID(), "started", true
		err = tx.Append([]ledger.Event{e.Add(tx.Host == nil)}, "", e.Body())
	}
	if err == nil {
		task, _, err = tx.Store.Record(id)
	}
	tx.named[name] = task
	tx.Note("%s the task %s", verb, task.Text())
	return task, started, err
}

func (tx *Tx) PublishTask(id ledger.Hash) error {
	task, _, err := tx.Store.Record(id)
	if err != nil || !task.Private {
		return err
	}
	return tx.Append([]ledger.Event{task.Entry.Add(false)}, "")
}

// WorkOn makes task the worktree's, and the caller's session's.
func (tx *Tx) WorkOn(task ledger.Record) error {
	if tx.OwnTask = &task; tx.Host != nil {
		return nil
	}
	if tx.Actor.Session != "" {
		if err := tx.Store.Bind(tx.CallerPreview().Session, task.ID, tx.Now); err != nil {
			return err
		}
	}
	return tx.Store.SetCurrentTask(tx.Tree.Root, tx.Tree.Branch, task.ID)
}

func TaskName(name string) (string, error) {
	name, err := ledger.NormalizeText("task's name", name)
	if err == nil && (name == "" || utf8.RuneCountInString(name) > 100 || text.Line(name) != name) {
		err = ledger.Invalidf("a task's name is one line of 1 to 100 characters, like slow-orders")
	}
	return name, err
}

// NameFor makes up a name that no task has: that of a topic branch, or else the
// folder's with a random tag. Never the user's words, which may be private or
// come to be redacted.
func (tx *Tx) NameFor(branch string) (string, error) {
	base, tagged := branch, false
	if !worktree.MayBeTopic(branch) {
		base, tagged = tx.Name(), true
	}
	base = strings.TrimSuffix(text.Head(text.Line(base), 60), " …")
	for ; ; tagged = true {
		name := base
		if tagged {
			name += "-" + tx.Nonce()[:4]
		}
		if taken, err := tx.findTask(name); err != nil || taken.ID == "" {
			return name, err
		}
	}
}

// ScopesOf returns the scopes that apply to a task, which may be none.
func ScopesOf(task ledger.Hash) []ledger.Scope {
	if task == "" {
		return []ledger.Scope{ledger.Project}
	}
	return []ledger.Scope{ledger.Project, ledger.TaskScope(task)}
}
