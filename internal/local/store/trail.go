package store

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// ErrStale says that another process saved a session after this one read it.
var ErrStale = errors.New("the session's trail changed meanwhile")

// SaveTrail stores a session with those of its steps that changed, and drops
// any beyond total. An erased step stays erased. It fails with [ErrStale] if
// the session is not at the revision at which it was read.
func (tx *Tx) SaveTrail(s StoredSession, changed []trail.Step, total int) (n int64, err error) {
	const upsert = `INSERT INTO sessions (key, client, seen, revision, data) VALUES (?, ?, ?, 1, ?)
		ON CONFLICT (key) DO UPDATE SET seen = max(seen, excluded.seen), revision = revision + 1, data = excluded.data
		WHERE revision = ? RETURNING n`
	seen := max(0, s.Last.UnixMilli())
	data, err := tx.storedSession(s.Session)
	if err != nil {
		return 0, err
	}
	n, err = one[int64](tx, upsert, s.Key(), s.Client, seen, data, s.Revision)
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, ErrStale
	}
	tx.conceal(changed)
	if err := tx.putSteps(n, changed...); err != nil {
		return n, err
	}
	return n, tx.deleteSteps(`session = ? AND seq > ?`, n, total)
}

// deleteSteps drops the steps that a condition selects, with their words.
func (tx *Tx) deleteSteps(where string, args ...any) error {
	err := tx.exec(`DELETE FROM step_words WHERE rowid IN (SELECT n FROM steps WHERE `+where+`)`, args...)
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM steps WHERE `+where, args...)
}

// putSteps stores all the steps first, and then indexes all their words. Any other write between two
// writes to the full-text index makes SQLite flush it, which would be most of what a long session costs.
func (tx *Tx) putSteps(session int64, steps ...trail.Step) error {
	steps, err := tx.WithoutErased(steps)
	if err != nil {
		return err
	}
	terms := make([]string, len(steps))
	var splitting sync.WaitGroup
	defer splitting.Wait()
	splitting.Go(func() {
		for i, s := range steps {
			terms[i] = stepWords(s)
		}
	})
	rowOf, err := tx.upsertSteps(session, steps)
	if err != nil {
		return err
	}
	splitting.Wait()
	for i, s := range steps {
		n, stored := rowOf[s.Seq]
		if !stored {
			continue
		}
		if err := tx.indexStep(n, terms[i]); err != nil {
			return err
		}
	}
	return nil
}

// upsertSteps returns the rows of the steps, by Seq. A step that was erased is not stored again, and has none.
func (tx *Tx) upsertSteps(session int64, steps []trail.Step) (map[int]int64, error) {
	const perStatement = 32 // each statement makes a copy of the pages that it changes, so few are quicker
	rowOf := map[int]int64{}
	for batch := range slices.Chunk(steps, perStatement) {
		var args []any
		for _, s := range batch {
			args = append(args, session, s.Seq, encode(s))
		}
		values := `(?, ?, ?)` + strings.Repeat(`, (?, ?, ?)`, len(batch)-1)
		query := `INSERT INTO steps (session, seq, data) VALUES ` + values + `
			ON CONFLICT (session, seq) DO UPDATE SET data = excluded.data WHERE data ->> 'kind' != 'erased'
			RETURNING seq, n`
		err := tx.db.Each(query, args, func(rows *sql.Rows) error {
			var seq int
			var n int64
			if err := rows.Scan(&seq, &n); err != nil {
				return err
			}
			rowOf[seq] = n
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rowOf, nil
}

// stepWords returns the terms by which a search finds a step. Of a long one, only the two ends count.
func stepWords(s trail.Step) string { return words.Index(text.Ends(s.Words(), 16<<10)) }

func (tx *Tx) indexStep(n int64, terms string) error {
	return tx.exec(`INSERT OR REPLACE INTO step_words (rowid, words) VALUES (?, ?)`, n, terms)
}

func (tx *Tx) reindexSteps() error {
	sessions, err := column[int64](tx, `SELECT n FROM sessions`)
	if err != nil {
		return err
	}
	for _, n := range sessions {
		steps, err := tx.storedSteps(`session = ?`, n)
		if err != nil {
			return err
		}
		for _, s := range steps {
			if err := tx.indexStep(s.row, stepWords(s.Step)); err != nil {
				return err
			}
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
	tx.db.MarkErased()
	if err := tx.putSteps(n, s); err != nil {
		return err
	}
	return tx.exec(`UPDATE sessions SET revision = revision + 1 WHERE n = ?`, n)
}
