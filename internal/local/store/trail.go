package store

import (
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// ErrStale says that another process saved a session after this one read it.
var ErrStale = errors.New("the session's trail changed meanwhile")

// SaveTrail stores a session with those of its steps that changed, and drops any beyond total. An erased
// step stays erased, and a forgotten session stays empty. It fails with [ErrStale] if the session
// is not at the revision at which it was read.
func (tx *Tx) SaveTrail(s StoredSession, changed []trail.Step, total int) (n int64, err error) {
	if s.Forgotten {
		return s.N, nil
	}
	n, err = tx.putSession(s)
	if err != nil {
		return 0, err
	}
	if err := tx.unpack(n); err != nil {
		return n, err
	}
	tx.conceal(changed)
	if err := tx.putSteps(n, changed...); err != nil {
		return n, err
	}
	dropped, err := one[bool](tx, `DELETE FROM steps WHERE session = ? AND seq > ? RETURNING 1`, n, total)
	if err != nil || !dropped {
		return n, err
	}
	return n, tx.Past().Outdate(n, total)
}

// putSession stores all of a session but its steps, and returns its number.
func (tx *Tx) putSession(s StoredSession) (int64, error) {
	const upsert = `INSERT INTO sessions (key, client, seen, revision, data) VALUES (?, ?, ?, 1, ?)
		ON CONFLICT (key) DO UPDATE SET seen = max(seen, excluded.seen), revision = revision + 1, data = excluded.data
		WHERE revision = ? RETURNING n`
	data, err := tx.storedSession(s.Session)
	if err != nil {
		return 0, err
	}
	n, err := one[int64](tx, upsert, s.Key(), s.Client, max(0, s.Last.UnixMilli()), data, s.Revision)
	if err == nil && n == 0 {
		return 0, ErrStale
	}
	return n, err
}

// putSteps stores steps, and notes that the index is behind on them.
func (tx *Tx) putSteps(session int64, steps ...trail.Step) error {
	steps, err := tx.WithoutErased(steps)
	if err != nil || len(steps) == 0 {
		return err
	}
	if err := tx.upsertSteps(session, steps); err != nil {
		return err
	}
	return tx.Past().Outdate(session, trail.FirstAffected(steps))
}

// upsertSteps leaves a step that was erased as it is.
func (tx *Tx) upsertSteps(session int64, steps []trail.Step) error {
	const perStatement = 32 // each statement makes a copy of the pages that it changes, so few are quicker
	for batch := range slices.Chunk(steps, perStatement) {
		var args []any
		for _, s := range batch {
			args = append(args, session, s.Seq, encode(s))
		}
		values := `(?, ?, ?)` + strings.Repeat(`, (?, ?, ?)`, len(batch)-1)
		err := tx.exec(`INSERT INTO steps (session, seq, data) VALUES `+values+`
			ON CONFLICT (session, seq) DO UPDATE SET data = excluded.data WHERE data ->> 'kind' != 'erased'`, args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// EraseStep erases one step of session number n for good, and returns what is left.
func (tx *Tx) EraseStep(n int64, s trail.Step) (trail.Step, error) {
	if digest := digestOf(s); digest != "" {
		if err := tx.exec(`INSERT OR IGNORE INTO erased VALUES (?)`, digest); err != nil {
			return s, err
		}
	}
	s = s.Erase()
	return s, tx.rewriteStep(n, s)
}

// digestOf returns a hash of what a step says, which is the same in any session. It is "" if the step says nothing.
func digestOf(s trail.Step) ledger.Hash {
	if s.Text == "" && s.Words() == "" {
		return ""
	}
	return ledger.Sum([]byte(encode([]string{string(s.Kind), s.Text, s.Words()})))
}

// WasErased returns a test for a step that says just what an erased one did.
func (tx *Tx) WasErased() (func(trail.Step) bool, error) {
	digests, err := tx.ErasedDigests()
	return func(s trail.Step) bool { return len(digests) > 0 && slices.Contains(digests, digestOf(s)) }, err
}

// rewriteStep also moves the session's revision on, so that a reader who still
// holds the old text cannot save it back.
func (tx *Tx) rewriteStep(n int64, s trail.Step) error {
	if err := tx.unpack(n); err != nil {
		return err
	}
	if err := tx.Unindex(n); err != nil {
		return err
	}
	if err := tx.Past().Outdate(n, 1); err != nil {
		return err
	}
	if err := tx.putSteps(n, s); err != nil {
		return err
	}
	return tx.exec(`UPDATE sessions SET revision = revision + 1 WHERE n = ?`, n)
}
