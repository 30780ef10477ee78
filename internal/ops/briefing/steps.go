package briefing

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
)

// TaskSteps returns the story of a task. If the caller's session is on the task, its last request comes last.
func TaskSteps(tx *txn.Tx, task ledger.Record) ([]trail.Step, error) {
	telling := story.Telling{Thread: txn.Thread{Task: task}}
	own, err := tx.CurrentThread()
	if err != nil {
		return nil, err
	}
	if own.Task.ID != task.ID {
		return story.Tell(tx, telling)
	}
	telling.Thread = own
	caller := tx.CallerPreview().Session
	if caller.ID == "" || tx.IsSubagent() {
		return story.Tell(tx, telling)
	}
	bound, err := tx.StoredTask(caller)
	if err != nil {
		return nil, err
	}
	if tx.NamedTask() == "" || bound.ID == task.ID {
		if _, err := tx.CatchUp(caller); err != nil {
			return nil, err
		}
		telling.End.Session = caller.Key()
	}
	return story.Tell(tx, telling)
}

// HandoffSteps returns the story of a task up to a handoff of it, which need not be recorded yet.
// For one that is, until is its time.
func HandoffSteps(tx *txn.Tx, task ledger.Record, handoff ledger.Entry, until time.Time) ([]trail.Step, error) {
	origin, err := story.OriginOf(tx, handoff)
	if err != nil {
		return nil, err
	}
	return story.Tell(tx, story.Telling{Thread: txn.Thread{Task: task}, Until: until, End: origin})
}

// handedOver returns the task and the steps of a recorded handoff.
func handedOver(tx *txn.Tx, handoff ledger.Record) (ledger.Record, []trail.Step, error) {
	task, _, err := tx.Store.Record(handoff.Scope.Task())
	if err != nil {
		return ledger.Record{}, nil, err
	}
	steps, err := HandoffSteps(tx, task, handoff.Entry, handoff.Added)
	return task, steps, err
}
