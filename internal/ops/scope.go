package ops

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

// handoffVar gives an agent that baton starts the id of its handoff.
const handoffVar = "BATON_HANDOFF"

func (o *op) namedTask() string { return cmp.Or(o.opts.Task, o.env.Get("BATON_TASK")) }

// currentTask returns the task that the call names, else its session's, else
// the one last worked on in this worktree and branch. It writes nothing.
func (o *op) currentTask() (task ledger.Record, err error) {
	switch {
	case o.own != nil:
		return *o.own, nil
	case o.namedTask() != "":
		task, err = o.findTask(o.namedTask())
	case o.actor.Session != "":
		task, err = o.sessionTask(o.callerGlimpse().Session, o.callerMarkers)
	default:
		if task, err = o.markedTask(o.env.Get(handoffVar)); err == nil && task.ID == "" {
			task, err = o.worktreeTask()
		}
	}
	o.own = &task
	return task, err
}

// readTask is currentTask for a reader, to whom a name that matches nothing is an error.
func (o *op) readTask() (ledger.Record, error) {
	task, err := o.currentTask()
	if name := o.namedTask(); err == nil && task.ID == "" && name != "" {
		err = ledger.NotFoundf("there is no task called %q; baton task lists them", name)
	}
	return task, err
}

func (o *op) worktreeTask() (ledger.Record, error) {
	id, err := o.tx.CurrentTask(o.tree.Root, o.tree.Branch)
	if err != nil {
		return ledger.Record{}, err
	}
	task, _, err := o.tx.Record(id)
	return task, err
}

// sessionTask returns the task that a session has, or would take: that of the
// brief it began from, or of its parent. Else it is a fresh session, and takes
// the worktree's only if no session has worked on it or it is this branch's own.
func (o *op) sessionTask(s trail.Session, markers func() []string) (ledger.Record, error) {
	for _, key := range []string{s.Key(), trail.Session{Client: s.Client, ID: s.Parent}.Key()} {
		stored, _, err := o.tx.Session(key)
		if err != nil {
			return ledger.Record{}, err
		}
		if stored.Task != "" {
			task, _, err := o.tx.Record(stored.Task)
			return task, err
		}
	}
	for _, id := range slices.Backward(markers()) {
		if task, err := o.markedTask(id); err != nil || task.ID != "" {
			return task, err
		}
	}
	task, err := o.worktreeTask()
	if err != nil || !task.Status.Live() || s.Role == trail.Imported { // it was never in this worktree
		return ledger.Record{}, err
	}
	others, err := o.tx.SessionsOf(task.ID)
	others = slices.DeleteFunc(others, func(s store.StoredSession) bool { return s.Role == trail.Imported })
	if err != nil || len(others) > 0 && !o.tree.OnTopicBranch(o.ctx) {
		return ledger.Record{}, err
	}
	return task, nil
}

// marked returns the handoff or the task that the marker of a brief names.
func (o *op) marked(id string) (ledger.Record, error) {
	if len(id) < ledger.ShortLen {
		return ledger.Record{}, nil
	}
	records, err := o.tx.WithPrefix(id)
	if i := slices.IndexFunc(records, func(r ledger.Record) bool { return r.Kind.HasBrief() }); i >= 0 {
		return records[i], nil
	}
	return ledger.Record{}, err
}

func (o *op) markedTask(id string) (ledger.Record, error) {
	r, err := o.marked(id)
	if r.Kind == ledger.Handoff {
		r, _, err = o.tx.Record(r.Scope.Task())
	}
	return r, err
}

// findTask returns the task with a name or id. An unfinished one is preferred.
func (o *op) findTask(name string) (ledger.Record, error) {
	if task, ok := o.named[name]; ok {
		return task, nil
	}
	normal, err := taskName(name)
	if err != nil {
		return ledger.Record{}, err
	}
	all, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}, Text: normal})
	if err == nil && len(all) == 0 && len(normal) >= ledger.ShortLen {
		all, err = o.tx.WithPrefix(normal)
	}
	if err != nil {
		return ledger.Record{}, err
	}
	all = slices.DeleteFunc(all, func(r ledger.Record) bool { return r.Kind != ledger.Task })
	live := slices.DeleteFunc(slices.Clone(all), func(r ledger.Record) bool { return !r.Status.Live() })
	if here, _ := o.worktreeTask(); len(live) > 1 && here.Entry.Text == normal && here.Status.Live() {
		live = []ledger.Record{here}
	}
	switch {
	case len(live) > 1:
		return ledger.Record{}, ledger.NotFoundf("the task name %q is ambiguous; give the id of one: %s or %s", name, live[0].Ref, live[1].Ref)
	case len(live) == 1:
		o.named[name] = live[0]
	case len(all) > 0:
		o.named[name] = all[0]
	}
	return o.named[name], nil
}

