package store

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// SessionsBefore returns the latest sessions that were last active before a time, of one
// task or, for "", of all.
func (tx *Tx) SessionsBefore(task ledger.Hash, before time.Time, limit int) ([]StoredSession, error) {
	return tx.sessions(`seen < ? AND ? IN ('', task) AND client != ? AND NOT instr(key, ':' || ?)
		AND data ->> 'forgotten' IS NULL ORDER BY seen DESC LIMIT ?`,
		before.UnixMilli(), task, trail.AddedToBrief, trail.MemoryPrefix, limit)
}

// ActionsBefore is [Tx.SessionsBefore] for the events that add an entry other than a
// receipt, a task or a value, or give a verdict on one.
func (tx *Tx) ActionsBefore(task ledger.Hash, before time.Time, limit int) ([]ledger.Event, error) {
	return tx.events(`SELECT hash, data FROM events
		WHERE `+eventTime+` < ?2 AND `+eventTime+` > ''
		AND instr(data, ?1) AND ?1 IN ('', data ->> 'task')
		AND data ->> 'op' IN ('add', 'approve', 'reject', 'close')
		AND data ->> 'kind' NOT IN ('receipt', 'task', 'value')
		ORDER BY `+eventTime+` DESC LIMIT ?3`, task, before.UTC().Format("2006-01-02T15:04:05.999"), limit)
}

// TurnBefore returns the last turn that session number n was given by a time.
func (tx *Tx) TurnBefore(n int64, t time.Time) (StoredStep, bool, error) {
	return first(tx.shownSteps(`steps.n = (SELECT n FROM steps INDEXED BY steps_landmarks
		WHERE session = ? AND `+landmark+`
		AND data ->> 'kind' = 'turn' AND unixepoch(data ->> 'at', 'subsec') <= ?
		ORDER BY seq DESC LIMIT 1)`, n, unixSeconds(t)))
}

// TrailRevision returns a number that changes whenever a session's trail is saved.
func (tx *Tx) TrailRevision() (int64, error) {
	return one[int64](tx, `SELECT coalesce(sum(revision), 0) + count(*) FROM sessions`)
}
