package hub

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// A Role is what a caller may do in a project.
type Role string

// The roles. Each may do all that those before it may.
const (
	Reader   Role = "reader"
	Agent    Role = "agent"
	Reviewer Role = "reviewer"
	Admin    Role = "admin"
)

// Roles returns the roles, the least first.
func Roles() []Role { return []Role{Reader, Agent, Reviewer, Admin} }

// Includes reports whether r is a role, and may do all that other may.
func (r Role) Includes(other Role) bool {
	rank := slices.Index(Roles(), r)
	return rank >= 0 && rank >= slices.Index(Roles(), other)
}

// TokenPrefix starts every token's secret.
const TokenPrefix = "baton_"

// The days for which a token is valid.
const (
	DefaultDays = 90
	maxDays     = 3650
)

// A Token gives a role in one project.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Role    Role      `json:"role"` // reader, agent, reviewer or admin
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
	Revoked bool      `json:"revoked"`
	// Secret is known only when the token is made. The server keeps its hash.
	Secret  string  `json:"secret,omitempty"`
	Project Project `json:"-"`
}

// CreateToken makes a token that is valid for some days from now.
func (h *Hub) CreateToken(
	ctx context.Context, p Project, name string, role Role, now time.Time, days int,
) (Token, error) {
	if err := checkName("token", name); err != nil {
		return Token{}, err
	}
	switch {
	case !role.Includes(Reader):
		return Token{}, ledger.Invalidf("unknown role %q; use reader, agent, reviewer or admin", role)
	case days < 1 || days > maxDays:
		return Token{}, ledger.Invalidf("a token is valid for 1 to %d days", maxDays)
	}
	now = now.UTC().Truncate(time.Millisecond)
	t := Token{
		ID:      randomHex(6),
		Name:    name,
		Role:    role,
		Created: now,
		Expires: now.AddDate(0, 0, days),
		Secret:  TokenPrefix + randomHex(32),
		Project: p,
	}
	_, err := h.writer.ExecContext(ctx, `INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7, false)`,
		t.ID, digest(t.Secret), p.ID, name, string(role), t.Created.UnixMilli(), t.Expires.UnixMilli())
	return t, err
}

// digest needs no salt or stretching, since a secret is 256 random bits.
func digest(secret string) string { return string(ledger.Sum([]byte(secret))) }

// Authenticate returns the token with a secret, unless it has expired or is revoked.
func (h *Hub) Authenticate(ctx context.Context, secret string, now time.Time) (t Token, valid bool, err error) {
	return h.validToken(ctx, "hash", digest(secret), now)
}

func (h *Hub) validToken(ctx context.Context, column, value string, now time.Time) (t Token, valid bool, err error) {
	found, err := h.tokens(ctx, `t.`+column+` = $1 AND t.expires > $2 AND NOT t.revoked`, value, now.UnixMilli())
	if len(found) == 0 {
		return t, false, err
	}
	return found[0], true, err
}

// Tokens returns all of a project's, newest first.
func (h *Hub) Tokens(ctx context.Context, p Project) ([]Token, error) {
	return h.tokens(ctx, `t.project = $1 ORDER BY t.created DESC, t.id`, p.ID)
}

// RevokeToken ends one of a project's tokens, from the next request on. The caller should then
// pass its [Note] to [Journal.Sync].
func (h *Hub) RevokeToken(ctx context.Context, p Project, id string) (Token, error) {
	// The error does not repeat id, in case the user gave a secret by mistake.
	notFound := ledger.NotFoundf("the project %s has no token with that id; list its tokens to find the id", p.Name)
	if !ledger.IsHex(id) {
		return Token{}, notFound
	}
	found, err := h.tokens(ctx, `t.project = $1 AND t.id = $2`, p.ID, id)
	if err != nil {
		return Token{}, err
	}
	if len(found) == 0 {
		return Token{}, notFound
	}
	tx, err := h.Lock(ctx, p, "")
	if err != nil {
		return Token{}, err
	}
	defer tx.Release()
	if err := tx.addNotes([]Note{{Token: id}}); err != nil {
		return Token{}, err
	}
	found[0].Revoked = true
	return found[0], tx.Commit()
}

func (h *Hub) tokens(ctx context.Context, where string, args ...any) ([]Token, error) {
	query := `SELECT t.id, t.name, t.role, t.created, t.expires, t.revoked, p.id, p.name
		FROM tokens t JOIN projects p ON p.id = t.project WHERE ` + where
	return list(ctx, h.db, scanToken, query, args...)
}

func scanToken(rows *sql.Rows, t *Token) error {
	var created, expires int64
	err := rows.Scan(&t.ID, &t.Name, &t.Role, &created, &expires, &t.Revoked, &t.Project.ID, &t.Project.Name)
	if err != nil {
		return err
	}
	t.Created = time.UnixMilli(created).UTC()
	t.Expires = time.UnixMilli(expires).UTC()
	return nil
}
