package baton

import (
	"context"

	"github.com/baton/baton/internal/store"
)

// A Report is the result of [Ledger.Fsck].
type Report struct {
	OK      bool `json:"ok"`
	Events  int  `json:"events"`
	Entries int  `json:"entries"`
	// Newer counts the events of a later format, which are kept but not read.
	Newer  int     `json:"newer"`
	Faults []Fault `json:"faults"`
}

// A Fault is one thing that is wrong with a stored ledger.
type Fault struct {
	Text string `json:"text"`
	// Repairable says that it is in an index. Any other fault is in the record
	// itself, which only a copy can restore.
	Repairable bool `json:"repairable"`
}

// Fsck looks for events that were changed, removed or reordered, for logs whose
// tail was cut off, and for indexes that disagree with the events. With repair
// it first rebuilds the indexes. It never changes an event.
func (l *Ledger) Fsck(ctx context.Context, repair bool) (Report, error) {
	if repair {
		if err := l.amend(ctx, func(o *op) error { return o.tx.Reindex() }); err != nil {
			return Report{}, err
		}
	}
	found, err := store.Check(ctx, l.dir)
	r := Report{Events: found.Events, Entries: found.Entries, Newer: found.Newer, Faults: []Fault{}}
	for _, text := range found.Record {
		r.Faults = append(r.Faults, Fault{Text: text})
	}
	for _, text := range found.Index {
		r.Faults = append(r.Faults, Fault{Text: text, Repairable: true})
	}
	r.OK = err == nil && len(r.Faults) == 0
	return r, err
}
