package store

import (
	"cmp"
	"database/sql"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
)

// SharedLogs returns the number of events in each log that may leave the clone.
func (tx *Tx) SharedLogs() (map[string]int, error) {
	logs := map[string]int{}
	err := tx.each(`SELECT id, (SELECT count(*) FROM events WHERE log = id) FROM logs
		WHERE (SELECT iif(json_valid(data), data ->> 'private', NULL) IS NULL FROM events WHERE log = id LIMIT 1)`, nil, func(rows *sql.Rows) error {
		var id string
		var events int
		err := rows.Scan(&id, &events)
		logs[id] = events
		return err
	})
	return logs, err
}

// SharedLog returns all that is known of a log, but never a private event. A damaged
// event or body is an error.
func (tx *Tx) SharedLog(id string) (snapshot.Log, error) {
	l := snapshot.Log{ID: id}
	err := tx.eachEvent(`SELECT hash, data FROM events WHERE log = ?`, []any{id}, func(e ledger.Event, bodies [][]byte) error {
		if !e.Private {
			l.Lines = append(l.Lines, snapshot.Line{Event: e, Bodies: bodies})
		}
		return nil
	})
	if err != nil {
		return l, err
	}
	err = tx.each(`SELECT seq, head, key, sig FROM signatures WHERE log = ?`, []any{id}, func(rows *sql.Rows) error {
		h := ledger.SignedHead{Head: ledger.Head{Log: id}}
		err := rows.Scan(&h.Seq, &h.Hash, &h.Key, &h.Sig)
		l.Heads = append(l.Heads, h)
		return err
	})
	return l, err
}

// SetHeads replaces the signatures of a log with ones that the caller has checked.
func (tx *Tx) SetHeads(log string, heads []ledger.SignedHead) error {
	err := tx.exec(`DELETE FROM signatures WHERE log = ?`, log)
	for i := 0; i < len(heads) && err == nil; i++ {
		err = tx.AddHead(heads[i])
	}
	return err
}

// RedactedForAll returns, sorted, the entries that are redacted by a shared event. A
// private redaction gives no right to erase what a teammate shares.
func (tx *Tx) RedactedForAll() ([]ledger.Hash, error) {
	return column[ledger.Hash](tx, `SELECT id FROM entries WHERE status = 'redacted' AND state ->> 'only_here' IS NULL ORDER BY id`)
}

// Remote reads into v what [Tx.SetRemote] kept under a key, if anything.
func (tx *Tx) Remote(key ledger.Hash, v any) error {
	data, err := one[[]byte](tx, `SELECT data FROM remotes WHERE key = ?`, key)
	if err != nil || data == nil {
		return err
	}
	return decode(data, v)
}

// SetRemote keeps what is known of a remote.
func (tx *Tx) SetRemote(key ledger.Hash, v any) error {
	return tx.exec(`INSERT OR REPLACE INTO remotes VALUES (?, ?)`, key, encode(v))
}

// EverSynced reports whether anything is known of any remote.
func (tx *Tx) EverSynced() (bool, error) { return one[bool](tx, `SELECT 1 FROM remotes LIMIT 1`) }

// Admit returns, by id, why some verified logs cannot be merged here. With anyReviewers, one
// may replace the reviewers.
func (tx *Tx) Admit(logs []snapshot.Log, anyReviewers bool) (map[string]error, error) {
	var known snapshot.Known
	var errs [3]error
	if known.Clock, errs[0] = tx.Clock(); !anyReviewers {
		known.Rules, errs[1] = tx.Rules()
	}
	known.Entry = func(id ledger.Hash) (ledger.Entry, bool) {
		entry, ok, err := tx.entry(id)
		errs[2] = cmp.Or(errs[2], err)
		return entry, ok
	}
	aside := snapshot.Admit(known, logs)
	return aside, cmp.Or(errs[:]...)
}

// VerifyPart returns the fault of a part of a log that goes on from what is here, if it has one.
func (tx *Tx) VerifyPart(part snapshot.Log) (fault, err error) {
	before, err := tx.events(`SELECT hash, data FROM events WHERE hash IN (SELECT value FROM json_each(?))`, encode(part.Starts()))
	return part.VerifyPart(before), err
}

// Claim returns what is known of an effect's key.
func (tx *Tx) Claim(key ledger.Hash) (snapshot.Claim, error) {
	hashes, err := column[string](tx, `SELECT hash || char(10) FROM events WHERE entry IN
		(SELECT id FROM entries WHERE kind = 'effect' AND state ->> 'key' = ?) ORDER BY hash`, key)
	return snapshot.Claim{Key: key, Seen: ledger.Sum([]byte(strings.Join(hashes, "")))}, err
}
