package store

import (
	"database/sql"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
)

// SharedLogs returns the number of events in each log that may leave the clone.
func (tx *Tx) SharedLogs() (map[string]int, error) {
	const query = `SELECT id, (SELECT count(*) FROM events WHERE log = id) FROM logs
		WHERE (SELECT iif(json_valid(data), data ->> 'private', NULL) IS NULL FROM events WHERE log = id LIMIT 1)`
	logs := map[string]int{}
	err := tx.db.Each(query, nil, func(rows *sql.Rows) error {
		var id string
		var events int
		if err := rows.Scan(&id, &events); err != nil {
			return err
		}
		logs[id] = events
		return nil
	})
	return logs, err
}

// SharedLog returns all that is known of a log, but never a private event. A damaged
// event or body is an error.
func (tx *Tx) SharedLog(id string) (snapshot.Log, error) {
	l := snapshot.Log{ID: id}
	const query = `SELECT hash, data FROM events WHERE log = ?`
	err := tx.eachEvent(query, []any{id}, func(e ledger.Event, bodies [][]byte) error {
		if !e.Private {
			l.Lines = append(l.Lines, snapshot.Line{Event: e, Bodies: bodies})
		}
		return nil
	})
	if err != nil {
		return l, err
	}
	l.Heads, err = tx.signedHeads(`SELECT log, seq, head, key, sig FROM signatures WHERE log = ?`, id)
	return l, err
}

// Heads returns the stored signatures, and with no key the heads of the logs that
// this clone appends to.
func (tx *Tx) Heads() ([]ledger.SignedHead, error) {
	return tx.signedHeads(`SELECT log, seq, head, key, sig FROM signatures
		UNION ALL SELECT id, seq, head, '', NULL FROM logs WHERE role IS NOT NULL AND seq > 0
		ORDER BY 1, 4`)
}

func (tx *Tx) signedHeads(query string, args ...any) ([]ledger.SignedHead, error) {
	return collect(tx, query, args, func(rows *sql.Rows, h *ledger.SignedHead) error {
		return rows.Scan(&h.Log, &h.Seq, &h.Hash, &h.Key, &h.Sig)
	})
}

// AddHead keeps a signature that the caller has checked.
func (tx *Tx) AddHead(h ledger.SignedHead) error {
	return tx.exec(`INSERT OR IGNORE INTO signatures VALUES (?, ?, ?, ?, ?)`, h.Log, h.Key, h.Seq, h.Hash, h.Sig)
}

// SetHeads replaces the signatures of a log with ones that the caller has checked.
func (tx *Tx) SetHeads(log string, heads []ledger.SignedHead) error {
	if err := tx.exec(`DELETE FROM signatures WHERE log = ?`, log); err != nil {
		return err
	}
	for _, h := range heads {
		if err := tx.AddHead(h); err != nil {
			return err
		}
	}
	return nil
}

// Withheld returns, sorted, the entries whose text must not be sent: those that are redacted for all, and
// those that a person has redacted, until a reviewer judges that. A private redaction gives no right
// to erase what a teammate shares.
func (tx *Tx) Withheld() ([]ledger.Hash, error) {
	return column[ledger.Hash](tx, `SELECT id FROM entries WHERE status = 'redacted' AND state ->> 'only_here' IS NULL
		UNION SELECT e.id FROM entries e, json_each(state, '$.challenges') c
			WHERE pending AND c.value ->> 'op' = 'redact' AND c.value ->> 'claimed' ORDER BY 1`)
}

// Remote reads into v what [Tx.SetRemote] kept under a key, if anything.
func (tx *Tx) Remote(key ledger.Hash, v any) error {
	return tx.decodeRow(v, `SELECT data FROM remotes WHERE key = ?`, key)
}

// SetRemote keeps what is known of a remote.
func (tx *Tx) SetRemote(key ledger.Hash, v any) error {
	return tx.exec(`INSERT OR REPLACE INTO remotes VALUES (?, ?)`, key, encode(v))
}

// EverSynced reports whether anything is known of any remote.
func (tx *Tx) EverSynced() (bool, error) { return one[bool](tx, `SELECT 1 FROM remotes LIMIT 1`) }

// Admit returns, by id, why some verified logs cannot be merged here. None may undo one of listings.
func (tx *Tx) Admit(logs []snapshot.Log, listings []ledger.Event) (map[string]error, error) {
	clock, err := tx.Clock()
	if err != nil {
		return nil, err
	}
	known := snapshot.Known{Clock: clock, Listings: listings}
	var readErr error // the first, since known.Entry cannot return one
	known.Entry = func(id ledger.Hash) (ledger.Entry, bool) {
		entry, ok, err := tx.entry(id)
		if readErr == nil {
			readErr = err
		}
		return entry, ok
	}
	refused := snapshot.Admit(known, logs)
	return refused, readErr
}

// VerifyPart returns the fault of a part of a log that goes on from what is here, if it has one.
func (tx *Tx) VerifyPart(part snapshot.Log) (fault, err error) {
	const query = `SELECT hash, data FROM events WHERE hash IN (SELECT value FROM json_each(?))`
	before, err := tx.events(query, encode(part.Starts()))
	return part.VerifyPart(before), err
}

// Claim returns what the shared events say of an effect's key.
func (tx *Tx) Claim(key ledger.Hash) (snapshot.Claim, error) {
	hashes, err := column[string](tx, `SELECT hash || char(10) FROM events WHERE data ->> 'private' IS NULL AND entry IN
		(SELECT id FROM entries WHERE kind = 'effect' AND state ->> 'key' = ?) ORDER BY hash`, key)
	return snapshot.Claim{Key: key, Seen: ledger.Sum([]byte(strings.Join(hashes, "")))}, err
}
