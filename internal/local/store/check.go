package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/store/fulltext"
)

// A Report is what [Check] found.
type Report struct {
	Events, Entries, Newer int
	Record                 []string // faults in the events and bodies, which nothing here can fix
	Index                  []string // faults that [Tx.Reindex] fixes
}

func (r *Report) recordFault(format string, args ...any) {
	r.Record = append(r.Record, fmt.Sprintf(format, args...))
}

func (r *Report) indexFault(format string, args ...any) {
	r.Index = append(r.Index, fmt.Sprintf(format, args...))
}

// Check reads the whole store in dir, and compares the events with their hashes
// and chains, the bodies with their hashes, and the indexes with the fold.
func Check(ctx context.Context, dir string) (Report, error) {
	// The witness is read first: a writer may move it on while the check runs.
	witnessed := slices.Collect(maps.Values(database.ReadWitness(dir)))
	var r Report
	err := Read(ctx, dir, func(tx *Tx) error {
		events, damaged, err := tx.checkEvents(&r)
		var heads []ledger.Head
		if err == nil {
			heads, err = tx.storedHeads()
		}
		// Even after an error, the report says what is missing from the part that could be read.
		r.Record = append(r.Record, ledger.CheckChains(events, append(witnessed, heads...), damaged)...)
		if err != nil {
			return err
		}
		states := ledger.Fold(events)
		r.Entries = len(states)
		if err := tx.checkBodies(&r, events, states); err != nil {
			return err
		}
		if err := tx.checkIndexes(&r, events, states); err != nil {
			r.indexFault("the indexes cannot be read: %v", err)
		}
		return ctx.Err()
	})
	return r, err
}

// QuickCheck is the part of [Check] whose cost does not grow with the store. It counts the events,
// and reports whether the last that this clone wrote to each of its logs is among them.
func QuickCheck(ctx context.Context, dir string) (events int64, whole bool, err error) {
	witness := database.ReadWitness(dir)
	err = Read(ctx, dir, func(tx *Tx) (err error) {
		events, err = tx.Arrivals()
		if err != nil {
			return err
		}
		for _, head := range witness {
			if found, err := tx.HasEvent(head.Hash); err != nil || !found {
				return err
			}
		}
		whole = true
		return nil
	})
	return events, whole, err
}

// checkEvents returns the events that match their hashes, and the hashes of those that do not.
func (tx *Tx) checkEvents(r *Report) (events []ledger.Event, damaged map[ledger.Hash]bool, err error) {
	damaged = map[ledger.Hash]bool{}
	const query = `SELECT hash, log, seq, clock, entry, data FROM events ORDER BY log, seq`
	err = tx.db.Each(query, nil, func(rows *sql.Rows) error {
		var (
			hash  ledger.Hash
			at    ledger.Position
			entry string
			data  []byte
		)
		if err := rows.Scan(&hash, &at.Log, &at.Seq, &at.Clock, &entry, &data); err != nil {
			return err
		}
		r.Events++
		e, sound := soundEvent(hash, data)
		switch {
		case e.Seq != 0 && (e.Log != at.Log || e.Seq != at.Seq || e.Clock != at.Clock):
			r.recordFault("log %.8s: events were reordered or changed: "+
				"event %d (clock %d) is in the place of event %d (clock %d)", at.Log, e.Seq, e.Clock, at.Seq, at.Clock)
		case !sound || entry != filedUnder(e):
			r.recordFault("log %.8s: event %d was changed: it no longer matches its hash %s",
				at.Log, at.Seq, hash.Short())
		case e.Newer():
			r.Newer++
		}
		damaged[hash] = !sound
		if sound {
			events = append(events, e)
		}
		return nil
	})
	return events, damaged, err
}

// storedHeads returns the heads that the database itself has for the logs, signed or not.
func (tx *Tx) storedHeads() ([]ledger.Head, error) {
	const query = `SELECT id, seq, head FROM logs UNION SELECT log, seq, head FROM signatures`
	return collect(tx, query, nil, func(rows *sql.Rows, h *ledger.Head) error {
		return rows.Scan(&h.Log, &h.Seq, &h.Hash)
	})
}

