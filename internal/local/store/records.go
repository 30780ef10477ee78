package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
)

// Count returns how many entries q selects, whatever its limit.
func (tx *Tx) Count(q Query) (int, error) {
	total := 0
	for _, half := range q.splitByLiveness() {
		n, err := tx.count(half)
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// count takes the answer from the table tallies, if q asks nothing that it cannot tell.
func (tx *Tx) count(q Query) (int, error) {
	where, args := q.where()
	tallied := Query{Kinds: q.Kinds, Scopes: q.Scopes, Shared: q.Shared, Private: q.Private, Live: true}
	if talliedWhere, _ := tallied.where(); talliedWhere != where {
		return one[int](tx, `SELECT count(*) FROM entries WHERE `+where, args...)
	}
	tallied.Live = false // the table counts only live entries, and has no such column
	where, args = tallied.where()
	return one[int](tx, `SELECT coalesce(sum(n), 0) FROM tallies WHERE `+where, args...)
}

// Records returns the entries that q selects.
func (tx *Tx) Records(q Query) ([]ledger.Record, error) {
	rows, err := tx.candidateRows(q)
	if err != nil {
		return nil, err
	}
	list, err := tx.recordsAt(rows)
	slices.SortFunc(list, func(a, b *ledger.Record) int {
		if q.ByWeight && a.Weight() != b.Weight() {
			return b.Weight() - a.Weight()
		}
		return cmp.Or(cmp.Compare(b.Clock, a.Clock), cmp.Compare(a.ID, b.ID))
	})
	return copyRecords(limited(list, q.Limit)), err
}

// candidateRows splits q into parts that an index can answer, and returns the first rows of each.
func (tx *Tx) candidateRows(q Query) ([]int64, error) {
	order := "clock DESC"
	if q.ByWeight {
		order = "weight DESC, " + order
	}
	var rows []int64
	for _, half := range q.splitByLiveness() {
		parts := []Query{half}
		if len(q.Scopes) > 0 && len(q.Kinds) > 0 && q.Limit > 0 {
			parts = half.splitByKindAndScope()
		}
		for _, part := range parts {
			where, args := part.where()
			query := `SELECT n FROM entries WHERE ` + where + ` ORDER BY ` + order + ` LIMIT ?`
			found, err := column[int64](tx, query, append(args, sqlLimit(q.Limit))...)
			if err != nil {
				return nil, err
			}
			rows = append(rows, found...)
		}
	}
	return rows, nil
}

// recordsAt returns the entries in some rows. A brief asks for many of them twice, so
// they are cached until the transaction next writes, and the caller must not change them.
func (tx *Tx) recordsAt(rows []int64) ([]*ledger.Record, error) {
	missing := slices.DeleteFunc(slices.Clone(rows), func(n int64) bool { return tx.cached[n] != nil })
	if len(missing) > 0 {
		const where = `n IN (SELECT value FROM json_each(?))`
		err := tx.eachRecord(where, []any{encode(missing)}, func(n int64, r *ledger.Record) { tx.cached[n] = r })
		if err != nil {
			return nil, err
		}
	}
	var list []*ledger.Record
	for _, n := range rows {
		if r := tx.cached[n]; r != nil {
			list = append(list, r)
		}
	}
	return list, nil
}

// copyRecords returns nil for an empty list.
func copyRecords(list []*ledger.Record) []ledger.Record {
	records := slices.Grow([]ledger.Record(nil), len(list))
	for _, r := range list {
		records = append(records, *r)
	}
	return records
}

// records returns the entries that a condition selects, which may end in an order and a limit.
func (tx *Tx) records(where string, args ...any) ([]ledger.Record, error) {
	var list []ledger.Record
	err := tx.eachRecord(where, args, func(_ int64, r *ledger.Record) { list = append(list, *r) })
	return list, err
}

// selectRecords gives an entry's row, its state, its body, and the other ids that start with the same
// eight characters. 'g' sorts after every hexadecimal digit.
const selectRecords = `SELECT n, state,
		(SELECT data FROM bodies WHERE hash = e.id),
		(SELECT coalesce(group_concat(o.id), '') FROM entries o
			WHERE o.id > substr(e.id, 1, 8) AND o.id < substr(e.id, 1, 8) || 'g' AND o.id != e.id)
	FROM entries e WHERE `

func (tx *Tx) eachRecord(where string, args []any, take func(n int64, r *ledger.Record)) error {
	return tx.db.Each(selectRecords+where, args, func(rows *sql.Rows) error {
		var (
			n           int64
			r           ledger.Record
			state, body []byte
			similarIDs  string
		)
		if err := rows.Scan(&n, &state, &body, &similarIDs); err != nil {
			return err
		}
		if err := database.Decode(state, &r.State); err != nil {
			return err
		}
		r.Entry, _ = soundEntry(r.ID, body)
		r.Ref = uniqueRef(r.ID, similarIDs)
		take(n, &r)
		return nil
	})
}

// uniqueRef returns the short form of id, lengthened until none of a comma-separated list of ids starts with it.
func uniqueRef(id ledger.Hash, others string) string {
	ref := id.Short()
	for len(ref) < len(id) && strings.Contains(","+others, ","+ref) {
		ref = string(id[:len(ref)+1])
	}
	return ref
}

// Record returns the entry with the given id, if there is one.
func (tx *Tx) Record(id ledger.Hash) (ledger.Record, bool, error) {
	return first(tx.records(`id = ?`, id))
}

// Lookup returns those of the entries with the given ids that exist, in order.
func (tx *Tx) Lookup(ids ...ledger.Hash) ([]ledger.Record, error) {
	var list []ledger.Record
	for _, id := range ids {
		r, ok, err := tx.Record(id)
		if err != nil {
			return nil, err
		}
		if ok {
			list = append(list, r)
		}
	}
	return list, nil
}

// WithPrefix returns the first few entries whose id starts with prefix.
func (tx *Tx) WithPrefix(prefix string) ([]ledger.Record, error) {
	return tx.records(`id >= ?1 AND id < ?1 || 'g' ORDER BY id LIMIT 5`, prefix)
}

// Resolve returns the one entry whose id starts with prefix.
func (tx *Tx) Resolve(prefix string) (ledger.Record, error) {
	id := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(prefix)), "baton:")
	if !ledger.IsHex(id) {
		return ledger.Record{}, ledger.NotFoundf(
			"unknown id %q: an id is hexadecimal, like 5d21f8c3; find it with baton log or baton search", prefix)
	}
	list, err := tx.WithPrefix(id)
	switch {
	case err != nil:
		return ledger.Record{}, err
	case len(list) == 0:
		return ledger.Record{}, ledger.NotFoundf(
			"unknown id %q: no entry has it; find the id with baton log --all or baton search", prefix)
	case len(list) > 1:
		var some []string
		for _, r := range list {
			some = append(some, fmt.Sprintf("%s (%s)", r.Ref, r.Kind))
		}
		return ledger.Record{}, ledger.NotFoundf(
			"the id %q is ambiguous: it starts, among others, %s; give more of it", prefix, strings.Join(some, ", "))
	case len(id) < 4:
		return ledger.Record{}, ledger.NotFoundf(
			"the id %q is too short to be sure of; give at least 4 characters, as in %s", prefix, list[0].Ref)
	}
	return list[0], nil
}

