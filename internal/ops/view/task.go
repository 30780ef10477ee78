package view

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/share"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Task is a piece of work that goals, todos and sessions belong to.
type Task struct {
	ID   string `json:"id"`
	Ref  string `json:"ref"`
	Name string `json:"name"` // such as slow-orders
	// Title says what it is about: the start of its goal, or else a few words from its sessions in this clone.
	Title   string `json:"title,omitempty"`
	Goal    string `json:"goal,omitempty"`    // the text of its latest live goal
	Request string `json:"request,omitempty"` // with no goal: the start of its first request
	Branch  string `json:"branch,omitempty"`  // the one that it was last worked on
	// State is open, idle after 14 days without work, merged once its branch is, or done.
	State string `json:"state"`
	// Left says how its last session ended, if not in good order: failing, at a limit, on an error,
	// interrupted or mid-turn.
	Left    string    `json:"left,omitempty"`
	Done    bool      `json:"done"`    // it is finished: done or merged
	Current bool      `json:"current"` // the caller's commands apply to it
	Started time.Time `json:"started"` // when it was first added
	Last    time.Time `json:"last"`    // when it last had a session or an entry

	HasWork bool `json:"-"` // see [txn.Life]
	MadeUp  bool `json:"-"` // baton made its name up
}

// The states of a task.
const (
	TaskOpen   = "open"
	TaskIdle   = "idle"
	TaskMerged = "merged"
	TaskDone   = "done"
)

// Label returns what to call the task where there is room for only one thing.
func (t Task) Label() string {
	if t.MadeUp {
		return cmp.Or(t.Title, t.Name)
	}
	return t.Name
}

// TaskOf returns the public form of a task's record.
func TaskOf(tx *txn.Tx, r ledger.Record) (t Task, err error) {
	t = Task{ID: string(r.ID), Ref: r.Ref, Started: r.Added}
	t.Name, err = tx.NameOf(r)
	if err != nil {
		return t, err
	}
	t.MadeUp = tx.IsMadeUp(r, t.Name)
	current, err := tx.CurrentTask()
	if err != nil {
		return t, err
	}
	t.Current = current.ID == r.ID
	life, err := tx.LifeOf(r)
	if err != nil {
		return t, err
	}
	t.HasWork, t.Branch, t.Last = life.HasWork, life.Branch, life.Last
	t.Done = !r.Status.Live() || life.Merged
	t.State = stateOf(r, life)
	return t, t.describe(tx, r)
}

func stateOf(r ledger.Record, life txn.Life) string {
	switch {
	case !r.Status.Live():
		return TaskDone
	case life.Merged:
		return TaskMerged
	case life.Idle:
		return TaskIdle
	}
	return TaskOpen
}

// describe fills in what the task is about, and how it was left.
func (t *Task) describe(tx *txn.Tx, r ledger.Record) error {
	steps, err := tx.Glance(r)
	if err != nil {
		return err
	}
	digest := infer.From(steps, filepath.ToSlash(tx.Tree.Root))
	if !t.Done {
		t.Left = howLeft(digest)
	}
	goals, err := tx.Store.Records(tx.OnlyVisible(store.Query{
		Kinds:  []ledger.Kind{ledger.Goal},
		Scopes: []ledger.Scope{ledger.TaskScope(r.ID)},
		Live:   true,
		Limit:  1,
	}))
	if len(goals) > 0 {
		t.Goal = goals[0].Text()
		t.Title = infer.ShortTitle(t.Goal)
		return err
	}
	t.Title = digest.Title()
	t.Request = text.Head(text.Line(digest.FirstRequest()), 100)
	if err != nil || t.Title != "" {
		return err
	}
	states, err := tx.Shared().OfTask(r.ID)
	if len(states) > 0 {
		t.Title = infer.ShortTitle(share.Parse(states[0].Entry.Why).Title)
		t.Branch = cmp.Or(t.Branch, states[0].Entry.Branch)
	}
	return err
}

func howLeft(d infer.Digest) string {
	switch {
	case d.Stop != nil && d.Stop.Outcome == trail.Limit:
		return "at a limit"
	case slices.ContainsFunc(d.Failing, func(run activity.Run) bool { return !run.Faded }):
		return "failing"
	case d.Stop != nil && d.Stop.Outcome == trail.Errored:
		return "on an error"
	case d.Stop != nil:
		return "interrupted"
	case d.Unfinished:
		return "mid-turn"
	}
	return ""
}
