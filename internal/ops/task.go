package ops

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
)

// A Task is a piece of work that goals, todos and sessions belong to.
type Task struct {
	ID      string    `json:"id"`
	Ref     string    `json:"ref"`
	Name    string    `json:"name"`
	Goal    string    `json:"goal,omitempty"`
	Request string    `json:"request,omitempty"` // with no goal: the start of its latest session's first request
	Done    bool      `json:"done"`
	Current bool      `json:"current"` // the caller's commands apply to it
	Started time.Time `json:"started"`
}

// Tasks returns the tasks, the unfinished ones first, and then the newest. With a
// limit above 0 it returns no more than that.
func (l *Ledger) Tasks(ctx context.Context, limit int) (list []Task, err error) {
	err = l.read(ctx, func(o *op) error {
		list, err = o.tasks(limit)
		return err
	})
	return list, err
}

func (o *op) tasks(limit int) ([]Task, error) {
	q := store.Query{Kinds: []ledger.Kind{ledger.Task}, Live: true, Limit: limit}
	records, err := o.tx.Records(q)
	if q.Live, q.Withdrawn = false, true; err == nil {
		var finished []ledger.Record
		finished, err = o.tx.Records(q)
		records = append(records, finished...)
	}
	if limit > 0 {
		records = records[:min(limit, len(records))]
	}
	list := make([]Task, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		list[i], err = o.describe(records[i])
	}
	return list, err
}

func (o *op) describe(r ledger.Record) (Task, error) {
	t := Task{ID: string(r.ID), Ref: r.Ref, Name: r.Text(), Done: !r.Status.Live(), Started: r.Added}
	current, err := o.currentTask()
	if err != nil {
		return t, err
	}
	goals, err := o.tx.Records(o.onlyVisible(store.Query{
		Kinds: []ledger.Kind{ledger.Goal}, Scopes: []ledger.Scope{ledger.TaskScope(r.ID)}, Live: true, Limit: 1,
	}))
	if t.Current = current.ID == r.ID; len(goals) > 0 {
		t.Goal = goals[0].Text()
	} else if err == nil {
		t.Request, err = o.tx.FirstRequest(r.ID)
		t.Request = text.Head(text.Line(t.Request), 100)
	}
	return t, err
}

// StartTask joins the task with the given name or id, which it reopens if it was
// finished, or else starts one, and reports which. The caller's session and
// worktree then work on it.
func (l *Ledger) StartTask(ctx context.Context, name string) (t Task, started bool, err error) {
	s := &starting{}
	if s.Name, err = taskName(name); err != nil {
		return t, false, err
	}
	_, err = l.submit(ctx, l.write, s, func(o *op) (err error) {
		if pinned := l.env.Get("BATON_TASK"); pinned != "" && pinned != s.Name {
			o.note("BATON_TASK is set, so commands here still use the task %q", pinned)
		}
		t, err = o.describe(s.task)
		return err
	})
	return t, s.started, err
}

type starting struct {
	Name string `json:"name"`

	task    ledger.Record
	started bool
}

// SpoolName implements [change].
func (*starting) SpoolName() string { return "start" }

// Apply implements [change].
func (s *starting) Apply(o *op) (err error) {
	if s.task, s.started, err = o.joinTask(s.Name); err == nil {
		err = o.publish(s.task.ID)
	}
	if err != nil {
		return err
	}
	return o.workOn(s.task)
}

// FinishTask marks the caller's task as done. It fails with [ledger.ErrRefused], and
// lists why, while a check is not passing or an effect is in doubt. A person can
// override that with force.
func (l *Ledger) FinishTask(ctx context.Context, force bool) (t Task, err error) {
	f := &finishing{Force: force}
	_, err = l.submit(ctx, l.amend, f, func(o *op) (err error) {
		t, err = o.describe(f.task)
		t.Done = true
		return err
	})
	return t, err
}

type finishing struct {
	Force bool `json:"force,omitzero"`

	task ledger.Record
}

// SpoolName implements [change].
func (*finishing) SpoolName() string { return "finish" }

// Apply implements [change].
func (f *finishing) Apply(o *op) (err error) {
	if f.task, err = o.readTask(); err != nil {
		return err
	}
	if f.task.ID == "" {
		return ledger.NotFoundf("there is no task here to finish; baton task lists them, and baton task NAME --done finishes one")
	}
	why := ""
	if err := o.checkFinished(f.task); errors.Is(err, ledger.ErrRefused) && f.Force && o.actor.Person {
		why = "a person overrode its checks and effects"
	} else if err != nil {
		return err
	}
	return o.judge(f.task.ID, why, ledger.OpClose)
}