// workingTask returns the unfinished task that the caller is on, if any, and
// notes that it worked on it.
func (o *op) workingTask() (ledger.Record, error) {
	task, err := o.currentTask()
	if err != nil || !task.Status.Live() {
		return ledger.Record{}, err
	}
	return task, o.workOn(task)
}

// ensureTask is workingTask for something that needs a task: the one called
// name, if that is given. Failing all else it starts one, for work on branch.
func (o *op) ensureTask(name, branch string) (task ledger.Record, err error) {
	if name = cmp.Or(name, o.namedTask()); name != "" {
		task, _, err = o.joinTask(name)
	} else if o.host != nil {
		err = ledger.Invalidf("this belongs to a task, and a server remembers none for you; name one in task, or set project")
	} else if task, err = o.currentTask(); err == nil && !task.Status.Live() {
		if name, err = o.nameFor(branch); err == nil {
			task, _, err = o.joinTask(name)
		}
	}
	if err != nil {
		return task, err
	}
	return task, o.workOn(task)
}

// joinTask returns the task with the given name, reopened if it was finished.
// If there is none it starts one, in the local log: most tasks are started for
// one session, and are shared only once something else of them is.
func (o *op) joinTask(name string) (task ledger.Record, started bool, err error) {
	if task, err = o.findTask(name); err != nil || task.Status.Live() {
		return task, false, err
	}
	id, verb := task.ID, "reopened"
	if task.Status == ledger.Closed {
		err = o.append(ledger.PlanReopen(task), "")
	} else {
		e := ledger.Entry{Kind: ledger.Task, Scope: ledger.Project, Nonce: o.nonce()}
		e.Text, _ = taskName(name) // findTask has checked it
		id, verb, started = e.ID(), "started", true
		err = o.append([]ledger.Event{e.Add(o.host == nil)}, "", e.Body())
	}
	if err == nil {
		task, _, err = o.tx.Record(id)
	}
	o.named[name] = task
	o.note("%s the task %s", verb, task.Text())
	return task, started, err
}

func (o *op) publish(id ledger.Hash) error {
	task, _, err := o.tx.Record(id)
	if err != nil || !task.Private {
		return err
	}
	return o.append([]ledger.Event{task.Entry.Add(false)}, "")
}

// workOn makes task the worktree's, and the caller's session's.
func (o *op) workOn(task ledger.Record) error {
	if o.own = &task; o.host != nil {
		return nil
	}
	if o.actor.Session != "" {
		if err := o.tx.Bind(o.callerGlimpse().Session, task.ID, o.now); err != nil {
			return err
		}
	}
	return o.tx.SetCurrentTask(o.tree.Root, o.tree.Branch, task.ID)
}

func taskName(name string) (string, error) {
	name, err := ledger.NormalizeText("task's name", name)
	if err == nil && (name == "" || utf8.RuneCountInString(name) > 100 || text.Line(name) != name) {
		err = ledger.Invalidf("a task's name is one line of 1 to 100 characters, like slow-orders")
	}
	return name, err
}

// nameFor makes up a name that no task has: that of a topic branch, or else the
// folder's with a random tag. Never the user's words, which may be private or
// come to be redacted.
func (o *op) nameFor(branch string) (string, error) {
	base, tagged := branch, false
	if !worktree.MayBeTopic(branch) {
		base, tagged = o.Name(), true
	}
	base = strings.TrimSuffix(text.Head(text.Line(base), 60), " …")
	for ; ; tagged = true {
		name := base
		if tagged {
			name += "-" + o.nonce()[:4]
		}
		if taken, err := o.findTask(name); err != nil || taken.ID == "" {
			return name, err
		}
	}
}
