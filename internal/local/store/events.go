package store

import (
	"database/sql"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
)

// events returns, in the order of the fold, the events whose hash and data a query selects.
// A damaged event is left out, so that it spoils nothing else; [Check] reports it.
func (tx *Tx) events(query string, args ...any) ([]ledger.Event, error) {
	var events []ledger.Event
	err := tx.db.Each(query, args, func(rows *sql.Rows) error {
		var hash ledger.Hash
		var data []byte
		if err := rows.Scan(&hash, &data); err != nil {
			return err
		}
		if e, ok := soundEvent(hash, data); ok {
			events = append(events, e)
		}
		return nil
	})
	slices.SortFunc(events, ledger.Compare)
	return events, err
}

// soundEvent parses an event, and reports whether it matches its hash.
func soundEvent(hash ledger.Hash, data []byte) (ledger.Event, bool) {
	e, err := ledger.ParseEvent(data)
	return e, err == nil && e.Hash == hash
}

// bodiesOf returns the hashes of the bodies that one event names.
func bodiesOf(e ledger.Event) []ledger.Hash { return ledger.BodiesOf([]ledger.Event{e}) }

// EachEvent calls fn for every event, in the order of the fold, with those of the
// bodies that it names which are not erased. A damaged one is an error.
func (tx *Tx) EachEvent(fn func(e ledger.Event, bodies [][]byte) error) error {
	return tx.eachEvent(`SELECT hash, data FROM events ORDER BY clock, hash`, nil, fn)
}

func (tx *Tx) eachEvent(query string, args []any, fn func(e ledger.Event, bodies [][]byte) error) error {
	return tx.db.Each(query, args, func(rows *sql.Rows) error {
		var hash ledger.Hash
		var data []byte
		if err := rows.Scan(&hash, &data); err != nil {
			return err
		}
		e, sound := soundEvent(hash, data)
		if !sound {
			return database.ErrDamaged
		}
		bodies, err := tx.soundBodies(e)
		if err != nil {
			return err
		}
		return fn(e, bodies)
	})
}

// soundBodies returns the bodies of an event that are not erased. A damaged one is an error.
func (tx *Tx) soundBodies(e ledger.Event) ([][]byte, error) {
	var bodies [][]byte
	for _, hash := range bodiesOf(e) {
		body, err := tx.StoredBody(hash)
		if err != nil {
			return nil, err
		}
		if body == nil {
			continue
		}
		if ledger.Sum(body) != hash {
			return nil, database.ErrDamaged
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}

// Events returns how many events there are.
func (tx *Tx) Events() (int, error) { return one[int](tx, `SELECT count(*) FROM events`) }

// Newer returns the number of events that only a later baton can read.
func (tx *Tx) Newer() (int, error) {
	return one[int](tx, `SELECT count(*) FROM events WHERE entry = ?`, newerEvents)
}

// HasEvent reports whether the event with the given hash is stored.
func (tx *Tx) HasEvent(hash ledger.Hash) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM events WHERE hash = ?`, hash)
}

// History returns the events of one entry, in order. A damaged event is left out.
func (tx *Tx) History(id ledger.Hash) ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events WHERE entry = ?`, id)
}

// LastWritten returns the time of the event that this clone appended last, or zero.
func (tx *Tx) LastWritten() (time.Time, error) {
	last, _, err := first(tx.events(`SELECT hash, data FROM events
		WHERE hash = (SELECT head FROM logs WHERE role IS NOT NULL ORDER BY clock DESC LIMIT 1)`))
	return last.Time, err
}

// BegunHere reports whether an entry was first added in one of the logs that this clone has written.
func (tx *Tx) BegunHere(id ledger.Hash) (bool, error) {
	added, found, err := first(tx.History(id))
	if err != nil || !found {
		return false, err
	}
	return tx.IsOwnLog(added.Log)
}

// IsOwnLog reports whether this clone has written to a log.
func (tx *Tx) IsOwnLog(log string) (bool, error) {
	current, err := one[bool](tx, `SELECT 1 FROM logs WHERE id = ? AND role IS NOT NULL`, log)
	if err != nil || current {
		return current, err
	}
	_, witnessed := database.ReadWitness(tx.db.Dir())[log]
	return witnessed, nil
}

// Rules returns the policy and reviewers events, in order.
func (tx *Tx) Rules() ([]ledger.Event, error) { return tx.History(policyEvents) }

// Policy returns the policy that holds for the next entry.
func (tx *Tx) Policy() (ledger.Policy, error) {
	events, err := tx.Rules()
	return ledger.PolicyAfter(events), err
}

// Roster returns the reviewers.
func (tx *Tx) Roster() (ledger.Roster, error) {
	events, err := tx.Rules()
	return ledger.RosterAfter(events), err
}

// Claimed returns the shared events that say they are a person's. It reads all events.
func (tx *Tx) Claimed() ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events
		WHERE iif(json_valid(data), data ->> '$.actor.person' AND data ->> 'private' IS NULL, 0)`)
}

// InsertRecord stores the events among found, with the bodies that they name, and returns how many events there are.
// It is for an empty store, and leaves the indexes to [Tx.Reindex].
func (tx *Tx) InsertRecord(found map[ledger.Hash][]byte) (int, error) {
	var events []ledger.Event
	for _, data := range found {
		if e, err := ledger.ParseEvent(data); err == nil {
			events = append(events, e)
		}
	}
	slices.SortFunc(events, ledger.Compare)
	for _, e := range events {
		if err := tx.insert(e); err != nil {
			return 0, err
		}
		for _, hash := range bodiesOf(e) {
			if found[hash] == nil {
				continue
			}
			if err := tx.putBody(hash, found[hash]); err != nil {
				return 0, err
			}
		}
	}
	return len(events), nil
}
