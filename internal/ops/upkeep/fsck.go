package upkeep

import (
	"context"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/salvage"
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
func Fsck(ctx context.Context, l *txn.Ledger, repair bool) (r Report, err error) {
	if repair {
		r.Original, err = repairStore(ctx, l)
		if err != nil {
			return Report{}, err
		}
	}
	found, err := store.Check(ctx, l.StoreDir)
	r.Events = found.Events
	r.Entries = found.Entries
	r.Newer = found.Newer
	r.Faults = []Fault{}
	for _, fault := range found.Record {
		r.Faults = append(r.Faults, Fault{Text: fault})
	}
	for _, fault := range found.Index {
		r.Faults = append(r.Faults, Fault{Text: fault, Repairable: true})
	}
	if err != nil {
		return r, err
	}
	r.OK = len(r.Faults) == 0
	return r, nil
}

// repairStore replaces a damaged database, and returns the folder that the original is kept
// in. If the database is sound it rebuilds the indexes, and returns "".
func repairStore(ctx context.Context, l *txn.Ledger) (original string, err error) {
	s, err := salvage.Database(ctx, l.StoreDir)
	if err != nil {
		return "", err
	}
	if s.Original == "" {
		return "", l.WriteExisting(ctx, func(tx *txn.Tx) error { return tx.Store.Reindex() })
	}
	l.Notify("the database was damaged, and a new one has the %s that could be read; "+
		"baton sync or baton restore brings back any others", text.Count(s.Events, "event"))
	if s.Partial {
		l.Notify("some of the trail or of the runs could not be read: " +
			"transcripts will be read again, and claims must be verified again")
	}
	l.Notify("the original is in %s, where no redaction reaches; delete it when you no longer need it", s.Original)
	return s.Original, nil
}
