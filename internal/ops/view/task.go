package view

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Task is a piece of work that goals, todos and sessions belong to.
type Task struct {
	ID      string    `json:"id"`
	Ref     string    `json:"ref"`
	Name    string    `json:"name"`              // such as slow-orders
	Goal    string    `json:"goal,omitempty"`    // the text of its latest live goal
	Request string    `json:"request,omitempty"` // with no goal: the start of its latest session's first request
	Done    bool      `json:"done"`              // it is finished
	Current bool      `json:"current"`           // the caller's commands apply to it
	Started time.Time `json:"started"`           // when it was first added
}

// TaskOf returns the public form of a task's record.
func TaskOf(tx *txn.Tx, r ledger.Record) (Task, error) {
	t := Task{ID: string(r.ID), Ref: r.Ref, Name: r.Text(), Done: !r.Status.Live(), Started: r.Added}
	current, err := tx.CurrentTask()
	if err != nil {
		return t, err
	}
	t.Current = current.ID == r.ID
	goals, err := tx.Store.Records(tx.OnlyVisible(store.Query{
		Kinds:  []ledger.Kind{ledger.Goal},
		Scopes: []ledger.Scope{ledger.TaskScope(r.ID)},
		Live:   true,
		Limit:  1,
	}))
	if err != nil {
		return t, err
	}
	if len(goals) > 0 {
		t.Goal = goals[0].Text()
		return t, nil
	}
	request, err := tx.Store.FirstRequest(r.ID)
	t.Request = text.Head(text.Line(request), 100)
	return t, err
}
