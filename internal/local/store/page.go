package store

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// A place is where an entry comes in a list.
type place struct {
	row, clock int64
	id         ledger.Hash
}

// RecordsAfter returns up to q.Limit of the entries that q selects, newest first, from
// the one that follows after. A zero record stands for the start.
func (tx *Tx) RecordsAfter(q Query, after ledger.Record) ([]ledger.Record, error) {
	var places []place
	for _, half := range q.splitByLiveness() {
		parts := []Query{half}
		if half.Withdrawn && len(half.Kinds) > 0 {
			parts = half.splitByKindAndScope()
		}
		for _, part := range parts {
			found, err := tx.placesAfter(part, after)
			if err != nil {
				return nil, err
			}
			places = append(places, found...)
		}
	}
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(b.clock, a.clock), cmp.Compare(a.id, b.id))
	})
	var rows []int64
	for _, p := range limited(places, q.Limit) {
		rows = append(rows, p.row)
	}
	found, err := tx.recordsAt(rows)
	return copyRecords(found), err
}

func (tx *Tx) placesAfter(q Query, after ledger.Record) ([]place, error) {
	where, args := q.where()
	if after.ID != "" {
		where += ` AND clock <= ? AND (clock < ? OR id > ?)`
		args = append(args, after.Clock, after.Clock, after.ID)
	}
	from := "entries"
	if q.Live && len(q.Kinds) > 1 && !q.Pending { // with an index by kind, SQLite would have to sort them all
		from += " INDEXED BY entries_by_age"
	}
	query := `SELECT n, clock, id FROM ` + from + ` WHERE ` + where + ` ORDER BY clock DESC, id LIMIT ?`
	return collect(tx, query, append(args, sqlLimit(q.Limit)), func(rows *sql.Rows, p *place) error {
		return rows.Scan(&p.row, &p.clock, &p.id)
	})
}
