package ops

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// This file is what a session gets that nobody handed anything.

func (o *op) freshBrief(b briefing) (_ Brief, err error) {
	b.audience = brief.Fresh
	if b.since, err = o.tx.LastSeen(o.callerSession()); err != nil {
		return Brief{}, err
	}
	return o.brief(b)
}

// unfinished lists the newest unfinished tasks, and their todos that are due or
// recur. Under hooks each session has a task, so one for which nothing was ever
// recorded is listed only while it is young.
func (o *op) unfinished(in *brief.Input) error {
	const young = 3 * 24 * time.Hour
	recorded := store.Query{Kinds: []ledger.Kind{ledger.Task}, Live: true, Shared: true, Limit: in.Budget / 100}
	bare := store.Query{Kinds: recorded.Kinds, Live: true, Private: true, Limit: 3}
	for _, q := range []store.Query{recorded, bare} {
		q.Limit = max(q.Limit, 3)
		records, err := o.tx.Records(q)
		if err != nil {
			return err
		}
		for _, r := range records {
			t, err := o.describe(r)
			if err != nil {
				return err
			}
			if own := t.Current && o.actor.Session != ""; !own && (!r.Private || t.Request+t.Goal != "" && o.now.Sub(r.Added) < young) {
				in.Tasks = append(in.Tasks, brief.Task{Name: t.Name, Goal: t.Goal, Request: t.Request})
			}
		}
	}
	total, err := o.tx.Count(store.Query{Kinds: recorded.Kinds, Live: true, Shared: true})
	if in.MoreTasks = max(0, total-max(recorded.Limit, 3)); err != nil {
		return err
	}
	todos, err := o.dueTodos(o.onlyVisible(store.Query{Live: true}))
	for _, todo := range slices.Backward(todos) {
		task, _, err := o.tx.Record(todo.Scope.Task())
		if err != nil {
			return err
		}
		if task.Status.Live() {
			in.Due = append(in.Due, brief.Due{Record: todo, Task: task.Text()})
		}
	}
	return err
}
