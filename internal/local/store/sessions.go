package store

import (
	"database/sql"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/database"
)

// A StoredSession is a session as this clone knows it.
type StoredSession struct {
	trail.Session
	N        int64 // its number in this clone; 0 until it is saved
	Task     ledger.Hash
	Seen     time.Time // its last activity
	Revision int64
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
	return tx.sessions(`n IN (SELECT n FROM sessions WHERE instr(key, ':' || ?2))
		AND revision > 0 AND client != ?1 AND instr(key, client || ':' || ?2) = 1`,
		trail.AddedToBrief, prefix)
}

// LastSeen returns when a session of the client other than this one was last active.
func (tx *Tx) LastSeen(s trail.Session) (time.Time, error) {
	const query = `SELECT coalesce(max(seen), 0) FROM sessions WHERE client = ? AND key != ?`
	ms, err := one[int64](tx, query, s.Client, s.Key())
	if ms <= 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(ms), err
}

// Sessions returns every session, in the order of their numbers.
func (tx *Tx) Sessions() ([]StoredSession, error) { return tx.sessions(`1 ORDER BY n`) }

func (tx *Tx) sessions(where string, args ...any) ([]StoredSession, error) {
	query := `SELECT n, task, seen, revision, data FROM sessions WHERE ` + where
	return collect(tx, query, args, func(rows *sql.Rows, s *StoredSession) error {
		var data []byte
		var seen int64
		if err := rows.Scan(&s.N, &s.Task, &seen, &s.Revision, &data); err != nil {
			return err
		}
		s.Seen = time.UnixMilli(seen).UTC()
		return database.Decode(data, &s.Session)
	})
}

// Bind makes a session, which is added if it is new, work on a task.
func (tx *Tx) Bind(s trail.Session, task ledger.Hash, at time.Time) error {
	s.Cursors = nil // they say how much of the transcript is stored, and no step is stored here
	data, err := tx.storedSession(s)
	if err != nil {
		return err
	}
	n, err := one[int64](tx, `INSERT INTO sessions (key, client, task, seen, data) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (key) DO UPDATE SET task = excluded.task, seen = max(seen, excluded.seen) RETURNING n`,
		s.Key(), s.Client, task, at.UnixMilli(), data)
	if err != nil || task == "" {
		return err
	}
	return tx.unpack(n)
}

// CurrentTask returns the task last worked on in a worktree and branch, or "".
func (tx *Tx) CurrentTask(root, branch string) (ledger.Hash, error) {
	return one[ledger.Hash](tx, `SELECT task FROM worktrees WHERE root = ? AND branch = ?`, root, branch)
}

// LatestTasks returns the unfinished tasks that last had a session, the latest first, and then
// the newest others. Of each sort it returns at most limit.
func (tx *Tx) LatestTasks(limit int) ([]ledger.Record, error) {
	const sessionsPerTask = 10
	ids, err := column[ledger.Hash](tx, `SELECT task FROM (
		SELECT task, seen FROM sessions WHERE task != '' ORDER BY seen DESC LIMIT ?)
		GROUP BY task ORDER BY max(seen) DESC LIMIT ?`, limit*sessionsPerTask, limit)
	if err != nil {
		return nil, err
	}
	var tasks []ledger.Record
	for _, id := range ids {
		task, _, err := tx.Record(id)
		if err != nil {
			return nil, err
		}
		if task.Status.Live() {
			tasks = append(tasks, task)
		}
	}
	newest, err := tx.Records(Query{Kinds: []ledger.Kind{ledger.Task}, Live: true, Limit: limit})
	newest = slices.DeleteFunc(newest, func(r ledger.Record) bool { return slices.Contains(ids, r.ID) })
	return append(tasks, newest...), err
}

// TaskOfBranch returns the task last worked on in a branch, in any worktree, or "".
func (tx *Tx) TaskOfBranch(branch string) (ledger.Hash, error) {
	return one[ledger.Hash](tx, `SELECT task FROM worktrees WHERE branch = ?
		ORDER BY (SELECT max(seen) FROM sessions WHERE sessions.task = worktrees.task) DESC LIMIT 1`, branch)
}

// SetCurrentTask records the task being worked on in a worktree and branch.
func (tx *Tx) SetCurrentTask(root, branch string, task ledger.Hash) error {
	return tx.exec(`INSERT INTO worktrees VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET task = excluded.task WHERE task != excluded.task`, root, branch, task)
}

// Roots returns the top of every worktree in which a task has been worked on.
func (tx *Tx) Roots() ([]string, error) {
	return column[string](tx, `SELECT DISTINCT root FROM worktrees`)
}

// RootsOn is [Tx.Roots] for one branch. The worktree whose task had a session last comes first.
func (tx *Tx) RootsOn(branch string) ([]string, error) {
	return column[string](tx, `SELECT root FROM worktrees WHERE branch = ?
		ORDER BY (SELECT max(seen) FROM sessions WHERE sessions.task = worktrees.task) DESC`, branch)
}

// CurrentTasks returns the task last worked on in a worktree, by branch.
func (tx *Tx) CurrentTasks(root string) (map[string]ledger.Hash, error) {
	tasks := map[string]ledger.Hash{}
	err := tx.db.Each(`SELECT branch, task FROM worktrees WHERE root = ?`, []any{root}, func(rows *sql.Rows) error {
		var branch string
		var task ledger.Hash
		if err := rows.Scan(&branch, &task); err != nil {
			return err
		}
		tasks[branch] = task
		return nil
	})
	return tasks, err
}
