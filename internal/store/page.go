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
		where, args = where+` AND clock <= ? AND (clock < ? OR id > ?)`, append(args, after.Clock, after.Clock, after.ID)
	}
	from := "entries"
	if len(q.Kinds) > 1 && !q.Pending { // the indexes by kind would have it sort them all
		from += " INDEXED BY entries_by_age"
	}
	return tx.records(`n IN (SELECT n FROM `+from+` WHERE `+where+` ORDER BY clock DESC, id LIMIT ?) ORDER BY clock DESC, id`, append(args, q.Limit)...)
}
