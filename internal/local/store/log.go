package store

import (
	"crypto/rand"
	"encoding/hex"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store/database"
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

// Nonce returns 128 random bits in hexadecimal.
func Nonce() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	return hex.EncodeToString(b[:])
}

// Append adds events to this clone's logs, private ones to the local log, with
// the bodies that they name, and brings the indexes up to date.
func (tx *Tx) Append(events []ledger.Event, bodies ...[]byte) error {
	_, err := tx.AppendSigned(events, nil, bodies...)
	return err
}

// AppendSigned is [Tx.Append], and calls sign for each event that has a Signer, once
// it has its place. It returns the events as they are stored.
func (tx *Tx) AppendSigned(events []ledger.Event, sign SignFunc, bodies ...[]byte) ([]ledger.Event, error) {
	clock, err := tx.Clock()
	if err != nil {
		return nil, err
	}
	events = slices.Clone(events)
	listsReviewers := false
	for i, e := range events {
		head, err := tx.ownHead(e.Private)
		if err != nil {
			return nil, err
		}
		clock++
		if e.Op == ledger.OpReviewers {
			listsReviewers = true
			clock = max(clock, 2) // 1 is for a server's first listing, which must win
		}
		if e.Signer != "" {
			e.Sig, err = sign(head.Place(e, clock))
			if err != nil {
				return nil, err
			}
		}
		events[i] = head.Append(e, clock)
		if err := tx.insert(events[i]); err != nil {
			return nil, err
		}
		tx.db.Witness[head.Log] = head
	}
	if err := tx.indexWithoutErased(events, bodies); err != nil {
		return nil, err
	}
	if listsReviewers {
		return events, tx.Reindex() // a key that is listed again brings back all that it signed
	}
	return events, nil
}

// A SignFunc returns the signature of an event by its Signer.
type SignFunc func(ledger.Event) ([]byte, error)

// Merge adds the events of other clones, in any order or split, and those of
// bodies that they name and that are not redacted.
func (tx *Tx) Merge(events []ledger.Event, bodies ...[]byte) error {
	changesRules := false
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
		if filedUnder(e) == policyEvents {
			changesRules = true
		}
	}
	if err := tx.indexWithoutErased(events, bodies); err != nil {
		return err
	}
	if changesRules {
		return tx.Reindex() // a policy in the past, or a listing of reviewers, can change any entry
	}
	return nil
}

// ownHead returns the head of the log to append to. It starts a new log if
// there is none, if it is full, or if the database was put back to before its true end.
func (tx *Tx) ownHead(private bool) (ledger.Head, error) {
	role := "shared"
	if private {
		role = "local"
	}
	if tx.db.Witness == nil {
		tx.db.Witness = database.ReadWitness(tx.db.Dir())
	}
	var head ledger.Head
	const query = `SELECT id, seq, head FROM logs WHERE role = ?`
	found, err := tx.db.Row(query, []any{role}, &head.Log, &head.Seq, &head.Hash)
	if err != nil {
		return head, err
	}
	full := !private && head.Seq >= fullLog
	putBack := head.Seq < tx.db.Witness[head.Log].Seq
	if !found || full || putBack {
		return tx.startLog(role)
	}
	return head, nil
}

// startLog gives a role to a new, empty log. A shared one gets a key, by which this clone can later show
// that what was added in it is its own.
func (tx *Tx) startLog(role string) (ledger.Head, error) {
	if err := tx.exec(`UPDATE logs SET role = NULL WHERE role = ?`, role); err != nil {
		return ledger.Head{}, err
	}
	head := ledger.Head{Log: Nonce()}
	if role == "shared" {
		key := signer.New()
		head.Log = ledger.LogOf(key.Public())
		if err := tx.SetLocalState(logKeyName(head.Log), string(key.Marshal())); err != nil {
			return head, err
		}
	}
	return head, tx.exec(`INSERT INTO logs VALUES (?, 0, '', 0, ?)`, head.Log, role)
}

func logKeyName(log string) string { return "key of log " + log }

// LogKey returns the key of a log that this clone began, and whether it has that.
func (tx *Tx) LogKey(log string) (signer.Key, bool, error) {
	var stored string
	if err := tx.LocalState(logKeyName(log), &stored); err != nil || stored == "" {
		return signer.Key{}, false, err
	}
	key, err := signer.Parse([]byte(stored))
	return key, err == nil, err
}

// insert stores an event, and moves its log's head on if the event is the latest.
func (tx *Tx) insert(e ledger.Event) error {
	tx.db.MarkEventsAdded()
	err := tx.exec(`INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)`,
		e.Hash, e.Log, e.Seq, e.Clock, filedUnder(e), string(e.Data))
	if err != nil {
		return err
	}
	return tx.exec(`INSERT INTO logs (id, seq, head, clock) VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
		head = iif(excluded.seq > seq, excluded.head, head),
		seq = max(seq, excluded.seq),
		clock = max(clock, excluded.clock)`, e.Log, e.Seq, e.Hash, e.Clock)
}

// filedUnder returns what the column events.entry holds for an event.
func filedUnder(e ledger.Event) string {
	switch {
	case e.Newer():
		return newerEvents
	case e.Op == ledger.OpPolicy, e.Op == ledger.OpReviewers:
		return policyEvents
	}
	return string(e.Entry)
}
