package briefing

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// TaskSteps returns the story of a task. If the caller's session is on the task, its last request comes last.
func TaskSteps(tx *txn.Tx, task ledger.Record) ([]trail.Step, error) {
	telling := txn.Telling{Thread: txn.Thread{Task: task}}
	own, err := tx.CurrentThread()
	if err != nil {
		return nil, err
	}
	if own.Task.ID != task.ID {
		return tx.Story(telling)
	}
	telling.Thread = own
	caller := tx.CallerPreview().Session
	if caller.ID == "" || tx.IsSubagent() {
		return tx.Story(telling)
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
	return tx.Story(telling)
}

// HandoffSteps returns the story of a task up to a handoff of it, which need not be recorded yet.
// For one that is, until is its time.
func HandoffSteps(tx *txn.Tx, task ledger.Record, handoff ledger.Entry, until time.Time) ([]trail.Step, error) {
	origin, err := tx.OriginOf(handoff)
	if err != nil {
		return nil, err
	}
	return tx.Story(txn.Telling{Thread: txn.Thread{Task: task}, Until: until, End: origin})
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
