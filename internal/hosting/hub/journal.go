package hub

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// A Journal is a machine's copy of the notes of every project that it has served. It is an
// SQLite file that must lie outside all that is restored from a backup. Projects are known by
// their random ids, so the servers of several databases can share one, as can processes.
// It is safe for concurrent use.
type Journal struct {
	file *Hub // only its connections are used
	path string
}

const journalSchema = `
CREATE TABLE IF NOT EXISTS notes (
	n       INTEGER PRIMARY KEY,
	project TEXT NOT NULL,
	hash    TEXT NOT NULL,
	token   TEXT NOT NULL,
	data    TEXT NOT NULL,
	held    BOOLEAN NOT NULL, -- by the hub; false only within a transaction
	UNIQUE (project, hash)
);
CREATE INDEX IF NOT EXISTS notes_lost ON notes (project, n) WHERE NOT held;
-- A hub whose notes lead through a project's mark has all that the journal has.
CREATE TABLE IF NOT EXISTS marks (project TEXT PRIMARY KEY, seq INTEGER NOT NULL, chain TEXT NOT NULL);`

// OpenJournal opens the journal at a path, and creates it if need be.
func OpenJournal(ctx context.Context, path string) (*Journal, error) {
	file, err := openSQLite(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the journal %s: %w", path, err)
	}
	file.db.SetMaxOpenConns(maxConnections)
	file.db.SetMaxIdleConns(maxConnections)
	if _, err := file.writer.ExecContext(ctx, journalSchema); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the journal %s: %w", path, err), file.Close())
	}
	return &Journal{file: file, path: path}, nil
}

// Close ends the connections.
func (j *Journal) Close() error { return j.file.Close() }

// Mark returns the place up to which the journal has a project's notes.
func (j *Journal) Mark(ctx context.Context, p Project) (Mark, error) {
	return markOf(ctx, j.file.db, p)
}

func markOf(ctx context.Context, q querier, p Project) (Mark, error) {
	var m Mark
	err := q.QueryRowContext(ctx, `SELECT seq, chain FROM marks WHERE project = $1`, p.ID).Scan(&m.Seq, &m.Chain)
	if errors.Is(err, sql.ErrNoRows) {
		return m, nil
	}
	return m, err
}

// Marks returns the mark of each project, by id.
func (j *Journal) Marks(ctx context.Context) (map[string]Mark, error) {
	marks := map[string]Mark{}
	scan := func(rows *sql.Rows, m *Mark) error {
		var project string
		err := rows.Scan(&project, &m.Seq, &m.Chain)
		marks[project] = *m
		return err
	}
	_, err := list(ctx, j.file.db, scan, `SELECT project, seq, chain FROM marks`)
	return marks, err
}

// Revoked reports whether the journal knows a token to be revoked.
func (j *Journal) Revoked(ctx context.Context, t Token) (bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM notes WHERE project = $1 AND hash = $2)`
	var revoked bool
	err := j.file.db.QueryRowContext(ctx, query, t.Project.ID, string(Note{Token: t.ID}.hash())).Scan(&revoked)
	return revoked, err
}

// Sync gives the journal and a hub each the notes of a project that it lacks, durably. written are
// notes that the caller has just committed, which the hub may have lost already. The caller
// must not hold the project's lock.
func (j *Journal) Sync(ctx context.Context, h *Hub, p Project, written ...Note) error {
	err := j.file.transact(ctx, func(tx *sql.Tx) error {
		s := journalSync{ctx: ctx, tx: tx, hub: h, project: p}
		return s.run(written)
	})
	if err != nil {
		return fmt.Errorf("cannot bring the journal %s and the database into step: %w", j.path, err)
	}
	return nil
}

// A journalSync is one [Journal.Sync], within its transaction on the journal.
type journalSync struct {
	ctx     context.Context
	tx      *sql.Tx
	hub     *Hub
	project Project
}

func (s journalSync) run(written []Note) error {
	const selectLost = `SELECT token, data FROM notes WHERE project = $1 AND NOT held ORDER BY n`
	if err := s.copyNew(); err != nil {
		return err
	}
	if err := s.add(written, false); err != nil {
		return err
	}
	for {
		lost, err := list(s.ctx, s.tx, scanNote, selectLost, s.project.ID)
		if err != nil || len(lost) == 0 {
			return err
		}
		if err := s.hub.putBack(s.ctx, s.project, lost); err != nil {
			return err
		}
		if err := s.copyNew(); err != nil {
			return err
		}
	}
}

// copyNew copies the hub's notes after the mark. If they do not lead through the mark, it goes
// through all of them, so that only those which the hub has lost are left as not held.
func (s journalSync) copyNew() error {
	mark, err := markOf(s.ctx, s.tx, s.project)
	if err != nil {
		return err
	}
	whole, err := holds(s.ctx, s.hub.db, s.project, mark)
	if err != nil {
		return err
	}
	if !whole {
		mark = Mark{}
		if err := s.exec(`UPDATE notes SET held = false WHERE project = $1`); err != nil {
			return err
		}
	}
	for {
		notes, err := s.hub.notesAfter(s.ctx, s.project, mark)
		if err != nil {
			return err
		}
		if len(notes) == 0 {
			break
		}
		if err := s.add(notes, true); err != nil {
			return err
		}
		for _, n := range notes {
			mark = mark.after(n)
		}
	}
	return s.exec(`INSERT INTO marks VALUES ($1, $2, $3) ON CONFLICT (project)
		DO UPDATE SET seq = excluded.seq, chain = excluded.chain WHERE chain != excluded.chain`,
		mark.Seq, string(mark.Chain))
}

func (s journalSync) add(notes []Note, held bool) error {
	const upsert = `INSERT INTO notes (project, hash, token, data, held) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (project, hash) DO UPDATE SET held = true WHERE excluded.held`
	for _, n := range notes {
		if err := s.exec(upsert, string(n.hash()), n.Token, n.Data, held); err != nil {
			return err
		}
	}
	return nil
}

// exec runs a statement on the journal whose first argument is the project.
func (s journalSync) exec(query string, args ...any) error {
	_, err := s.tx.ExecContext(s.ctx, query, append([]any{s.project.ID}, args...)...)
	return err
}
