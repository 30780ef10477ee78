package hub

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// A Project is one ledger. Its id is random, so a cache of it is never
// mistaken for that of a project with the same name in another database.
type Project struct {
	ID   string `json:"-"`
	Name string `json:"name"`
}

func randomHex(bytes int) string {
	b := make([]byte, bytes)
	_, _ = rand.Read(b) // it never fails
	return hex.EncodeToString(b)
}

// checkName accepts what is safe in a URL, a claim and an event.
func checkName(of, name string) error {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789._-"
	if name == "" || len(name) > 64 || strings.Trim(name, alphabet) != "" || strings.ContainsAny(name[:1], "._-") {
		return ledger.Invalidf("a %s's name is 1 to 64 lower-case letters, digits, dots, hyphens and underscores, "+
			"and starts with a letter or a digit", of)
	}
	return nil
}

// CreateProject makes a project with its first events, or neither.
func (h *Hub) CreateProject(ctx context.Context, name string, first Batch) (Project, error) {
	if err := checkName("project", name); err != nil {
		return Project{}, err
	}
	p := Project{ID: randomHex(8), Name: name}
	return p, h.transact(ctx, func(tx *sql.Tx) error {
		const insert = `INSERT INTO projects (id, name, seq, head) VALUES ($1, $2, 0, '')
			ON CONFLICT (name) DO NOTHING`
		made, err := changed(tx.ExecContext(ctx, insert, p.ID, name))
		if err != nil {
			return err
		}
		if !made {
			return ledger.Refusedf("there is already a project called %s; choose another name", name)
		}
		return (&Tx{hub: h, ctx: ctx, sql: tx, project: p}).Append(first)
	})
}

// Project returns the project with a name.
func (h *Hub) Project(ctx context.Context, name string) (Project, error) {
	p := Project{Name: name}
	if err := checkName("project", name); err != nil {
		return p, err
	}
	err := h.db.QueryRowContext(ctx, `SELECT id FROM projects WHERE name = $1`, name).Scan(&p.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return p, ledger.NotFoundf("there is no project called %s in this database; "+
			"baton serve project list shows them", name)
	}
	return p, err
}

// Projects returns all projects, by name.
func (h *Hub) Projects(ctx context.Context) ([]Project, error) {
	scan := func(rows *sql.Rows, p *Project) error { return rows.Scan(&p.ID, &p.Name) }
	return list(ctx, h.db, scan, `SELECT id, name FROM projects ORDER BY name`)
}
