package store

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// A place is where an entry comes in a list.
type place struct {
	n, clock int64
	id       ledger.Hash
}

// RecordsAfter returns up to q.Limit of the entries that q selects, newest first, from
// the one that follows after. A zero record stands for the start.
func (tx *Tx) RecordsAfter(q Query, after ledger.Record) ([]ledger.Record, error) {
	if q.Limit <= 0 {
		q.Limit = -1
	}
	var places []place
	for _, half := range q.halves() {
		parts := []Query{half}
		if half.Withdrawn && len(half.Kinds) > 0 {
			parts = half.apart()
		}
		for _, part := range parts {
			found, err := tx.placesAfter(part, after)
			if places = append(places, found...); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(b.clock, a.clock), cmp.Compare(a.id, b.id)) })
	var rows []int64
	for i := 0; i < len(places) && i != q.Limit; i++ {
		rows = append(rows, places[i].n)
	}
	found, err := tx.recordsAt(rows)
	records := slices.Grow([]ledger.Record(nil), len(found))
	for _, r := range found {
		records = append(records, *r)
	}
	return records, err
}

func (tx *Tx) placesAfter(q Query, after ledger.Record) (places []place, err error) {
	where, args := q.where()
	if after.ID != "" {
		where, args = where+` AND clock <= ? AND (clock < ? OR id > ?)`, append(args, after.Clock, after.Clock, after.ID)
	}
	from := "entries"
	if q.Live && len(q.Kinds) > 1 && !q.Pending { // the indexes by kind would have it sort them all
		from += " INDEXED BY entries_by_age"
	}
	err = tx.each(`SELECT n, clock, id FROM `+from+` WHERE `+where+` ORDER BY clock DESC, id LIMIT ?`, append(args, q.Limit), func(row *sql.Rows) error {
		var p place
		err := row.Scan(&p.n, &p.clock, &p.id)
		places = append(places, p)
		return err
	})
	return places, err
}
