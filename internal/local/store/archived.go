package store

import (
	"math"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/archive"
	"github.com/baton/baton/internal/local/store/past"
)

// A session's steps are either rows of the table steps, or all in the archive. One that has a task, or
// is written to, always has rows, so only the functions that load whole stretches look in the archive.

// MostArchived is the most steps that a session in the archive has. A hook has the time to unpack so many.
const MostArchived = 5000

// Past returns the index of past sessions.
func (tx *Tx) Past() past.Index { return past.Within(tx.db) }

// HasRows reports whether session number n has any step outside the archive.
func (tx *Tx) HasRows(n int64) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM steps WHERE session = ? LIMIT 1`, n)
}

// Archive stores a session that has neither a task nor rows, with all its steps, from which erased text
// and known secrets must be gone. It fails with [ErrStale] as [Tx.SaveTrail] does, and returns the session's number.
func (tx *Tx) Archive(s StoredSession, steps archive.Packed) (int64, error) {
	n, err := tx.putSession(s)
	if err != nil {
		return 0, err
	}
	if err := archive.Put(tx.db, n, steps); err != nil {
		return n, err
	}
	task, err := one[string](tx, `SELECT task FROM sessions WHERE n = ?`, n)
	if err != nil || task == "" {
		return n, err
	}
	return n, tx.unpack(n) // it has been given one since it was read
}

func (tx *Tx) archived(n int64, first, last int) ([]trail.Step, error) {
	steps, err := archive.Read(tx.db, n, first, last)
	tx.conceal(steps)
	return steps, err
}

// unpack moves the steps of session number n out of the archive, if they are there.
func (tx *Tx) unpack(n int64) error {
	steps, err := archive.Read(tx.db, n, 1, math.MaxInt)
	if err != nil || len(steps) == 0 {
		return err
	}
	if err := tx.upsertSteps(n, steps); err != nil {
		return err
	}
	return archive.Delete(tx.db, n)
}

// Unindex takes session number n out of the index of past sessions, and leaves no trace of its words there.
func (tx *Tx) Unindex(n int64) error {
	tx.db.MarkErased()
	tx.unindexed = true
	return tx.Past().Put(n, past.Digest{From: 1})
}

// SettledKey is where [Tx.LocalState] has the digests of the transcripts that need not be read again.
const SettledKey = "settled transcripts"
