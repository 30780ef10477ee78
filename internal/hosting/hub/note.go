package hub

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// followTimeout limits a query for notes, which may be made with no request's deadline.
// A connection to a database that has failed over may never answer.
const followTimeout = 10 * time.Second

// A Note is something that a restore must not undo. It is committed with the write that it is
// about, and copied to each replica's [Journal]. It holds no free text, so it never needs erasing.
type Note struct {
	Token string // the id of a token that is revoked
	Data  string // or else a fact of the ledger, which the hub does not read
}

func (n Note) hash() ledger.Hash { return ledger.Sum([]byte(n.Token + "\n" + n.Data)) }

func scanNote(rows *sql.Rows, n *Note) error { return rows.Scan(&n.Token, &n.Data) }

// A Mark is a place in a project's notes: how many come before it, and their digest.
type Mark struct {
	Seq   int64
	Chain ledger.Hash
}

func (m Mark) after(n Note) Mark {
	return Mark{Seq: m.Seq + 1, Chain: ledger.Sum([]byte(m.Chain + n.hash()))}
}

// holds reports whether a project's notes lead through a mark.
func holds(ctx context.Context, q querier, p Project, m Mark) (bool, error) {
	if m.Seq == 0 {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	var chain ledger.Hash
	err := q.QueryRowContext(ctx, `SELECT chain FROM notes WHERE project = $1 AND seq = $2`, p.ID, m.Seq).Scan(&chain)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return chain == m.Chain, err
}

// notesAfter returns the next few of a project's notes.
func (h *Hub) notesAfter(ctx context.Context, p Project, m Mark) ([]Note, error) {
	const query = `SELECT token, data FROM notes WHERE project = $1 AND seq > $2 ORDER BY seq LIMIT 1000`
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	return list(ctx, h.db, scanNote, query, p.ID, m.Seq)
}

// Holds reports whether the project has all the notes up to a mark.
func (tx *Tx) Holds(m Mark) (bool, error) {
	if m == tx.state.Notes {
		return true, nil
	}
	return holds(tx.ctx, tx.sql, tx.project, m)
}

// Noted returns the notes that the transaction has added.
func (tx *Tx) Noted() []Note { return tx.noted }

// addNotes stores the notes that are new, and revokes the tokens that they name.
func (tx *Tx) addNotes(notes []Note) error {
	const insert = `INSERT INTO notes VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (project, hash) DO NOTHING`
	before := tx.state.Notes
	for _, n := range notes {
		next := tx.state.Notes.after(n)
		added, err := changed(tx.sql.ExecContext(tx.ctx, insert,
			tx.project.ID, next.Seq, string(n.hash()), n.Token, n.Data, string(next.Chain)))
		if err != nil {
			return err
		}
		if added {
			tx.state.Notes = next
			tx.noted = append(tx.noted, n)
		}
		if n.Token == "" {
			continue
		}
		if err := tx.exec(`UPDATE tokens SET revoked = true WHERE project = $1 AND id = $2`, n.Token); err != nil {
			return err
		}
	}
	if tx.state.Notes == before {
		return nil
	}
	return tx.exec(`UPDATE projects SET note_seq = $2, note_chain = $3 WHERE id = $1`,
		tx.state.Notes.Seq, string(tx.state.Notes.Chain))
}

// putBack adds notes that the project has lost, for the next writer to redo.
func (h *Hub) putBack(ctx context.Context, p Project, lost []Note) error {
	tx, err := h.Lock(ctx, p, "")
	if err != nil {
		return err
	}
	defer tx.Release()
	first := tx.state.Notes.Seq + 1
	if err := tx.addNotes(lost); err != nil {
		return err
	}
	if len(tx.noted) == 0 { // another replica was first
		return nil
	}
	if err := tx.exec(`UPDATE projects SET redo = $2 WHERE id = $1 AND redo = 0`, first); err != nil {
		return err
	}
	return tx.Commit()
}

// TakeRedo returns, in order, the notes that were put back after a restore. The caller must
// write their events before it commits.
func (tx *Tx) TakeRedo() ([]Note, error) {
	if !tx.state.Redo {
		return nil, nil
	}
	const query = `SELECT token, data FROM notes
		WHERE project = $1 AND seq >= (SELECT redo FROM projects WHERE id = $1) ORDER BY seq`
	notes, err := list(tx.ctx, tx.sql, scanNote, query, tx.project.ID)
	if err != nil {
		return nil, err
	}
	tx.state.Redo = false
	return notes, tx.exec(`UPDATE projects SET redo = 0 WHERE id = $1`)
}
