package hub

import (
	"context"
	"database/sql"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// A State says how far a project has come.
type State struct {
	End   store.Cursor // the place of its latest event
	Chain ledger.Hash  // the digest of all its events
	Late  ledger.Hash  // the digest of the bodies that came after their events; see [Tx.Supply]
	Notes Mark         // the place after its latest note
	Redo  bool         // a journal has put notes back; see [Tx.TakeRedo]
	// Instance changes when PostgreSQL restarts, fails over or is restored. On SQLite it is "".
	Instance string
}

// selectState selects the [State] of each project p, and then its id and name.
func (h *Hub) selectState() string {
	instance := `''`
	if h.postgres {
		instance = `pg_postmaster_start_time()::text || p.tableoid::text`
	}
	return `SELECT p.seq, p.head, coalesce((SELECT chain FROM events WHERE project = p.id AND seq = p.seq), ''),
		p.late, p.note_seq, p.note_chain, p.redo > 0, ` + instance + `, p.id, p.name FROM projects p`
}

// A ProjectState is a project with its state.
type ProjectState struct {
	Project
	State
}

func (s *ProjectState) columns() []any {
	return []any{
		&s.End.Seq, &s.End.Hash, &s.Chain, &s.Late, &s.Notes.Seq, &s.Notes.Chain, &s.Redo, &s.Instance, &s.ID, &s.Name,
	}
}

// State returns the state of a project.
func (h *Hub) State(ctx context.Context, p Project) (State, error) { return h.state(ctx, h.db, p) }

func (h *Hub) state(ctx context.Context, q querier, p Project) (State, error) {
	var s ProjectState
	err := q.QueryRowContext(ctx, h.selectState()+` WHERE p.id = $1`, p.ID).Scan(s.columns()...)
	return s.State, err
}

// States returns the state of every project.
func (h *Hub) States(ctx context.Context) ([]ProjectState, error) {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	scan := func(rows *sql.Rows, s *ProjectState) error { return rows.Scan(s.columns()...) }
	return list(ctx, h.db, scan, h.selectState())
}
