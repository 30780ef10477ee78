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

// ForFreshSession returns the brief for a session that was handed nothing: the project's
// entries, its unfinished tasks, and what changed since the caller's client was last here.
func ForFreshSession(tx *txn.Tx, req Request) (Brief, error) {
	since, err := tx.Store.LastSeen(tx.CallerSession())
	if err != nil {
		return Brief{}, err
	}
	req.Audience = brief.Fresh
	req.Since = since
	return Write(tx, req)
}

// addUnfinished lists the newest unfinished tasks, and the todos of any that are due or recur.
func addUnfinished(tx *txn.Tx, in *brief.Input) error {
	const minTasks = 3
	kinds := []ledger.Kind{ledger.Task}
	shared := store.Query{Kinds: kinds, Live: true, Shared: true, Limit: max(in.Budget/100, minTasks)}
	private := store.Query{Kinds: kinds, Live: true, Private: true, Limit: minTasks}
	for _, q := range []store.Query{shared, private} {
		records, err := tx.Store.Records(q)
		if err != nil {
			return err
		}
		for _, r := range records {
			task, err := view.TaskOf(tx, r)
			if err != nil {
				return err
			}
			if worthListing(tx, r, task) {
				in.Tasks = append(in.Tasks, brief.Task{Name: task.Name, Goal: task.Goal, Request: task.Request})
			}
		}
	}
	total, err := tx.Store.Count(store.Query{Kinds: kinds, Live: true, Shared: true})
	if err != nil {
		return err
	}
	in.MoreTasks = max(0, total-shared.Limit)
	return addDue(tx, in)
}

// worthListing reports whether a fresh session should hear of a task. Under hooks every
// session gets a task, which stays private until something is recorded for it. Such a
// task is listed only while it is young, and if it says what it is about.
func worthListing(tx *txn.Tx, r ledger.Record, task view.Task) bool {
	const young = 3 * 24 * time.Hour
	if task.Current && tx.Actor.Session != "" { // the session's own
		return false
	}
	if !r.Private {
		return true
	}
	return (task.Request != "" || task.Goal != "") && tx.Now.Sub(r.Added) < young
}

// addDue lists the todos of unfinished tasks that are due or recur, the oldest first.
func addDue(tx *txn.Tx, in *brief.Input) error {
	todos, err := dueTodos(tx, tx.OnlyVisible(store.Query{Live: true}))
	if err != nil {
		return err
	}
	for _, todo := range slices.Backward(todos) {
		task, _, err := tx.Store.Record(todo.Scope.Task())
		if err != nil {
			return err
		}
		if task.Status.Live() {
			in.Due = append(in.Due, brief.Due{Record: todo, Task: task.Text()})
		}
	}
	return nil
}
