package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// ErrStale says that another process saved a session after this one read it.
var ErrStale = errors.New("the session's trail changed meanwhile")

// A StoredSession is a session as this clone knows it.
type StoredSession struct {
	trail.Session
	N        int64 // its number in this clone; 0 until it is saved
	Task     ledger.Hash
	Seen     time.Time // its last activity
	Revision int64
}

// StepRef returns the id by which a person names a step of session number n.
func StepRef(n int64, seq int) string { return fmt.Sprintf("t%d.%d", n, seq) }

// ParseStepRef is the inverse of [StepRef].
func ParseStepRef(ref string) (n int64, seq int, ok bool) {
	_, err := fmt.Sscanf(ref, "t%d.%d", &n, &seq)
	return n, seq, err == nil && StepRef(n, seq) == ref
}

// SessionRef returns the id by which a person names session number n.
func SessionRef(n int64) string { return fmt.Sprintf("t%d", n) }

// ParseSessionRef reads the id of a session, as "t3", or of the rest of one from a step on, as "t3.41-".
func ParseSessionRef(ref string) (n int64, from int, ok bool) {
	if step, isRest := strings.CutSuffix(ref, "-"); isRest {
		return ParseStepRef(step)
	}
	_, err := fmt.Sscanf(ref, "t%d", &n)
	return n, 0, err == nil && SessionRef(n) == ref
}

// Session returns the session with the given key, if this clone knows it.
func (tx *Tx) Session(key string) (StoredSession, bool, error) {
	return first(tx.sessions(`key = ?`, key))
}

// SessionNumber returns the session with the given number.
func (tx *Tx) SessionNumber(n int64) (StoredSession, bool, error) {
	return first(tx.sessions(`n = ?`, n))
}

// SessionsOf returns the sessions that worked on a task, the latest first.
func (tx *Tx) SessionsOf(task ledger.Hash) ([]StoredSession, error) {
	return tx.sessions(`task = ? ORDER BY seen DESC, n DESC`, task)
}

// LatestSessions returns the last few sessions with a trail that were active after a time.
func (tx *Tx) LatestSessions(after time.Time, limit int) ([]StoredSession, error) {
	return tx.sessions(`seen > ? AND revision > 0 ORDER BY seen DESC LIMIT ?`, after.UnixMilli(), limit)
}

// SessionsWithPrefix returns the sessions with a trail whose id starts with prefix.
func (tx *Tx) SessionsWithPrefix(prefix string) ([]StoredSession, error) {
	return tx.sessions(`revision > 0 AND client != ? AND instr(key, client || ':' || ?) = 1`, trail.Aside, prefix)
}

// LastSeen returns when a session of the client other than this one was last active.
func (tx *Tx) LastSeen(s trail.Session) (time.Time, error) {
	ms, err := one[int64](tx, `SELECT coalesce(max(seen), 0) FROM sessions WHERE client = ? AND key != ?`, s.Client, s.Key())
	if ms <= 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(ms), err
}

func first[T any](list []T, err error) (v T, ok bool, _ error) {
	if len(list) > 0 {
		v, ok = list[0], true
	}
	return v, ok, err
}

func (tx *Tx) sessions(where string, args ...any) ([]StoredSession, error) {
	var list []StoredSession
	err := tx.each(`SELECT n, task, seen, revision, data FROM sessions WHERE `+where, args, func(rows *sql.Rows) error {
		var s StoredSession
		var data []byte
		var seen int64
		if err := rows.Scan(&s.N, &s.Task, &seen, &s.Revision, &data); err != nil {
			return err
		}
		s.Seen = time.UnixMilli(seen).UTC()
		err := decode(data, &s.Session)
		list = append(list, s)
		return err
	})
	return list, err
}

// Bind makes a session, which is added if it is new, work on a task.
func (tx *Tx) Bind(s trail.Session, task ledger.Hash, at time.Time) error {
	s.Cursors = nil // they are true only beside the steps that were read
	return tx.exec(`INSERT INTO sessions (key, client, task, seen, data) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (key) DO UPDATE SET task = excluded.task, seen = max(seen, excluded.seen)`,
		s.Key(), s.Client, task, at.UnixMilli(), encode(s.Redacted()))
}

