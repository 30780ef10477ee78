package baton

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/ledger"
)

// merge adds other clones' events. With compare it also returns the texts that one side
// has and the other has redacted, for the caller to erase from the trail.
func (o *op) merge(events []ledger.Event, bodies [][]byte, compare bool) (erased []string, _ error) {
	texts := map[ledger.Hash][]string{}
	for i := 0; i < len(events) && compare; i++ {
		if e := events[i]; e.Op == ledger.OpRedact || e.Op == ledger.OpApprove {
			r, _, err := o.tx.Record(e.Entry)
			if texts[e.Entry] = r.Entry.DistinctTexts(); err != nil {
				return nil, err
			}
		}
	}
	for i := 0; i < len(bodies) && compare; i++ {
		if e, err := ledger.ParseEntry(bodies[i]); err == nil {
			texts[ledger.Sum(bodies[i])] = e.DistinctTexts()
		}
	}
	if err := o.tx.Merge(events, bodies...); err != nil {
		return nil, err
	}
	records, err := o.tx.Lookup(slices.Collect(maps.Keys(texts))...)
	for _, r := range records {
		if r.Status == ledger.Redacted {
			erased = append(erased, texts[r.ID]...)
		}
	}
	return erased, err
}
