package store

import (
	"database/sql"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// related selects the entries of a kind, and all that can change their state.
const related = `WITH RECURSIVE related (id) AS (
	SELECT id FROM entries WHERE kind = ?1
	UNION SELECT target FROM related JOIN links ON source = id WHERE rel IN ('supersedes', 'because')
	UNION SELECT source FROM related JOIN links ON target = id WHERE rel = 'supersedes'
	UNION SELECT n.id FROM related r JOIN entries e ON e.id = r.id AND e.kind = 'next'
		JOIN entries n ON n.kind = 'next' AND n.status != 'rejected' AND n.scope = e.scope)`

// Refold returns, by id, the entries of a kind and those that they replace, are replaced by
// or rest on. Unless private is set, it leaves private entries and their links out.
// The indexes cannot show that, since a private entry may supersede a shared one. The records
// have no Ref.
func (tx *Tx) Refold(kind ledger.Kind, private bool) (map[ledger.Hash]ledger.Record, error) {
	events, err := tx.Rules()
	if err != nil {
		return nil, err
	}
	entries := map[ledger.Hash]ledger.Entry{}
	const query = related + `
		SELECT v.hash, v.data, b.data FROM related JOIN events v ON v.entry = id LEFT JOIN bodies b ON b.hash = id`
	err = tx.db.Each(query, []any{kind}, func(rows *sql.Rows) error {
		var hash ledger.Hash
		var data, body []byte
		if err := rows.Scan(&hash, &data, &body); err != nil {
			return err
		}
		e, sound := soundEvent(hash, data)
		if !sound {
			return nil
		}
		events = append(events, e)
		if e.Op == ledger.OpAdd {
			entries[e.Entry], _ = soundEntry(e.Entry, body)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !private {
		events = slices.DeleteFunc(events, func(e ledger.Event) bool { return e.Private && e.Op != ledger.OpKeep })
	}
	records := make(map[ledger.Hash]ledger.Record, len(entries))
	for id, state := range ledger.Fold(events) {
		records[id] = ledger.Record{State: state, Entry: entries[id]}
	}
	return records, nil
}
