package briefing

import (
	"slices"

	"github.com/baton/baton/internal/core/brief"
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

// addUnfinished lists the unfinished tasks that were worked on last, other than the reader's own. Of
// the private ones, which baton starts by itself, it names only a few.
func addUnfinished(tx *txn.Tx, in *brief.Input) error {
	const (
		few      = 3
		lookedAt = 30 // for each may cost a call of git
	)
	records, err := tx.Store.LatestTasks(max(in.Budget/100, lookedAt))
	if err != nil {
		return err
	}
	own, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	room := map[bool]int{true: few, false: max(in.Budget/100, few)} // by whether a task is private
	for _, r := range records {
		isOwn := r.ID == own.ID && (tx.Actor.Session != "" || in.Audience != brief.Fresh)
		last, err := tx.LastWorked(r)
		if err != nil {
			return err
		}
		if isOwn || tx.Now.Sub(last) > txn.IdleAfter {
			continue
		}
		if room[r.Private] == 0 {
			in.MoreTasks = in.MoreTasks || !r.Private
			continue
		}
		task, err := view.TaskOf(tx, r)
		if err != nil {
			return err
		}
		if task.HasWork && !task.Done {
			room[r.Private]--
			in.Tasks = append(in.Tasks, brief.Task{
				Name: task.Name, Title: task.Title, Branch: task.Branch, Last: task.Last, Left: task.Left,
			})
		}
	}
	return nil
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
