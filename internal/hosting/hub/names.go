package hub

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// This file keeps what events do not say: the names of OIDC accounts, and who pushed a clone's events.
// Both are only shown, and give no authority.

// OIDCName stands in events where a token's name would, for a caller whom an OIDC issuer vouches for.
const OIDCName = "oidc"

// AccountID returns what stands for the account of an issuer's subject.
func AccountID(subject string) string { return OIDCName + "/" + subject }

// AccountName returns the name of an issuer's subject, or "" if none is known.
func (h *Hub) AccountName(ctx context.Context, subject string) (name string, err error) {
	err = h.db.QueryRowContext(ctx, `SELECT name FROM accounts WHERE subject = $1`, subject).Scan(&name)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return name, err
}

// SetAccountName gives an issuer's subject a name, in place of any earlier one.
func (h *Hub) SetAccountName(ctx context.Context, subject, name string) error {
	const upsert = `INSERT INTO accounts VALUES ($1, $2) ON CONFLICT (subject) DO UPDATE SET name = excluded.name`
	_, err := h.writer.ExecContext(ctx, upsert, subject, name)
	return err
}

// SetSender notes who pushed a log's events from a position on: a token's name, or an [AccountID].
func (tx *Tx) SetSender(from ledger.Position, sender string) error {
	const latest = `SELECT sender FROM senders WHERE project = $1 AND log = $2 ORDER BY seq DESC LIMIT 1`
	var last string
	err := tx.sql.QueryRowContext(tx.ctx, latest, tx.project.ID, from.Log).Scan(&last)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if last == sender {
		return nil
	}
	return tx.exec(`INSERT INTO senders VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, from.Log, from.Seq, sender)
}

// Names says who is behind the events of one project.
type Names struct {
	accounts map[string]string   // by [AccountID]
	senders  map[string][]sender // by log, in the order of their events
}

type sender struct {
	log, name string
	from      int64
}

// Names returns those of a project, as they are now.
func (h *Hub) Names(ctx context.Context, p Project) (Names, error) {
	n := Names{accounts: map[string]string{}, senders: map[string][]sender{}}
	scanAccount := func(rows *sql.Rows, a *[2]string) error { return rows.Scan(&a[0], &a[1]) }
	accounts, err := list(ctx, h.db, scanAccount, `SELECT subject, name FROM accounts`)
	if err != nil {
		return n, err
	}
	for _, a := range accounts {
		n.accounts[AccountID(a[0])] = a[1]
	}
	scanSender := func(rows *sql.Rows, s *sender) error { return rows.Scan(&s.log, &s.from, &s.name) }
	const inOrder = `SELECT log, seq, sender FROM senders WHERE project = $1 ORDER BY seq`
	senders, err := list(ctx, h.db, scanSender, inOrder, p.ID)
	for _, s := range senders {
		n.senders[s.log] = append(n.senders[s.log], s)
	}
	return n, err
}

// Caller returns the name of the account or the reviewer's token that an actor stands for, or "".
func (n Names) Caller(a ledger.Actor) string {
	name, _, isReviewer := strings.Cut(a.Session, "/")
	switch {
	case !a.Person && a.Client == OIDCName:
		return n.shown(AccountID(a.Session))
	case !a.Person || !isReviewer:
		return ""
	case name == OIDCName:
		return n.shown(a.Session)
	}
	return name
}

// Sender returns the name of whoever pushed an event, or "" if nobody is known to have.
func (n Names) Sender(at ledger.Position) string {
	for _, s := range slices.Backward(n.senders[at.Log]) {
		if s.from <= at.Seq {
			return n.shown(s.name)
		}
	}
	return ""
}

func (n Names) shown(id string) string { return cmp.Or(n.accounts[id], id) }