// Replacements returns the entries that directly supersede r: those that link
// to it or, for a next step that none links to and for a value, the latest one.
func (tx *Tx) Replacements(r ledger.Record) ([]ledger.Record, error) {
	if r.Status == ledger.Superseded && r.Kind == ledger.Value {
		return tx.records(`id = (`+latestVersion+`)`, r.Key)
	}
	if r.Status == ledger.Superseded && len(r.ReplacedBy) == 0 {
		return tx.records(standingNext+` AND scope = ?
			ORDER BY clock DESC, id DESC LIMIT 1`, r.Scope)
	}
	var ids []ledger.Hash
	for _, l := range r.ReplacedBy {
		if !slices.Contains(ids, l.Entry) {
			ids = append(ids, l.Entry)
		}
	}
	return tx.Lookup(ids...)
}

// Dependents returns the entries that give id as a premise.
func (tx *Tx) Dependents(id ledger.Hash) ([]ledger.Record, error) {
	const linked = `id IN (SELECT source FROM links WHERE target = ? AND rel = 'because') ORDER BY clock, id`
	records, err := tx.records(linked, id)
	hasMoved := func(r ledger.Record) bool { return !slices.Contains(r.Because, id) }
	return slices.DeleteFunc(records, hasMoved), err
}

// Handoffs returns the latest live handoffs of a scope, the newest first.
func (tx *Tx) Handoffs(scope ledger.Scope, limit int) ([]ledger.Record, error) {
	kinds := []ledger.Kind{ledger.Handoff}
	return tx.Records(Query{Kinds: kinds, Scopes: []ledger.Scope{scope}, Live: true, Limit: limit})
}
