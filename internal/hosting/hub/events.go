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
	Notes []Note
}

// A Page is a run of a project's events, with those of their bodies that are not erased.
type Page struct {
	Events []ledger.Event
	Bodies [][]byte
	End    store.Cursor
	Chain  ledger.Hash // the digest of all events up to End, if there are any in the page
	Full   bool        // it reached a limit, so there may be more
}

// fullPage is the total size of entries at which a page ends early, since a single value can be that large.
const fullPage = ledger.MaxVersion

// extend returns the digest of a run of events with one more after it. That of none is "". It covers
// whether the event came with its bodies, so that a clone notices if a restore has left only that different.
func extend(chain ledger.Hash, e ledger.Event, bodies map[ledger.Hash]bool) ledger.Hash {
	for _, hash := range ledger.BodiesOf([]ledger.Event{e}) {
		if !bodies[hash] {
			chain += hash
		}
	}
	return ledger.Sum([]byte(chain + e.Hash))
}

// After returns the cursor after a project's first seq events, or [ErrDiverged] if chain is not
// their digest. The last one's hash would not do: after a restore, clones send the lost events
// in another order, and it may land in its old place.
func (h *Hub) After(ctx context.Context, p Project, seq int64, chain ledger.Hash) (store.Cursor, error) {
	return cursorAfter(ctx, h.db, p, seq, chain)
}

func cursorAfter(ctx context.Context, q querier, p Project, seq int64, chain ledger.Hash) (store.Cursor, error) {
	var c store.Cursor
	if seq == 0 {
		return c, nil
	}
	const query = `SELECT seq, hash FROM events WHERE project = $1 AND seq = $2 AND chain = $3`
	err := q.QueryRowContext(ctx, query, p.ID, seq, string(chain)).Scan(&c.Seq, &c.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		return c, ErrDiverged
	}
	return c, err
}

// Since returns up to limit of the events after a cursor, whose zero value is the start.
func (h *Hub) Since(ctx context.Context, p Project, after store.Cursor, limit int) (Page, error) {
	return since(ctx, h.db, p, after, limit)
}

// selectPage selects the events of project $1 from number $2 to number $3, with their entries and reasons.
// It stops once the entries before an event add up to $4 bytes. Event $2 is the cursor's own. It
// is there only to be compared with the cursor, so its entry is neither read nor counted.
const selectPage = `SELECT seq, hash, chain, data,
		(SELECT data FROM bodies WHERE project = $1 AND hash = e.body AND e.seq > $2),
		(SELECT data FROM bodies WHERE project = $1 AND hash = e.reason)
	FROM (SELECT v.*, sum((SELECT length(data) FROM bodies WHERE project = $1 AND hash = v.body AND v.seq > $2))
			OVER (ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
		FROM events v WHERE project = $1 AND seq BETWEEN $2 AND $3) e
	WHERE coalesce(earlier, 0) < $4 ORDER BY seq`

// A pageRow is a row of [selectPage].
type pageRow struct {
	store.Cursor
	chain              ledger.Hash
	data, body, reason []byte
}

func scanPageRow(rows *sql.Rows, r *pageRow) error {
	return rows.Scan(&r.Seq, &r.Hash, &r.chain, &r.data, &r.body, &r.reason)
}

