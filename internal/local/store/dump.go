package store

import (
	"database/sql"

	"github.com/baton/baton/internal/core/ledger"
)

// EachEvent calls fn for every event, in the order of the fold, with those of the
// bodies that it names which are not erased. A damaged one is an error.
func (tx *Tx) EachEvent(fn func(e ledger.Event, bodies [][]byte) error) error {
	return tx.eachEvent(`SELECT hash, data FROM events ORDER BY clock, hash`, nil, fn)
}

func (tx *Tx) eachEvent(query string, args []any, fn func(e ledger.Event, bodies [][]byte) error) error {
	return tx.each(query, args, func(rows *sql.Rows) error {
		var hash ledger.Hash
		var data []byte
		if err := rows.Scan(&hash, &data); err != nil {
			return err
		}
		e, sound := soundEvent(hash, data)
		if !sound {
			return errDamaged
		}
		var bodies [][]byte
		for _, hash := range ledger.BodiesOf([]ledger.Event{e}) {
			body, err := one[[]byte](tx, `SELECT data FROM bodies WHERE hash = ?`, hash)
			switch {
			case err != nil:
				return err
			case body != nil && ledger.Sum(body) != hash:
				return errDamaged
			case body != nil:
				bodies = append(bodies, body)
			}
		}
		return fn(e, bodies)
	})
}

// Events returns how many events there are.
func (tx *Tx) Events() (int, error) { return one[int](tx, `SELECT count(*) FROM events`) }

// Heads returns the stored signatures, and with no key the heads of the logs that
// this clone appends to.
func (tx *Tx) Heads() ([]ledger.SignedHead, error) {
	var list []ledger.SignedHead
	err := tx.each(`SELECT log, seq, head, key, sig FROM signatures UNION ALL SELECT id, seq, head, '', NULL FROM logs WHERE role IS NOT NULL AND seq > 0 ORDER BY 1, 4`,
		nil, func(rows *sql.Rows) error {
			var h ledger.SignedHead
			err := rows.Scan(&h.Log, &h.Seq, &h.Hash, &h.Key, &h.Sig)
			list = append(list, h)
			return err
		})
	return list, err
}

// AddHead keeps a signature that the caller has checked.
func (tx *Tx) AddHead(h ledger.SignedHead) error {
	return tx.exec(`INSERT OR IGNORE INTO signatures VALUES (?, ?, ?, ?, ?)`, h.Log, h.Key, h.Seq, h.Hash, h.Sig)
}

// HasEvent reports whether the event with the given hash is stored.
func (tx *Tx) HasEvent(hash ledger.Hash) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM events WHERE hash = ?`, hash)
}

// Sessions returns every session, in the order of their numbers.
func (tx *Tx) Sessions() ([]StoredSession, error) { return tx.sessions(`1 ORDER BY n`) }

// CurrentTasks returns the task last worked on in a worktree, by branch.
func (tx *Tx) CurrentTasks(root string) (map[string]ledger.Hash, error) {
	tasks := map[string]ledger.Hash{}
	err := tx.each(`SELECT branch, task FROM worktrees WHERE root = ?`, []any{root}, func(rows *sql.Rows) error {
		var branch string
		var task ledger.Hash
		err := rows.Scan(&branch, &task)
		tasks[branch] = task
		return err
	})
	return tasks, err
}