// SaveTrail stores a session with those of its steps that changed, and drops
// any beyond total. An erased step stays erased. It fails with [ErrStale] if
// the session is not at the revision at which it was read.
func (tx *Tx) SaveTrail(s StoredSession, changed []trail.Step, total int) (n int64, err error) {
	n, err = one[int64](tx, `INSERT INTO sessions (key, client, seen, revision, data) VALUES (?, ?, ?, 1, ?)
		ON CONFLICT (key) DO UPDATE SET seen = max(seen, excluded.seen), revision = revision + 1, data = excluded.data
		WHERE revision = ? RETURNING n`, s.Key(), s.Client, max(0, s.Last.UnixMilli()), encode(s.Redacted()), s.Revision)
	if err == nil && n == 0 {
		err = ErrStale
	}
	if err == nil {
		err = tx.putSteps(n, changed...)
	}
	if err == nil {
		err = tx.exec(`DELETE FROM step_words WHERE rowid IN (SELECT n FROM steps WHERE session = ? AND seq > ?)`, n, total)
	}
	if err == nil {
		err = tx.exec(`DELETE FROM steps WHERE session = ? AND seq > ?`, n, total)
	}
	return n, err
}

// putSteps indexes the words last. Any other write between two of those makes SQLite
// flush the index, which is most of what a long session would then cost.
func (tx *Tx) putSteps(session int64, steps ...trail.Step) error {
	var splitting sync.WaitGroup
	defer splitting.Wait()
	terms := make([]string, len(steps))
	splitting.Go(func() {
		for i, s := range steps {
			terms[i] = stepWords(s)
		}
	})
	rows := map[int]int64{}                     // by Seq; an erased step has none
	for some := range slices.Chunk(steps, 32) { // each statement copies the pages that it changes
		var args []any
		for _, s := range some {
			args = append(args, session, s.Seq, encode(s))
		}
		if err := tx.each(`INSERT INTO steps (session, seq, data) VALUES (?, ?, ?)`+strings.Repeat(`, (?, ?, ?)`, len(some)-1)+`
			ON CONFLICT (session, seq) DO UPDATE SET data = excluded.data WHERE data ->> 'kind' != 'erased' RETURNING seq, n`, args, func(row *sql.Rows) error {
			var seq int
			var n int64
			err := row.Scan(&seq, &n)
			rows[seq] = n
			return err
		}); err != nil {
			return err
		}
	}
	splitting.Wait()
	for i, s := range steps {
		if n := rows[s.Seq]; n != 0 {
			if err := tx.indexStep(n, terms[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func stepWords(s trail.Step) string { return words.Index(text.Ends(s.Words(), 16<<10)) }

func (tx *Tx) indexStep(n int64, terms string) error {
	return tx.exec(`INSERT OR REPLACE INTO step_words (rowid, words) VALUES (?, ?)`, n, terms)
}

// A StoredStep is a step, with its Ref set, and the session that it is of.
type StoredStep struct {
	trail.Step
	Client, SessionKey string
	row, sessionN      int64
}

// Steps returns the steps of session number n, in order.
func (tx *Tx) Steps(n int64) ([]trail.Step, error) {
	most, err := one[int](tx, `SELECT count(*) FROM steps WHERE session = ?`, n)
	if err != nil || most == 0 {
		return nil, err
	}
	return tx.steps(most, `session = ? ORDER BY seq`, n)
}

// steps makes room for the number expected, since a long session's are too large to copy often.
func (tx *Tx) steps(expected int, where string, args ...any) ([]trail.Step, error) {
	steps := slices.Grow([]trail.Step(nil), expected)
	err := tx.each(`SELECT data FROM steps WHERE `+where, args, func(rows *sql.Rows) error {
		var data sql.RawBytes
		if err := rows.Scan(&data); err != nil {
			return err
		}
		steps = append(steps, trail.Step{})
		return decode(data, &steps[len(steps)-1])
	})
	return steps, err
}

// Step returns one step of the session with the given key, if the trail has it.
func (tx *Tx) Step(key string, seq int) (StoredStep, bool, error) {
	return first(tx.storedSteps(`key = ? AND seq = ?`, key, seq))
}

// These are as in the partial indexes of steps.
const (
	landmark     = `(data ->> 'kind' IN ('turn', 'marker', 'rewind', 'plan', 'subagent') OR data ->> 'outcome' = 'running')`
	turningPoint = `steps.data ->> 'kind' IN ('summary', 'stop', 'marker')`
)

// SomeSteps returns, in order, the latest steps of session number n, and of the
// others the first and the last few hundred that the user gave or that still run.
// Its cost does not go with the length of the session.
func (tx *Tx) SomeSteps(n int64, latest int) ([]trail.Step, error) {
	steps, err := tx.steps(latest, `session = ? ORDER BY seq DESC LIMIT ?`, n, latest)
	if slices.Reverse(steps); err != nil || len(steps) < latest {
		return steps, err
	}
	const landmarks = `SELECT n FROM steps INDEXED BY steps_landmarks WHERE session = ?1 AND ` + landmark + ` ORDER BY seq`
	earlier, err := tx.steps(0, `n IN (SELECT * FROM (`+landmarks+` LIMIT ?2 / 10) UNION SELECT * FROM (`+landmarks+` DESC LIMIT ?2 / 3))
		AND +seq < ?3 ORDER BY seq`, n, latest, steps[0].Seq)
	return append(earlier, steps...), err
}

// CompactedAfter reports whether the session with the given key has a compaction beyond a step.
func (tx *Tx) CompactedAfter(key string, seq int) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM steps INDEXED BY steps_turning_points WHERE session = (SELECT n FROM sessions WHERE key = ?) AND seq > ?
		AND `+turningPoint+` AND data ->> 'kind' = 'summary' AND data ->> 'key' = ? LIMIT 1`, key, seq, trail.Compaction)
}

// FirstRequest returns the first turn of the latest session on a task, or "".
func (tx *Tx) FirstRequest(task ledger.Hash) (string, error) {
	return one[string](tx, `SELECT data ->> 'text' FROM steps INDEXED BY steps_landmarks WHERE `+landmark+` AND data ->> 'kind' = 'turn'
		AND session = (SELECT n FROM sessions WHERE task = ? AND revision > 0 ORDER BY seen DESC LIMIT 1) ORDER BY seq LIMIT 1`, task)
}

// StepsOn returns the latest steps that changed the file at an absolute path,
// or a file below it.
func (tx *Tx) StepsOn(path string, limit int) ([]StoredStep, error) {
	return tx.storedSteps(`steps.data ->> 'outcome' = 'ok' AND EXISTS (SELECT 1 FROM json_each(steps.data, '$.files')
		WHERE value ->> 'path' = ?1 OR instr(value ->> 'path', ?1 || '/') = 1) ORDER BY steps.n DESC LIMIT ?2`, path, limit)
}

func (tx *Tx) storedSteps(where string, args ...any) ([]StoredStep, error) {
	var list []StoredStep
	err := tx.each(`SELECT steps.n, session, client, key, steps.data FROM steps JOIN sessions ON sessions.n = session WHERE `+where, args,
		func(rows *sql.Rows) error {
			var s StoredStep
			var data []byte
			if err := rows.Scan(&s.row, &s.sessionN, &s.Client, &s.SessionKey, &data); err != nil {
				return err
			}
			err := decode(data, &s.Step)
			s.Ref = StepRef(s.sessionN, s.Seq)
			list = append(list, s)
			return err
		})
	return list, err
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

// digestOf stands for what a step says, wherever it is. It is "" if that is nothing.
func digestOf(s trail.Step) ledger.Hash {
	if s.Text+s.Words() == "" {
		return ""
	}
	return ledger.Sum([]byte(encode([]string{string(s.Kind), s.Text, s.Words()})))
}

// WasErased returns a test for a step that says just what an erased one did.
func (tx *Tx) WasErased() (func(trail.Step) bool, error) {
	digests, err := column[ledger.Hash](tx, `SELECT digest FROM erased`)
	return func(s trail.Step) bool { return len(digests) > 0 && slices.Contains(digests, digestOf(s)) }, err
}

// EraseFromTrail erases every copy of texts from the trail, which may have seen
// the command that recorded them. With no texts it only finishes an erasure
// that was cut short, by clearing the journal.
func (tx *Tx) EraseFromTrail(texts []string) error {
	tx.erased = true
	for _, t := range texts {
		quoted := encode(t)
		steps, err := tx.storedSteps(`instr(steps.data, ?)`, quoted[1:len(quoted)-1])
		for i := 0; i < len(steps) && err == nil; i++ {
			err = tx.rewriteStep(steps[i].sessionN, steps[i].Without(texts))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rewriteStep also moves the session's revision on, so that a reader who still
// holds the old text cannot save it back.
func (tx *Tx) rewriteStep(n int64, s trail.Step) error {
	tx.erased = true
	if err := tx.putSteps(n, s); err != nil {
		return err
	}
	return tx.exec(`UPDATE sessions SET revision = revision + 1 WHERE n = ?`, n)
}

func (tx *Tx) reindexSteps() error {
	sessions, err := column[int64](tx, `SELECT n FROM sessions`)
	for _, n := range sessions {
		var steps []StoredStep
		if steps, err = tx.storedSteps(`session = ?`, n); err != nil {
			return err
		}
		for _, s := range steps {
			if err := tx.indexStep(s.row, stepWords(s.Step)); err != nil {
				return err
			}
		}
	}
	return err
}

// CurrentTask returns the task last worked on in a worktree and branch, or "".
func (tx *Tx) CurrentTask(root, branch string) (ledger.Hash, error) {
	return one[ledger.Hash](tx, `SELECT task FROM worktrees WHERE root = ? AND branch = ?`, root, branch)
}

// SetCurrentTask records the task being worked on in a worktree and branch.
func (tx *Tx) SetCurrentTask(root, branch string, task ledger.Hash) error {
	return tx.exec(`INSERT INTO worktrees VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET task = excluded.task WHERE task != excluded.task`, root, branch, task)
}
