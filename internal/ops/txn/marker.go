package txn

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// Each brief carries a marker, which is the id of its handoff or its task. This file follows the
// markers in a transcript back to the handoffs and the tasks that the briefs came from.

// MarkersOf returns the ids in the markers among steps, in order.
func MarkersOf(steps []trail.Step) []string {
	var ids []string
	for _, s := range steps {
		if s.Kind == trail.Marker {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// MarkedRecord returns the handoff or the task that a marker names, or a zero record.
func (tx *Tx) MarkedRecord(id string) (ledger.Record, error) {
	if len(id) < ledger.ShortLen {
		return ledger.Record{}, nil
	}
	records, err := tx.Store.WithPrefix(id)
	for _, r := range records {
		if r.Kind.HasBrief() {
			return r, nil
		}
	}
	return ledger.Record{}, err
}

// MarkedTask returns the task that a marker names, itself or by a handoff, or a zero record.
func (tx *Tx) MarkedTask(id string) (ledger.Record, error) {
	r, err := tx.MarkedRecord(id)
	if err != nil || r.Kind != ledger.Handoff {
		return r, err
	}
	task, _, err := tx.Store.Record(r.Scope.Task())
	return task, err
}
