package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/store/fulltext"
)

// This file keeps the marks of erased text, and keeps that text out of the store.

// marksKey is where [Tx.LocalState] has the marks. The value is stored, so it must not change.
const marksKey = "marks of erased text"

// Erased returns the marks of all text that was erased in this clone.
func (tx *Tx) Erased() (*erasure.Set, error) {
	if tx.erasedRead {
		return tx.erased, nil
	}
	var marks []erasure.Mark
	if err := tx.LocalState(marksKey, &marks); err != nil {
		return nil, err
	}
	tx.erased, tx.erasedRead = erasure.NewSet(marks), true
	return tx.erased, nil
}

// ErasedStrings returns the marks of the strings that nothing in this clone may hold.
func (tx *Tx) ErasedStrings() (*erasure.Set, error) {
	all, err := tx.Erased()
	return all.Strings(), err
}

// AddMarks keeps marks, so that their text is not stored again. It erases nothing.
func (tx *Tx) AddMarks(marks []erasure.Mark) error {
	known, err := tx.Erased()
	if err != nil || len(marks) == 0 {
		return err
	}
	tx.erased = erasure.NewSet(slices.Concat(known.Marks(), marks))
	return tx.SetLocalState(marksKey, tx.erased.Marks())
}

// EraseFromTrail erases the texts of a redacted entry or step from all steps, now and from now on, as far as
// they are [erasure.Distinct]. With no texts it only finishes an erasure that was cut short, by clearing the journal.
func (tx *Tx) EraseFromTrail(texts []string) error {
	tx.db.MarkErased()
	known, err := tx.Erased()
	if err != nil {
		return err
	}
	roots, err := tx.Roots()
	if err != nil {
		return err
	}
	var marks []erasure.Mark
	for _, t := range erasure.Distinct(texts) {
		covered := len(erasure.Distinct([]string{known.Mask(t)})) == 0
		mark := erasure.NewMark(t, Nonce(), false)
		inEveryPath := erasure.NewSet([]erasure.Mark{mark}).Holds(roots...)
		if !covered && !inEveryPath {
			marks = append(marks, mark)
		}
	}
	if len(marks) == 0 {
		return nil
	}
	if err := tx.AddMarks(marks); err != nil {
		return err
	}
	return tx.MaskTrail()
}

// StepsHolding returns the steps that hold a marked text, and how many steps there are. It reads them all.
func (tx *Tx) StepsHolding(marks *erasure.Set) (holding []StoredStep, total int, err error) {
	err = tx.EachStep(func(s StoredStep) {
		total++
		if marks.Holds(s.Texts()...) {
			holding = append(holding, s)
		}
	})
	return holding, total, err
}

// MaskTrail erases all marked text from the steps, and from what is known of their sessions.
func (tx *Tx) MaskTrail() error {
	erased, err := tx.Erased()
	if err != nil {
		return err
	}
	steps, _, err := tx.StepsHolding(erased)
	if err != nil {
		return err
	}
	for _, s := range steps {
		if err := tx.rewriteStep(s.SessionN, s.Step); err != nil { // storing it masks it
			return err
		}
	}
	sessions, err := tx.Sessions()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		data := encode(s.Masked(erased.Mask))
		if data == encode(s.Session) {
			continue
		}
		tx.db.MarkErased()
		err := tx.exec(`UPDATE sessions SET data = ?, revision = revision + (revision > 0) WHERE n = ?`, data, s.N)
		if err != nil {
			return err
		}
	}
	return nil
}

// WithoutErased returns steps without any erased text. It does not change them.
func (tx *Tx) WithoutErased(steps []trail.Step) ([]trail.Step, error) {
	erased, err := tx.Erased()
	if err != nil || erased == nil {
		return steps, err
	}
	masked := make([]trail.Step, len(steps))
	for i, s := range steps {
		masked[i] = s.Masked(erased.Mask)
	}
	return masked, nil
}

// storedSession returns a session as the table sessions has it.
func (tx *Tx) storedSession(s trail.Session) (string, error) {
	erased, err := tx.Erased()
	return encode(s.Redacted().Masked(erased.Mask)), err
}

