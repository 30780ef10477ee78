package store

import (
	"bytes"
	"cmp"
	"time"
)

const prunable = `session = ? AND data ->> 'kind' != 'erased'`

// PruneSession drops a session's steps, and returns how many. What was erased stays
// marked, so that it is not read again from the transcript.
func (tx *Tx) PruneSession(s StoredSession) (int, error) {
	n, err := tx.StepCount(s.N)
	if err != nil || n == 0 {
		return 0, err
	}
	s.Cursors, tx.erased = nil, true
	return n, cmp.Or(
		tx.exec(`DELETE FROM step_words WHERE rowid IN (SELECT n FROM steps WHERE `+prunable+`)`, s.N),
		tx.exec(`DELETE FROM steps WHERE `+prunable, s.N),
		tx.exec(`DELETE FROM watches WHERE key = ?1 OR key > ?1 || '/' AND key < ?1 || '0'`, s.Key()),
		tx.exec(`UPDATE sessions SET revision = revision + 1, data = ? WHERE n = ?`, encode(s.Session), s.N))
}

// StepCount returns how many steps of session number n could be pruned.
func (tx *Tx) StepCount(n int64) (int, error) {
	return one[int](tx, `SELECT count(*) FROM steps WHERE `+prunable, n)
}

// PruneManifests drops the lists of files of the runs from before a time, unless a
// run is the latest for a live claim.
func (tx *Tx) PruneManifests(before time.Time) error {
	indexes, err := column[[]byte](tx, `SELECT hash || char(10) || CAST(data AS TEXT) FROM manifests WHERE hash IN (SELECT manifest FROM runs r JOIN entries e ON e.id = r.receipt
		WHERE unixepoch(state ->> 'added') >= ? OR r.n IN (SELECT max(run) FROM proofs JOIN entries ON id = claim WHERE live GROUP BY claim))`, before.Unix())
	kept := map[string]bool{}
	for _, index := range indexes {
		for _, hash := range bytes.Fields(index) {
			kept[string(hash)] = true
		}
	}
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM manifests WHERE hash NOT IN (SELECT key FROM json_each(?))`, encode(kept))
}
