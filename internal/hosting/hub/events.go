package hub

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// ErrDiverged says that a project's events do not lead through a cursor, as when
// the database was restored from a backup.
var ErrDiverged = errors.New("the project has no such event at that place")

// A Batch is what one write adds to a project. The caller has validated it.
type Batch struct {
	Events []ledger.Event
	Bodies [][]byte
	Heads  []ledger.SignedHead
	// Erase names bodies to erase, and never to store again.
	Erase []ledger.Hash
}

// A Page is a run of a project's events, with those of their bodies that are not erased.
type Page struct {
	Events []ledger.Event
	Bodies [][]byte
	End    store.Cursor
	Full   bool // it reached a limit, so there may be more
}

// fullPage is the size of entries at which a page ends early, since one value can be that large.
const fullPage = ledger.MaxVersion

// End returns the place of a project's latest event.
func (h *Hub) End(ctx context.Context, p Project) (c store.Cursor, err error) {
	err = h.db.QueryRowContext(ctx, `SELECT seq, head FROM projects WHERE id = $1`, p.ID).Scan(&c.Seq, &c.Hash)
	return c, err
}

// Extend returns the digest of a run of events with more after it. That of none is "".
func Extend(chain ledger.Hash, events ...ledger.Event) ledger.Hash {
	for _, e := range events {
		chain = ledger.Sum([]byte(chain + e.Hash))
	}
	return chain
}

// After returns the cursor after a project's first seq events, or [ErrDiverged] if chain is not
// their digest. The last one's hash would not do: after a restore, clones send the lost events
// in another order, and it may land in its old place.
func (h *Hub) After(ctx context.Context, p Project, seq int64, chain ledger.Hash) (c store.Cursor, err error) {
	if seq == 0 {
		return c, nil
	}
	err = h.db.QueryRowContext(ctx, `SELECT seq, hash FROM events WHERE project = $1 AND seq = $2 AND chain = $3`, p.ID, seq, string(chain)).Scan(&c.Seq, &c.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrDiverged
	}
	return c, err
}

// Since returns up to limit of the events after a cursor, whose zero value is the start.
func (h *Hub) Since(ctx context.Context, p Project, after store.Cursor, limit int) (Page, error) {
	return since(ctx, h.db, p, after, limit)
}

func since(ctx context.Context, q querier, p Project, after store.Cursor, limit int) (Page, error) {
	type row struct {
		store.Cursor
		data, body, reason []byte
	}
	rows, err := list(ctx, q, func(r *sql.Rows, v *row) error { return r.Scan(&v.Seq, &v.Hash, &v.data, &v.body, &v.reason) },
		`SELECT seq, hash, data, (SELECT data FROM bodies WHERE project = $1 AND hash = e.body AND e.seq > $2), (SELECT data FROM bodies WHERE project = $1 AND hash = e.reason)
		FROM (SELECT v.*, sum((SELECT length(data) FROM bodies WHERE project = $1 AND hash = v.body AND v.seq > $2))
				OVER (ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
			FROM events v WHERE project = $1 AND seq BETWEEN $2 AND $3) e
		WHERE coalesce(earlier, 0) < $4 ORDER BY seq`, p.ID, after.Seq, after.Seq+int64(limit), fullPage)
	if err != nil {
		return Page{}, err
	}
	if after.Seq > 0 {
		if len(rows) == 0 || rows[0].Cursor != after {
			return Page{}, ErrDiverged
		}
		rows = rows[1:]
	}
	page, size := Page{End: after}, 0
	for _, r := range rows {
		e, err := ledger.ParseEvent(r.data)
		if err != nil || e.Hash != r.Hash || r.Seq != page.End.Seq+1 {
			return Page{}, fmt.Errorf("event %d of the project %s is damaged or missing; restore the database from a backup", page.End.Seq+1, p.Name)
		}
		page.Events, page.End = append(page.Events, e), r.Cursor
		size += len(r.body)
		page.Full = len(page.Events) == limit || size >= fullPage
		for _, body := range [][]byte{r.body, r.reason} {
			if len(body) > 0 {
				page.Bodies = append(page.Bodies, body)
			}
		}
	}
	return page, nil
}

// Heads returns the latest signed head of each of a project's logs, by each key.
func (h *Hub) Heads(ctx context.Context, p Project) ([]ledger.SignedHead, error) {
	return list(ctx, h.db, func(r *sql.Rows, s *ledger.SignedHead) error { return r.Scan(&s.Log, &s.Key, &s.Seq, &s.Hash, &s.Sig) },
		`SELECT log, signer, seq, head, sig FROM heads WHERE project = $1 ORDER BY log, signer`, p.ID)
}

// Append adds a batch. Events that the project has are passed over, and the others
// are numbered in order.
func (tx *Tx) Append(b Batch) error {
	before := tx.end
	var chain ledger.Hash
	if before.Seq > 0 && len(b.Events) > 0 {
		err := tx.sql.QueryRowContext(tx.ctx, `SELECT chain FROM events WHERE project = $1 AND seq = $2`, tx.project.ID, before.Seq).Scan(&chain)
		if err != nil {
			return err
		}
	}
	for _, e := range b.Events {
		var body ledger.Hash
		if e.Op == ledger.OpAdd {
			body = e.Entry
		}
		next := Extend(chain, e)
		added, err := changed(tx.sql.ExecContext(tx.ctx, `INSERT INTO events VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (project, hash) DO NOTHING`,
			tx.project.ID, tx.end.Seq+1, string(e.Hash), string(body), string(e.Reason), e.Data, string(next)))
		if err != nil {
			return err
		}
		if added {
			tx.end, chain = store.Cursor{Seq: tx.end.Seq + 1, Hash: e.Hash}, next
		}
	}
	if err := tx.erase(b.Erase); err != nil {
		return err
	}
	for _, body := range b.Bodies {
		if err := tx.exec(`INSERT INTO bodies VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, string(ledger.Sum(body)), body); err != nil {
			return err
		}
	}
	for _, h := range b.Heads {
		err := tx.exec(`INSERT INTO heads VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (project, log, signer)
			DO UPDATE SET seq = excluded.seq, head = excluded.head, sig = excluded.sig WHERE excluded.seq > heads.seq`, h.Log, string(h.Key), h.Seq, string(h.Hash), h.Sig)
		if err != nil {
			return err
		}
	}
	if tx.end == before {
		return nil
	}
	return tx.exec(`UPDATE projects SET seq = $2, head = $3 WHERE id = $1`, tx.end.Seq, string(tx.end.Hash))
}

// erase also erases the project's replies, any of which may quote a body.
func (tx *Tx) erase(hashes []ledger.Hash) error {
	for _, hash := range hashes {
		fresh, err := changed(tx.sql.ExecContext(tx.ctx, `INSERT INTO bodies VALUES ($1, $2, NULL) ON CONFLICT (project, hash)
			DO UPDATE SET data = NULL WHERE bodies.data IS NOT NULL`, tx.project.ID, string(hash)))
		if err != nil {
			return err
		}
		if fresh && !tx.erased {
			if err := tx.exec(`UPDATE replies SET body = NULL WHERE project = $1`); err != nil {
				return err
			}
			tx.erased = true
		}
	}
	return nil
}
