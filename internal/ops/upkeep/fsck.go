package upkeep

import (
	"context"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Report is the result of [Fsck].
type Report struct {
	OK      bool `json:"ok"` // there is no fault
	Events  int  `json:"events"`
	Entries int  `json:"entries"`
	// Newer counts the events of a later format, which are kept but not read.
	Newer  int     `json:"newer"`
	Faults []Fault `json:"faults"`
	// Original is the folder in which a repair has kept a damaged database.
	Original string `json:"original,omitempty"`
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
// it first rebuilds the indexes or, if the database file is damaged, makes a new one
// of all that can be read. It never changes an event.
func Fsck(ctx context.Context, l *txn.Ledger, repair bool) (Report, error) {
	var original string
	if repair {
		var err error
		if original, err = repairStore(ctx, l); err != nil {
			return Report{}, err
		}
	}
	found, err := store.Check(ctx, l.StoreDir)
	r := Report{Events: found.Events, Entries: found.Entries, Newer: found.Newer, Faults: []Fault{}, Original: original}
	for _, text := range found.Record {
		r.Faults = append(r.Faults, Fault{Text: text})
	}
	for _, text := range found.Index {
		r.Faults = append(r.Faults, Fault{Text: text, Repairable: true})
	}
	r.OK = err == nil && len(r.Faults) == 0
	return r, err
}

func repairStore(ctx context.Context, l *txn.Ledger) (original string, err error) {
	s, err := store.Salvage(ctx, l.StoreDir)
	if err != nil {
		return "", err
	}
	if s.Original == "" {
		return "", l.WriteExisting(ctx, func(tx *txn.Tx) error { return tx.Store.Reindex() })
	}
	l.Notify("the database was damaged, and a new one has the %s that could be read; baton sync or baton restore brings back any others", text.Count(s.Events, "event"))
	if s.Partial {
		l.Notify("some of the trail or of the runs could not be read: transcripts will be read again, and claims must be verified again")
	}
	l.Notify("the original is in %s, where no redaction reaches; delete it when you no longer need it", s.Original)
	return s.Original, nil
}
