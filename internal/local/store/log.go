package store

import (
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// The keys under which events that name no entry are filed.
const (
	policyEvents = "policy" // and reviewers
	newerEvents  = "newer"
)

// fullLog is the length at which a shared log is left for a new one. A teammate
// fetches a changed log whole, so this bounds what a sync moves.
const fullLog = 10_000

// Clock returns the highest Lamport clock of any event.
func (tx *Tx) Clock() (int64, error) {
	return one[int64](tx, `SELECT coalesce(max(clock), 0) FROM logs`)
}

// LastWritten returns the time of the event that this clone appended last, or zero.
func (tx *Tx) LastWritten() (time.Time, error) {
	events, err := tx.events(`SELECT hash, data FROM events WHERE hash = (SELECT head FROM logs WHERE role IS NOT NULL ORDER BY clock DESC LIMIT 1)`)
	if len(events) == 0 {
		return time.Time{}, err
	}
	return events[0].Time, err
}

// Nonce returns 128 random bits in hexadecimal.
func Nonce() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	return hex.EncodeToString(b[:])
}

// Append adds events to this clone's logs, private ones to the local log, with
// the bodies that they name, and brings the indexes up to date.
func (tx *Tx) Append(events []ledger.Event, bodies ...[]byte) error {
	return tx.AppendSigned(events, nil, bodies...)
}

// AppendSigned is [Tx.Append], and calls sign for each event that has a Signer, once
// it has its place.
func (tx *Tx) AppendSigned(events []ledger.Event, sign func(ledger.Event) ([]byte, error), bodies ...[]byte) error {
	clock, err := tx.Clock()
	if err != nil {
		return err
	}
	events = slices.Clone(events)
	for i, e := range events {
		head, err := tx.ownHead(e.Private)
		if err != nil {
			return err
		}
		if clock++; e.Op == ledger.OpReviewers {
			clock = max(clock, 2) // 1 is for a server's first listing, which must win
		}
		if e.Signer != "" {
			if e.Sig, err = sign(head.Place(e, clock)); err != nil {
				return err
			}
		}
		events[i] = head.Append(e, clock)
		if err := tx.insert(events[i]); err != nil {
			return err
		}
		tx.witness[head.Log] = head
	}
	if err := tx.index(events, bodies); err != nil || !slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Op == ledger.OpReviewers }) {
		return err
	}
	return tx.Reindex() // a key that is listed again brings back all that it signed
}

// Merge adds the events of other clones, in any order or split, and those of
// bodies that they name and that are not redacted.
func (tx *Tx) Merge(events []ledger.Event, bodies ...[]byte) error {
	reorders := false
	for _, e := range events {
		known, err := tx.HasEvent(e.Hash)
		if err != nil {
			return err
		}
		if known {
			continue
		}
		// An unknown event in one of our own logs means that this clone was
		// copied. Give the log up, so that the fork stops here.
		if err := tx.exec(`UPDATE logs SET role = NULL WHERE id = ?`, e.Log); err != nil {
			return err
		}
		if err := tx.insert(e); err != nil {
			return err
		}
		reorders = reorders || filedUnder(e) == policyEvents
	}
	if err := tx.index(events, bodies); err != nil || !reorders {
		return err
	}
	return tx.Reindex() // a policy in the past, or a listing, can change any entry
}

// ownHead returns the head of the log to append to. It starts a new log if
// there is none, if it is full, or if the database was put back to before its true end.
func (tx *Tx) ownHead(private bool) (ledger.Head, error) {
	role := "shared"
	if private {
		role = "local"
	}
	if tx.witness == nil {
		tx.witness = readWitness(tx.dir)
	}
	var head ledger.Head
	found, err := tx.row(`SELECT id, seq, head FROM logs WHERE role = ?`, []any{role}, &head.Log, &head.Seq, &head.Hash)
	if err != nil || found && tx.witness[head.Log].Seq <= head.Seq && (private || head.Seq < fullLog) {
		return head, err
	}
	if err := tx.exec(`UPDATE logs SET role = NULL WHERE role = ?`, role); err != nil {
		return head, err
	}
	head = ledger.Head{Log: Nonce()}
	return head, tx.exec(`INSERT INTO logs VALUES (?, 0, '', 0, ?)`, head.Log, role)
}

func (tx *Tx) insert(e ledger.Event) error {
	tx.grown = true
	err := tx.exec(`INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)`, e.Hash, e.Log, e.Seq, e.Clock, filedUnder(e), string(e.Data))
	if err != nil {
		return err
	}
	return tx.exec(`INSERT INTO logs (id, seq, head, clock) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
		head = iif(excluded.seq > seq, excluded.head, head), seq = max(seq, excluded.seq), clock = max(clock, excluded.clock)`,
		e.Log, e.Seq, e.Hash, e.Clock)
}

func filedUnder(e ledger.Event) string {
	switch {
	case e.Newer():
		return newerEvents
	case e.Op == ledger.OpPolicy, e.Op == ledger.OpReviewers:
		return policyEvents
	}
	return string(e.Entry)
}

// History returns the events of one entry, in order. A damaged event is left
// out, so that it spoils nothing else; [Tx.Check] reports it.
func (tx *Tx) History(id ledger.Hash) ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events WHERE entry = ?`, id)
}

func (tx *Tx) events(query string, args ...any) ([]ledger.Event, error) {
	var events []ledger.Event
	err := tx.each(query, args, func(rows *sql.Rows) error {
		var hash ledger.Hash
		var data []byte
		err := rows.Scan(&hash, &data)
		if e, ok := soundEvent(hash, data); ok {
			events = append(events, e)
		}
		return err
	})
	slices.SortFunc(events, ledger.Compare)
	return events, err
}

func soundEvent(hash ledger.Hash, data []byte) (ledger.Event, bool) {
	e, err := ledger.ParseEvent(data)
	return e, err == nil && e.Hash == hash
}

// Policy returns the policy that holds for the next entry.
func (tx *Tx) Policy() (ledger.Policy, error) {
	events, err := tx.History(policyEvents)
	return ledger.PolicyAfter(events), err
}

// BegunHere reports whether an entry was first added in one of the logs that this clone has written.
func (tx *Tx) BegunHere(id ledger.Hash) (bool, error) {
	events, err := tx.History(id)
	if err != nil || len(events) == 0 {
		return false, err
	}
	if _, witnessed := readWitness(tx.dir)[events[0].Log]; witnessed {
		return true, nil
	}
	return one[bool](tx, `SELECT 1 FROM logs WHERE id = ? AND role IS NOT NULL`, events[0].Log)
}

// Rules returns the policy and reviewers events, in order.
func (tx *Tx) Rules() ([]ledger.Event, error) { return tx.History(policyEvents) }

// Roster returns the reviewers.
func (tx *Tx) Roster() (ledger.Roster, error) {
	events, err := tx.Rules()
	return ledger.RosterAfter(events), err
}

// Claimed returns the shared events that say they are a person's. It reads all events.
func (tx *Tx) Claimed() ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events WHERE iif(json_valid(data), data ->> '$.actor.person' AND data ->> 'private' IS NULL, 0)`)
}

// Newer returns the number of events that only a later baton can read.
func (tx *Tx) Newer() (int, error) {
	return one[int](tx, `SELECT count(*) FROM events WHERE entry = ?`, newerEvents)
}