func since(ctx context.Context, q querier, p Project, after store.Cursor, limit int) (Page, error) {
	rows, err := list(ctx, q, scanPageRow, selectPage, p.ID, after.Seq, after.Seq+int64(limit), fullPage)
	if err != nil {
		return Page{}, err
	}
	if after.Seq > 0 {
		if len(rows) == 0 || rows[0].Cursor != after {
			return Page{}, ErrDiverged
		}
		rows = rows[1:]
	}
	page := Page{End: after}
	size := 0
	for _, r := range rows {
		next := page.End.Seq + 1
		e, err := ledger.ParseEvent(r.data)
		if err != nil || e.Hash != r.Hash || r.Seq != next {
			return Page{}, fmt.Errorf("event %d of the project %s is damaged or missing; "+
				"restore the database from a backup", next, p.Name)
		}
		page.Events = append(page.Events, e)
		page.End = r.Cursor
		page.Chain = r.chain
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
	const query = `SELECT log, signer, seq, head, sig FROM heads WHERE project = $1 ORDER BY log, signer`
	scan := func(rows *sql.Rows, s *ledger.SignedHead) error {
		return rows.Scan(&s.Log, &s.Key, &s.Seq, &s.Hash, &s.Sig)
	}
	return list(ctx, h.db, scan, query, p.ID)
}

// Append adds a batch. Events that the project has are passed over, and the others
// are numbered in order.
func (tx *Tx) Append(b Batch) error {
	before := tx.state.End
	if err := tx.addEvents(b); err != nil {
		return err
	}
	if err := tx.erase(b.Erase); err != nil {
		return err
	}
	if err := tx.addNotes(b.Notes); err != nil {
		return err
	}
	for _, body := range b.Bodies {
		if _, err := tx.addBody(body); err != nil {
			return err
		}
	}
	for _, h := range b.Heads {
		err := tx.exec(`INSERT INTO heads VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (project, log, signer)
			DO UPDATE SET seq = excluded.seq, head = excluded.head, sig = excluded.sig WHERE excluded.seq > heads.seq`,
			h.Log, string(h.Key), h.Seq, string(h.Hash), h.Sig)
		if err != nil {
			return err
		}
	}
	if tx.state.End == before {
		return nil
	}
	return tx.exec(`UPDATE projects SET seq = $2, head = $3 WHERE id = $1`,
		tx.state.End.Seq, string(tx.state.End.Hash))
}

// addBody stores a body, unless it is there or was erased.
func (tx *Tx) addBody(body []byte) (added bool, _ error) {
	const insert = `INSERT INTO bodies VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	return changed(tx.sql.ExecContext(tx.ctx, insert, tx.project.ID, string(ledger.Sum(body)), body))
}

// Supply stores a body of an earlier event. If that is new, [State].Late changes, which tells all who
// have read the events to read them again. That is costly, but an event rarely comes without its body.
func (tx *Tx) Supply(body []byte) error {
	added, err := tx.addBody(body)
	if err != nil || !added {
		return err
	}
	tx.state.Late = ledger.Sum([]byte(tx.state.Late + ledger.Sum(body)))
	return tx.exec(`UPDATE projects SET late = $2 WHERE id = $1`, string(tx.state.Late))
}

// addEvents stores the events that are new, each with the digest of all up to it, and moves the state on.
func (tx *Tx) addEvents(b Batch) error {
	bodies := map[ledger.Hash]bool{}
	for _, body := range b.Bodies {
		bodies[ledger.Sum(body)] = true
	}
	const insert = `INSERT INTO events VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (project, hash) DO NOTHING`
	for _, e := range b.Events {
		var body ledger.Hash
		if e.Op == ledger.OpAdd {
			body = e.Entry
		}
		seq := tx.state.End.Seq + 1
		extended := extend(tx.state.Chain, e, bodies)
		added, err := changed(tx.sql.ExecContext(tx.ctx, insert,
			tx.project.ID, seq, string(e.Hash), string(body), string(e.Reason), e.Data, string(extended)))
		if err != nil {
			return err
		}
		if added {
			tx.state.End = store.Cursor{Seq: seq, Hash: e.Hash}
			tx.state.Chain = extended
		}
	}
	return nil
}

// erase leaves a row with no data for each body, so that it is never stored again.
// It also erases the project's replies, any of which may quote a body.
func (tx *Tx) erase(hashes []ledger.Hash) error {
	const upsert = `INSERT INTO bodies VALUES ($1, $2, NULL)
		ON CONFLICT (project, hash) DO UPDATE SET data = NULL WHERE bodies.data IS NOT NULL`
	for _, hash := range hashes {
		newlyErased, err := changed(tx.sql.ExecContext(tx.ctx, upsert, tx.project.ID, string(hash)))
		if err != nil {
			return err
		}
		if newlyErased && !tx.erased {
			if err := tx.exec(`UPDATE replies SET body = NULL WHERE project = $1`); err != nil {
				return err
			}
			tx.erased = true
		}
	}
	return nil
}
