package store

import (
	"bytes"
	"time"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/archive"
)

// prunable selects the steps of a session, other than the marks that erased ones leave.
const prunable = `session = ?1 AND data ->> 'kind' != 'erased'`

// PruneSession drops a session's steps, and returns how many. What was erased stays
// marked, so that it is not read again from the transcript.
func (tx *Tx) PruneSession(s StoredSession) (int, error) {
	n, err := tx.StepCount(s.N)
	if err != nil || n == 0 {
		return 0, err
	}
	if err := tx.dropSteps(s.N); err != nil {
		return n, err
	}
	// '0' is the character after '/', so the range is all keys that start with the session's and a slash.
	err = tx.exec(`DELETE FROM watches WHERE key = ?1 OR key > ?1 || '/' AND key < ?1 || '0'`, s.Key())
	if err != nil {
		return n, err
	}
	s.Cursors = nil
	return n, tx.exec(`UPDATE sessions SET revision = revision + 1, data = ? WHERE n = ?`, encode(s.Session), s.N)
}

// StepCount returns how many steps of session number n could be pruned.
func (tx *Tx) StepCount(n int64) (int, error) {
	return one[int](tx, `SELECT (SELECT count(*) FROM steps WHERE `+prunable+`)
		+ (SELECT coalesce(max(last), 0) FROM archive WHERE session = ?1)`, n)
}

// dropSteps deletes all that session number n said, and leaves no trace of it.
func (tx *Tx) dropSteps(n int64) error {
	if err := tx.exec(`DELETE FROM steps WHERE `+prunable, n); err != nil {
		return err
	}
	if err := archive.Delete(tx.db, n); err != nil {
		return err
	}
	return tx.Unindex(n)
}

// Forget drops all of a session but its id and its task, and marks it so that it is never read again.
func (tx *Tx) Forget(s StoredSession) error {
	s.Session = trail.Session{Client: s.Client, ID: s.ID, Forgotten: true}
	n, err := tx.putSession(s)
	if err != nil {
		return err
	}
	return tx.dropSteps(n)
}

// PruneManifests drops the lists of files of the runs from before a time, unless a
// run is the latest for a live claim.
func (tx *Tx) PruneManifests(before time.Time) error {
	// A manifest lists the hashes of its pieces, so each row of this is all the hashes that one needs.
	const query = `SELECT hash || char(10) || CAST(data AS TEXT) FROM manifests WHERE hash IN (
		SELECT manifest FROM runs r JOIN entries e ON e.id = r.receipt
		WHERE unixepoch(state ->> 'added') >= ?
			OR r.n IN (SELECT max(run) FROM proofs JOIN entries ON id = claim WHERE live GROUP BY claim))`
	needed, err := column[[]byte](tx, query, before.Unix())
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, hashes := range needed {
		for _, hash := range bytes.Fields(hashes) {
			kept[string(hash)] = true
		}
	}
	return tx.exec(`DELETE FROM manifests WHERE hash NOT IN (SELECT key FROM json_each(?))`, encode(kept))
}
