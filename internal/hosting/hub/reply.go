package hub

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// A Reply is what a request was answered. It is committed with the request's events,
// so there is never one without the other.
type Reply struct {
	Fingerprint string // of what was asked
	Status      int
	Body        []byte // empty once a redaction in the project has erased it
}

// Reply returns the reply to the transaction's request, if one is kept and has not expired.
func (tx *Tx) Reply(now time.Time) (r Reply, found bool, err error) {
	const query = `SELECT fingerprint, status, body FROM replies WHERE project = $1 AND request = $2 AND expires > $3`
	row := tx.sql.QueryRowContext(tx.ctx, query, tx.project.ID, tx.request, now.UnixMilli())
	err = row.Scan(&r.Fingerprint, &r.Status, &r.Body)
	if errors.Is(err, sql.ErrNoRows) {
		return r, false, nil
	}
	return r, err == nil, err
}

// KeepReply stores the reply to the transaction's request.
func (tx *Tx) KeepReply(r Reply, expires time.Time) error {
	return tx.exec(`INSERT INTO replies VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (project, request) DO UPDATE SET
		fingerprint = excluded.fingerprint, status = excluded.status, body = excluded.body, expires = excluded.expires`,
		tx.request, r.Fingerprint, r.Status, r.Body, expires.UnixMilli())
}

// Sweep deletes the replies and the sign-ins that have expired.
func (h *Hub) Sweep(ctx context.Context, now time.Time) error {
	_, err := h.writer.ExecContext(ctx, `DELETE FROM replies WHERE expires <= $1`, now.UnixMilli())
	if err != nil {
		return err
	}
	_, err = h.writer.ExecContext(ctx, `DELETE FROM signins WHERE expires <= $1`, now.UnixMilli())
	return err
}
