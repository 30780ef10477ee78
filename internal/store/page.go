package store

import "github.com/baton/baton/internal/ledger"

// RecordsAfter returns up to q.Limit of the entries that q selects, newest first, from
// the one that follows after. A zero record stands for the start.
func (tx *Tx) RecordsAfter(q Query, after ledger.Record) ([]ledger.Record, error) {
	where, args := q.where()
	if q.Limit <= 0 {
		q.Limit = -1
	}
	if after.ID != "" {
		where, args = where+` AND (clock < ? OR clock = ? AND id > ?)`, append(args, after.Clock, after.Clock, after.ID)
	}
	return tx.records(`n IN (SELECT n FROM entries WHERE `+where+` ORDER BY clock DESC, id LIMIT ?) ORDER BY clock DESC, id`, append(args, q.Limit)...)
}
