package hub

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// A SignIn is who a browser has shown itself to be: the holder of a token, or else
// the subject of an OIDC issuer, with the grants that it gave them then.
type SignIn struct {
	Token   Token
	Subject string
	Grants  []string
	Name    string // of the subject, if the issuer has given one
}

// SignIn keeps s until a time, and returns the secret that stands for it.
func (h *Hub) SignIn(ctx context.Context, s SignIn, expires time.Time) (secret string, err error) {
	if s.Name != "" {
		if err := h.SetAccountName(ctx, s.Subject, s.Name); err != nil {
			return "", err
		}
	}
	secret = randomHex(32)
	_, err = h.writer.ExecContext(ctx, `INSERT INTO signins VALUES ($1, $2, $3, $4, $5)`,
		digest(secret), s.Token.ID, s.Subject, strings.Join(s.Grants, " "), expires.UnixMilli())
	return secret, err
}

// SignedIn returns the sign-in with a secret, unless it or its token has ended.
func (h *Hub) SignedIn(ctx context.Context, secret string, now time.Time) (s SignIn, valid bool, err error) {
	var token, grants string
	err = h.db.QueryRowContext(ctx, `SELECT token, subject, grants FROM signins WHERE hash = $1 AND expires > $2`,
		digest(secret), now.UnixMilli()).Scan(&token, &s.Subject, &grants)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return s, false, nil
	case err != nil:
		return s, false, err
	case token != "":
		s.Token, valid, err = h.validToken(ctx, "id", token, now)
		return s, valid, err
	}
	s.Grants = strings.Fields(grants)
	s.Name, err = h.AccountName(ctx, s.Subject)
	return s, err == nil, err
}

// SignOut ends the sign-in with a secret, if there is one.
func (h *Hub) SignOut(ctx context.Context, secret string) error {
	_, err := h.writer.ExecContext(ctx, `DELETE FROM signins WHERE hash = $1`, digest(secret))
	return err
}
