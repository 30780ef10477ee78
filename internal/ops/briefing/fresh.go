package briefing

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file is what a session gets that nobody handed anything.

func ForFreshSession(tx *txn.Tx, b Request) (_ Brief, err error) {
	b.Audience = brief.Fresh
	if b.Since, err = tx.Store.LastSeen(tx.CallerSession()); err != nil {
		return Brief{}, err
	}
	return Write(tx, b)
}

// unfinished lists the newest unfinished tasks, and their todos that are due or
// recur. Under hooks each session has a task, so one for which nothing was ever
// recorded is listed only while it is young.
func unfinished(tx *txn.Tx, in *brief.Input) error {
	const young = 3 * 24 * time.Hour
	recorded := store.Query{Kinds: []ledger.Kind{ledger.Task}, Live: true, Shared: true, Limit: in.Budget / 100}
	bare := store.Query{Kinds: recorded.Kinds, Live: true, Private: true, Limit: 3}
	for _, q := range []store.Query{recorded, bare} {
		q.Limit = max(q.Limit, 3)
		records, err := tx.Store.Records(q)
		if err != nil {
			return err
		}
		for _, r := range records {
			t, err := view.TaskOf(tx, r)
			if err != nil {
				return err
			}
			if own := t.Current && tx.Actor.Session != ""; !own && (!r.Private || t.Request+t.Goal != "" && tx.Now.Sub(r.Added) < young) {
				in.Tasks = append(in.Tasks, brief.Task{Name: t.Name, Goal: t.Goal, Request: t.Request})
			}
		}
	}
	total, err := tx.Store.Count(store.Query{Kinds: recorded.Kinds, Live: true, Shared: true})
	if in.MoreTasks = max(0, total-max(recorded.Limit, 3)); err != nil {
		return err
	}
	todos, err := dueTodos(tx, tx.OnlyVisible(store.Query{Live: true}))
	for _, todo := range slices.Backward(todos) {
		task, _, err := tx.Store.Record(todo.Scope.Task())
		if err != nil {
			return err
		}
		if task.Status.Live() {
			in.Due = append(in.Due, brief.Due{Record: todo, Task: task.Text()})
		}
	}
	return err
}