// EntriesHolding returns the entries that hold a marked text, or whose reasons do. It reads all bodies.
func (tx *Tx) EntriesHolding(marks *erasure.Set) ([]ledger.Record, error) {
	var ids []ledger.Hash
	seen := map[ledger.Hash]bool{}
	err := tx.db.Each(`SELECT data FROM bodies`, nil, func(rows *sql.Rows) error {
		var body sql.RawBytes
		if err := rows.Scan(&body); err != nil {
			return err
		}
		if id, texts := ledger.TextsOf(body); !seen[id] && marks.Holds(texts...) {
			seen[id] = true
			ids = append(ids, id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return tx.Lookup(ids...)
}

// MaskLocalTables erases the erased strings from the rest of what only this clone knows, such as the names
// of tasks, branches and files. It then builds the full-text indexes anew, which keep parts of deleted words.
func (tx *Tx) MaskLocalTables() error {
	erased, err := tx.ErasedStrings()
	if err != nil {
		return err
	}
	tx.db.MarkErased()
	if err := tx.maskLocalState(erased); err != nil {
		return err
	}
	if err := tx.deleteHolding(erased, "worktrees", "branch"); err != nil {
		return err
	}
	if err := tx.deleteHolding(erased, "manifests", "data"); err != nil {
		return err
	}
	for _, table := range []string{fulltext.LiveTable, fulltext.WithdrawnTable} {
		if err := tx.exec(`INSERT INTO ` + table + ` (` + table + `) VALUES ('rebuild')`); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) maskLocalState(erased *erasure.Set) error {
	const query = `SELECT key, data FROM watches WHERE key != ?`
	states, err := collect(tx, query, []any{marksKey}, func(rows *sql.Rows, row *[2]string) error {
		return rows.Scan(&row[0], &row[1])
	})
	if err != nil {
		return err
	}
	for _, row := range states {
		masked := string(erased.MaskJSON([]byte(row[1])))
		if masked == row[1] {
			continue
		}
		if err := tx.exec(`UPDATE watches SET data = ? WHERE key = ?`, masked, row[0]); err != nil {
			return err
		}
	}
	return nil
}

// deleteHolding deletes the rows of a table in which a column holds a marked text.
func (tx *Tx) deleteHolding(marks *erasure.Set, table, name string) error {
	values, err := column[string](tx, `SELECT `+name+` FROM `+table)
	if err != nil {
		return err
	}
	for _, value := range values {
		if !marks.Holds(value) {
			continue
		}
		if err := tx.exec(`DELETE FROM `+table+` WHERE CAST(`+name+` AS TEXT) = ?`, value); err != nil {
			return err
		}
	}
	return nil
}

// Compact writes the database in dir anew, which leaves no deleted text in the unused parts of its pages.
func Compact(ctx context.Context, dir string) error { return database.Vacuum(ctx, dir) }

// indexWithoutErased is [Tx.index], but stores no body that holds an erased string. Such an entry is redacted
// in this clone alone, in the name of the person who erased the string. Of such a reason only the reason is
// dropped, or anybody could have an entry erased by quoting the string about it.
func (tx *Tx) indexWithoutErased(events []ledger.Event, bodies [][]byte) error {
	erased, err := tx.ErasedStrings()
	if err != nil {
		return err
	}
	dropped := map[ledger.Hash]bool{}
	if erased != nil {
		bodies = slices.DeleteFunc(slices.Clone(bodies), func(body []byte) bool {
			_, texts := ledger.TextsOf(body)
			dropped[ledger.Sum(body)] = erased.Holds(texts...)
			return dropped[ledger.Sum(body)]
		})
	}
	if err := tx.index(events, bodies); err != nil {
		return err
	}
	for _, e := range events {
		if dropped[e.Reason] {
			err = tx.SetLocalState(droppedKey(e.Reason), true)
		}
		if err == nil && e.Op == ledger.OpAdd && dropped[e.Entry] {
			err = tx.redactHere(e.Entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func droppedKey(reason ledger.Hash) string { return "dropped reason " + string(reason) }

// wasDropped reports whether a reason was not stored because it held an erased string.
func (tx *Tx) wasDropped(reason ledger.Hash) (dropped bool) {
	_ = tx.LocalState(droppedKey(reason), &dropped) // on an error it counts as missing
	return dropped
}

func (tx *Tx) redactHere(id ledger.Hash) error {
	r, _, err := tx.Record(id)
	if err != nil || r.Status == ledger.Redacted {
		return err
	}
	tx.keptOut++
	redaction := ledger.Event{Op: ledger.OpRedact, Entry: id, Kind: r.Kind, Private: true}
	redaction.Time, redaction.Actor = time.Now(), ledger.Actor{Person: true}
	return tx.Append([]ledger.Event{redaction})
}

// KeptOut returns how many entries this transaction did not keep, since they held an erased string.
func (tx *Tx) KeptOut() int { return tx.keptOut }

// ErasedDigests returns the digests of the steps and the entries that were redacted here.
func (tx *Tx) ErasedDigests() ([]ledger.Hash, error) {
	return column[ledger.Hash](tx, `SELECT digest FROM erased`)
}

// AddErasedDigests adds to [Tx.ErasedDigests].
func (tx *Tx) AddErasedDigests(digests []ledger.Hash) error {
	return tx.exec(`INSERT OR IGNORE INTO erased SELECT value FROM json_each(?)`, encode(digests))
}
