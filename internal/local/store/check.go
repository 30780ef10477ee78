package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// A Report is what [Check] found.
type Report struct {
	Events, Entries, Newer int
	Record                 []string // faults in the events and bodies, which nothing here can mend
	Index                  []string // faults that [Tx.Reindex] mends
}

// Check reads the whole store in dir, and compares the events with their hashes
// and chains, the bodies with their hashes, and the indexes with the fold.
func Check(ctx context.Context, dir string) (Report, error) {
	// The witness is read first: a writer may move it on while the check runs.
	heads := slices.Collect(maps.Values(readWitness(dir)))
	var r Report
	err := Read(ctx, dir, func(tx *Tx) error {
		events, err := tx.checkEvents(&r, heads)
		if err != nil {
			return err
		}
		states := ledger.Fold(events)
		r.Entries = len(states)
		if err := tx.checkBodies(&r, events, states); err != nil {
			return err
		}
		if err := tx.checkIndexes(&r, events, states); err != nil {
			r.Index = append(r.Index, "the indexes cannot be read: "+err.Error())
		}
		return ctx.Err()
	})
	return r, err
}

// Glance is the part of [Check] whose cost does not go with the store. It counts the events,
// and reports whether the last that this clone wrote to each of its logs is among them.
func Glance(ctx context.Context, dir string) (events int64, whole bool, err error) {
	heads := readWitness(dir)
	err = Read(ctx, dir, func(tx *Tx) (err error) {
		events, err = tx.Arrivals()
		whole = true
		for _, h := range heads {
			if whole && err == nil {
				whole, err = one[bool](tx, `SELECT 1 FROM events WHERE hash = ?`, h.Hash)
			}
		}
		return err
	})
	return events, whole, err
}

func (tx *Tx) checkEvents(r *Report, heads []ledger.Head) ([]ledger.Event, error) {
	var events []ledger.Event
	damaged := map[ledger.Hash]bool{}
	err := tx.each(`SELECT hash, log, seq, clock, entry, data FROM events ORDER BY log, seq`, nil, func(rows *sql.Rows) error {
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
			r.Record = append(r.Record, fmt.Sprintf("log %.8s: events were reordered or changed: event %d (clock %d) is in the place of event %d (clock %d)", at.Log, e.Seq, e.Clock, at.Seq, at.Clock))
		case !sound || entry != filedUnder(e):
			r.Record = append(r.Record, fmt.Sprintf("log %.8s: event %d was changed: it no longer matches its hash %s", at.Log, at.Seq, hash.Short()))
		case e.Newer():
			r.Newer++
		}
		if damaged[hash] = !sound; sound {
			events = append(events, e)
		}
		return nil
	})
	if err == nil {
		err = tx.each(`SELECT id, seq, head FROM logs UNION SELECT log, seq, head FROM signatures`, nil, func(rows *sql.Rows) error {
			var h ledger.Head
			err := rows.Scan(&h.Log, &h.Seq, &h.Hash)
			heads = append(heads, h)
			return err
		})
	}
	r.Record = append(r.Record, ledger.CheckChains(events, heads, damaged)...)
	return events, err
}

func (tx *Tx) checkBodies(r *Report, events []ledger.Event, states map[ledger.Hash]ledger.State) error {
	// A person's redaction erases at once, and may then meet a listing of reviewers that it is not in.
	erased := map[ledger.Hash]bool{}
	for _, e := range events {
		if e.Op == ledger.OpRedact && e.Actor.Person {
			erased[e.Entry] = true
		}
	}
	for i, e := range events {
		for _, hash := range ledger.BodiesOf(events[i : i+1]) {
			body, err := one[[]byte](tx, `SELECT data FROM bodies WHERE hash = ?`, hash)
			switch redacted := states[e.Entry].Status == ledger.Redacted; {
			case err != nil:
				return err
			case redacted && body != nil:
				r.Index = append(r.Index, fmt.Sprintf("entry %s: it is redacted, but its text is still stored", e.Entry.Short()))
			case redacted, body == nil && erased[e.Entry]:
			case body == nil:
				r.Record = append(r.Record, fmt.Sprintf("entry %s: the text of its %s event was removed", e.Entry.Short(), e.Op))
			case ledger.Sum(body) != hash:
				r.Record = append(r.Record, fmt.Sprintf("entry %s: the text of its %s event was changed", e.Entry.Short(), e.Op))
			}
		}
	}
	return nil
}

func (tx *Tx) checkIndexes(r *Report, events []ledger.Event, states map[ledger.Hash]ledger.State) error {
	fault := func(format string, args ...any) { r.Index = append(r.Index, fmt.Sprintf(format, args...)) }
	lines, err := column[string](tx, `PRAGMA integrity_check(20)`)
	if err != nil {
		return err
	}
	if !slices.Equal(lines, []string{"ok"}) {
		fault("SQLite reports: %s", strings.Join(lines, "; "))
	}

	paths := 0
	var keys []Key
	for _, id := range slices.Sorted(maps.Keys(states)) {
		entry, _, err := tx.entry(id)
		if err != nil {
			return err
		}
		paths += len(indexedPaths(entry))
		if key, ok := keyOf(states[id], entry); ok {
			keys = append(keys, key)
		}
		agrees, err := one[bool](tx, `SELECT 1 FROM entries WHERE (`+stateColumns+`) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			AND coalesce((SELECT words FROM entry_words WHERE rowid = n), '') = iif(live, ?12, '')
			AND coalesce((SELECT words FROM withdrawn_words WHERE rowid = n), '') = iif(live, '', ?12)
			AND NOT EXISTS (SELECT 1 FROM json_each(?) j WHERE NOT EXISTS (SELECT 1 FROM paths p WHERE p.path = j.value AND p.entry = n))`,
			append(stateRow(states[id]), entryWords(entry), encode(indexedPaths(entry)))...)
		if err != nil {
			return err
		}
		if !agrees {
			fault("entry %s: the index disagrees with its events", id.Short())
		}
	}

	indexed, err := tx.keys(`1 ORDER BY version`)
	if err != nil {
		return err
	}
	if !slices.Equal(indexed, keys) {
		fault("the index of keys disagrees with the events")
	}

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
		fault("the index of links disagrees with the events")
	}
	extra, err := one[bool](tx, `SELECT (SELECT count(*) FROM entries) > ? OR (SELECT count(*) FROM paths) > ?
		OR EXISTS (SELECT kind, scope, private, count(*) FROM entries WHERE live GROUP BY 1, 2, 3 EXCEPT SELECT * FROM tallies)
		OR (SELECT total(n) FROM tallies) != (SELECT count(*) FROM entries WHERE live)`, len(states), paths)
	if extra {
		fault("the index lists or counts entries or paths that no event adds")
	}
	if err != nil {
		return err
	}
	complete, err := one[bool](tx, `SELECT (SELECT count(*) FROM steps) = (SELECT count(*) FROM step_words)`)
	if !complete {
		fault("the index of the trail is incomplete")
	}
	return err
}
