package store

import (
	"database/sql"
	"math"
	"slices"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/archive"
	"github.com/baton/baton/internal/local/store/database"
)

// A StoredStep is a step, with its Ref set, and the session that it is of.
type StoredStep struct {
	trail.Step
	Client, SessionKey string
	SessionN           int64
}

// Conceal makes tx mask secrets in the steps that it saves, and in those that it loads to be shown.
// It calls known only if there are such steps.
func (tx *Tx) Conceal(known func() *secret.Known) { tx.secrets = known }

// conceal masks steps in place.
func (tx *Tx) conceal(steps []trail.Step) {
	if tx.secrets != nil && len(steps) > 0 {
		trail.Conceal(steps, tx.secrets())
	}
}

// Steps returns the steps of session number n, in order.
func (tx *Tx) Steps(n int64) ([]trail.Step, error) {
	count, err := one[int](tx, `SELECT count(*) FROM steps WHERE session = ?`, n)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return tx.archived(n, 1, math.MaxInt)
	}
	return tx.steps(count, `session = ? ORDER BY seq`, n)
}

// StepsBetween returns those of session number n from one seq to another, in order.
func (tx *Tx) StepsBetween(n int64, first, last int) ([]trail.Step, error) {
	steps, err := tx.steps(0, `session = ? AND seq BETWEEN ? AND ? ORDER BY seq`, n, first, last)
	if err != nil || len(steps) > 0 {
		return steps, err
	}
	return tx.archived(n, first, last)
}

// RewindsAfter returns the rewinds of session number n beyond a seq, in order. It finds none in the archive.
func (tx *Tx) RewindsAfter(n int64, seq int) ([]trail.Step, error) {
	return tx.steps(0, `n IN (SELECT n FROM steps INDEXED BY steps_landmarks WHERE session = ? AND seq > ?
		AND `+landmark+`) AND data ->> 'kind' = 'rewind' ORDER BY seq`, n, seq)
}

// EachStep calls take with every step as it is stored, archived ones too. They have only their Ref and number.
func (tx *Tx) EachStep(take func(StoredStep)) error {
	labelled := func(n int64, s trail.Step) {
		s.Ref = trail.StepRef(n, s.Seq)
		take(StoredStep{Step: s, SessionN: n})
	}
	err := tx.db.Each(`SELECT session, data FROM steps ORDER BY session, seq`, nil, func(rows *sql.Rows) error {
		var n int64
		var data sql.RawBytes
		if err := rows.Scan(&n, &data); err != nil {
			return err
		}
		var s trail.Step
		if err := database.Decode(data, &s); err != nil {
			return err
		}
		labelled(n, s)
		return nil
	})
	if err != nil {
		return err
	}
	return archive.Each(tx.db, labelled)
}

// steps makes room for the number expected, since a long session's are too large to copy often.
func (tx *Tx) steps(expected int, where string, args ...any) ([]trail.Step, error) {
	steps := slices.Grow([]trail.Step(nil), expected)
	err := tx.db.Each(`SELECT data FROM steps WHERE `+where, args, func(rows *sql.Rows) error {
		var data sql.RawBytes
		if err := rows.Scan(&data); err != nil {
			return err
		}
		steps = append(steps, trail.Step{})
		return database.Decode(data, &steps[len(steps)-1])
	})
	tx.conceal(steps)
	return steps, err
}

// Step returns one step of the session with the given key, if the trail has it.
func (tx *Tx) Step(key string, seq int) (StoredStep, bool, error) {
	return first(tx.shownSteps(`key = ? AND seq = ?`, key, seq))
}

// These must be written as in the partial indexes of steps, or SQLite will not use those.
const (
	landmark = `(data ->> 'kind' IN ('turn', 'marker', 'rewind', 'plan', 'subagent')
		OR data ->> 'outcome' = 'running')`
	turningPoint = `steps.data ->> 'kind' IN ('summary', 'stop', 'marker')`
)

// SomeSteps returns, in order, the latest steps of session number n. Before them it puts the first and
// the last few of the earlier landmarks: steps such as the user's turns, and commands that still run.
// Its cost does not grow with the length of the session, beyond [MostArchived] steps.
func (tx *Tx) SomeSteps(n int64, latest int) ([]trail.Step, error) {
	steps, err := tx.steps(latest, `session = ? ORDER BY seq DESC LIMIT ?`, n, latest)
	if err == nil && len(steps) == 0 {
		return tx.archived(n, 1, math.MaxInt)
	}
	slices.Reverse(steps)
	if err != nil || len(steps) < latest {
		return steps, err
	}
	const landmarks = `SELECT n FROM steps INDEXED BY steps_landmarks
		WHERE session = ?1 AND ` + landmark + ` ORDER BY seq`
	earlier, err := tx.steps(0, `n IN (SELECT * FROM (`+landmarks+` LIMIT ?2 / 10)
			UNION SELECT * FROM (`+landmarks+` DESC LIMIT ?2 / 3))
		AND +seq < ?3 ORDER BY seq`, n, latest, steps[0].Seq)
	return append(earlier, steps...), err
}

// CompactedAfter reports whether the session with the given key has a compaction beyond a step.
func (tx *Tx) CompactedAfter(key string, seq int) (bool, error) {
	return one[bool](tx, `SELECT 1 FROM steps INDEXED BY steps_turning_points
		WHERE session = (SELECT n FROM sessions WHERE key = ?) AND seq > ?
		AND `+turningPoint+` AND data ->> 'kind' = 'summary' AND data ->> 'key' = ? LIMIT 1`,
		key, seq, trail.Compaction)
}

// LastChanges returns the latest steps of session number n that name files to change, newest first.
func (tx *Tx) LastChanges(n int64, limit int) ([]trail.Step, error) {
	return tx.steps(0, `session = ? AND instr(data, '"files":[') ORDER BY seq DESC LIMIT ?`, n, limit)
}

// shownSteps is [Tx.storedSteps] without the known secrets.
func (tx *Tx) shownSteps(where string, args ...any) ([]StoredStep, error) {
	steps, err := tx.storedSteps(where, args...)
	for i := 0; tx.secrets != nil && i < len(steps); i++ {
		steps[i].Conceal(tx.secrets())
	}
	return steps, err
}

// storedSteps returns steps just as they are stored.
func (tx *Tx) storedSteps(where string, args ...any) ([]StoredStep, error) {
	query := `SELECT session, client, key, steps.data FROM steps JOIN sessions ON sessions.n = session
		WHERE ` + where
	return collect(tx, query, args, func(rows *sql.Rows, s *StoredStep) error {
		var data []byte
		if err := rows.Scan(&s.SessionN, &s.Client, &s.SessionKey, &data); err != nil {
			return err
		}
		err := database.Decode(data, &s.Step)
		s.Ref = trail.StepRef(s.SessionN, s.Seq)
		return err
	})
}