func (tx *Tx) checkBodies(r *Report, events []ledger.Event, states map[ledger.Hash]ledger.State) error {
	// A person who is no reviewer can erase a text in their clone, which then sends the entry without it.
	// Here that is only a request, but the missing text is no fault.
	erased := map[ledger.Hash]bool{}
	for _, e := range events {
		if e.Op == ledger.OpRedact {
			erased[e.Entry] = true
		}
	}
	for _, e := range events {
		redacted := states[e.Entry].Status == ledger.Redacted
		for _, hash := range bodiesOf(e) {
			body, err := tx.StoredBody(hash)
			if err != nil {
				return err
			}
			switch {
			case redacted && body != nil:
				r.indexFault("entry %s: it is redacted, but its text is still stored", e.Entry.Short())
			case body == nil && !redacted && !erased[e.Entry] && !e.Redone && !tx.wasDropped(hash):
				r.recordFault("entry %s: the text of its %s event was removed", e.Entry.Short(), e.Op)
			case body != nil && ledger.Sum(body) != hash:
				r.recordFault("entry %s: the text of its %s event was changed", e.Entry.Short(), e.Op)
			}
		}
	}
	return nil
}

func (tx *Tx) checkIndexes(r *Report, events []ledger.Event, states map[ledger.Hash]ledger.State) error {
	lines, err := column[string](tx, `PRAGMA integrity_check(20)`)
	if err != nil {
		return err
	}
	if !slices.Equal(lines, []string{"ok"}) {
		r.indexFault("SQLite reports: %s", strings.Join(lines, "; "))
	}
	paths, err := tx.checkEntries(r, states)
	if err != nil {
		return err
	}
	if err := tx.checkLinks(r, events); err != nil {
		return err
	}
	return tx.checkCounts(r, len(states), paths)
}

// entryAgrees finds the row of an entry if it has the given state, words and paths.
const entryAgrees = `SELECT 1 FROM entries WHERE (` + stateColumns + `) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
	AND coalesce((SELECT words FROM entry_words WHERE rowid = n), '') = iif(?14, ?12, '')
	AND coalesce((SELECT words FROM withdrawn_words WHERE rowid = n), '') = iif(?14, '', ?12)
	AND NOT EXISTS (SELECT 1 FROM json_each(?13) j
		WHERE NOT EXISTS (SELECT 1 FROM paths p WHERE p.path = j.value AND p.entry = n))`

// checkEntries compares the indexes of entries and of keys with the fold. It returns how many paths should be indexed.
func (tx *Tx) checkEntries(r *Report, states map[ledger.Hash]ledger.State) (paths int, err error) {
	var keys []Key
	for _, id := range slices.Sorted(maps.Keys(states)) {
		entry, _, err := tx.entry(id)
		if err != nil {
			return 0, err
		}
		paths += len(indexedPaths(entry))
		if key, ok := keyOf(states[id], entry); ok {
			keys = append(keys, key)
		}
		terms, err := tx.wordsOf(states[id], entry)
		if err != nil {
			return 0, err
		}
		amongLive := fulltext.TableFor(states[id].Status) == fulltext.LiveTable
		args := append(stateRow(states[id]), terms, encode(indexedPaths(entry)), amongLive)
		agrees, err := one[bool](tx, entryAgrees, args...)
		if err != nil {
			return 0, err
		}
		if !agrees {
			r.indexFault("entry %s: the index disagrees with its events", id.Short())
		}
	}

	indexed, err := tx.keys(`1 ORDER BY version`)
	if err != nil {
		return 0, err
	}
	if !slices.Equal(indexed, keys) {
		r.indexFault("the index of keys disagrees with the events")
	}
	return paths, nil
}

func (tx *Tx) checkLinks(r *Report, events []ledger.Event) error {
	links := map[string]bool{}
	for _, e := range events {
		if e.Op == ledger.OpLink {
			links[string(e.Entry)+string(e.Rel)+string(e.Target)] = true
		}
	}
	stored, err := column[string](tx, `SELECT source || rel || target FROM links ORDER BY 1`)
	if err != nil {
		return err
	}
	if !slices.Equal(stored, slices.Sorted(maps.Keys(links))) {
		r.indexFault("the index of links disagrees with the events")
	}
	return nil
}

// checkCounts looks for rows beyond the entries and paths that there should be, for wrong
// tallies, and for steps that a search cannot find.
func (tx *Tx) checkCounts(r *Report, entries, paths int) error {
	extra, err := one[bool](tx, `SELECT (SELECT count(*) FROM entries) > ? OR (SELECT count(*) FROM paths) > ?
		OR EXISTS (SELECT kind, scope, private, count(*) FROM entries WHERE live GROUP BY 1, 2, 3
			EXCEPT SELECT * FROM tallies)
		OR (SELECT total(n) FROM tallies) != (SELECT count(*) FROM entries WHERE live)`, entries, paths)
	if err != nil {
		return err
	}
	if extra {
		r.indexFault("the index lists or counts entries or paths that no event adds")
	}
	complete, err := tx.Past().IsWhole()
	if !complete {
		r.indexFault("the index of the trail is incomplete")
	}
	return err
}
