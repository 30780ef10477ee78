package replica

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

// A Turn is the sole use of a project, among all replicas, with all its events at hand.
type Turn struct {
	Hub *hub.Tx

	replica   *Replica
	cache     *store.Tx
	journaled hub.Mark // how far the journal had come when the turn began
}

// Writer returns transactions that each take a turn of their own.
func (r *Replica) Writer(p hub.Project) hosted.Transaction {
	return func(ctx context.Context, fn func(*store.Tx) error) error {
		return r.Take(ctx, p, "", func(t *Turn) error { return t.Transact(ctx, fn) })
	}
}

// Take waits for a turn, and calls fn once. If Take returns nil, all that fn did is durable in the hub, and
// its notes are in the journal. If fn fails, none of it is. After any other error, either all of it is or none.
// request is as for [hub.Hub.Lock].
func (r *Replica) Take(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	var turn *Turn
	err := r.takeQueued(ctx, p, request, func(t *Turn) error {
		turn = t
		return fn(t)
	})
	if err != nil || turn.Hub.State().Notes == turn.journaled {
		return err
	}
	return r.journal.Sync(ctx, r.hub, p, turn.Hub.Noted()...)
}

func (r *Replica) takeQueued(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	release, err := r.queue(ctx, p)
	if err != nil {
		return err
	}
	defer release()
	for {
		if err := r.tryTurn(ctx, p, request, fn); !errors.Is(err, errBehind) {
			return err
		}
		// Catching up may take long, so the project is not kept locked.
		if _, err := r.inStep(ctx, p); err != nil {
			return err
		}
		if err := r.catchUp(ctx, p); err != nil {
			return err
		}
	}
}

// tryTurn returns [errBehind], without calling fn, if the cache is a page or more behind the hub,
// or the hub may lack notes that a journal has.
func (r *Replica) tryTurn(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	locked, err := r.hub.Lock(ctx, p, request)
	if err != nil {
		return err
	}
	defer locked.Release()
	journaled, err := r.journal.Mark(ctx, p)
	if err != nil {
		return err
	}
	whole, err := locked.Holds(journaled)
	if err != nil {
		return err
	}
	if r.watch.graceLeft(locked.State().Instance) > 0 || !whole {
		return errBehind
	}
	durable := false
	err = store.WriteCache(ctx, r.cacheDir(p), func(tx *store.Tx) error {
		if err := r.catchUpLocked(tx, p, locked); err != nil {
			return err
		}
		turn := &Turn{Hub: locked, replica: r, cache: tx, journaled: journaled}
		if err := turn.redo(ctx, p); err != nil {
			return err
		}
		if err := fn(turn); err != nil {
			return err
		}
		if err := locked.Commit(); err != nil {
			return err
		}
		durable = true
		return nil
	})
	if durable && err != nil {
		r.log.Warn("a write is durable, but the cache did not take it", "project", p.Name, "error", err)
		return nil
	}
	return err
}

// catchUpLocked brings a cache to the end of a locked project if one page does that, and returns [errBehind] if not.
func (r *Replica) catchUpLocked(tx *store.Tx, p hub.Project, locked *hub.Tx) error {
	at, err := placeOf(tx)
	switch {
	case err != nil:
		return err
	case at == endOf(locked.State()):
		return nil
	case locked.End().Seq-at.Seq >= pageSize:
		return errBehind
	}
	more, err := r.advance(tx, p, locked.State().Late, func(at place) (hub.Page, error) {
		cursor, err := locked.After(at.Seq, at.Chain)
		if err != nil {
			return hub.Page{}, err
		}
		return locked.Since(cursor, pageSize)
	})
	if err != nil {
		return err
	}
	if more {
		return errBehind
	}
	return nil
}

// Transact is a [hosted.Transaction] within the turn. After an error that is not fn's
// own, the turn must be given up.
func (t *Turn) Transact(ctx context.Context, fn func(*store.Tx) error) error {
	if err := t.cache.Try(fn); err != nil {
		return err
	}
	batch, err := t.added(ctx)
	if err != nil {
		return err
	}
	if err := t.Hub.Append(batch); err != nil {
		return err
	}
	at, err := t.cache.Cursor()
	if err != nil {
		return err
	}
	if at != t.Hub.End() {
		return errors.New("the cache does not have the hub's events in the hub's order; delete the cache")
	}
	if len(batch.Events) == 0 {
		return nil
	}
	return t.keepPlace()
}

// keepPlace notes that the cache has all that the hub has.
func (t *Turn) keepPlace() error { return t.cache.SetLocalState(placeKey, endOf(t.Hub.State())) }

// added returns what the cache has and the hub has not.
func (t *Turn) added(ctx context.Context) (b hub.Batch, err error) {
	b.Events, err = t.cache.Since(t.Hub.End())
	if err != nil || len(b.Events) == 0 {
		return b, err
	}
	if slices.ContainsFunc(b.Events, func(e ledger.Event) bool { return e.Private }) {
		return b, errors.New("an operation wrote to the local log, which a server does not keep")
	}
	for _, hash := range ledger.BodiesOf(b.Events) {
		body, err := t.cache.StoredBody(hash)
		if err != nil {
			return b, err
		}
		if body != nil {
			b.Bodies = append(b.Bodies, body)
		}
	}
	changed, err := t.changed(b.Events)
	if err != nil {
		return b, err
	}
	b.Notes, err = notesOf(t.cache, b.Events, changed)
	if err != nil {
		return b, err
	}
	b.Erase, err = t.erased(changed)
	if err != nil {
		return b, err
	}
	for _, e := range b.Events {
		head := ledger.Head{Log: e.Log, Seq: e.Seq, Hash: e.Hash}
		if !t.cache.WroteUpTo(head) {
			continue
		}
		if err := t.replica.signHead(ctx, &b, head); err != nil {
			return b, err
		}
	}
	return b, nil
}

// changed returns the entries that events are about. A listing of reviewers can give effect to
// an earlier redaction, so with one it also returns all that are redacted.
func (t *Turn) changed(events []ledger.Event) ([]ledger.Record, error) {
	var ids []ledger.Hash
	seen := map[ledger.Hash]bool{}
	for _, e := range events {
		if !seen[e.Entry] {
			ids = append(ids, e.Entry)
		}
		seen[e.Entry] = true
	}
	if slices.ContainsFunc(events, isListing) {
		redacted, err := t.cache.Records(store.Query{Status: ledger.Redacted})
		if err != nil {
			return nil, err
		}
		for _, r := range redacted {
			ids = append(ids, r.ID)
		}
	}
	return t.cache.Lookup(ids...)
}

// erased returns the bodies that the cache has dropped, of those of some entries that are redacted.
func (t *Turn) erased(records []ledger.Record) (hashes []ledger.Hash, err error) {
	for _, r := range records {
		if r.Status != ledger.Redacted {
			continue
		}
		history, err := t.cache.History(r.ID)
		if err != nil {
			return nil, err
		}
		for _, hash := range ledger.BodiesOf(history) {
			body, err := t.cache.StoredBody(hash)
			if err != nil {
				return nil, err
			}
			if body == nil {
				hashes = append(hashes, hash)
			}
		}
	}
	return hashes, nil
}
