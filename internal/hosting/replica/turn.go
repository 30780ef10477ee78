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

	replica *Replica
	cache   *store.Tx
}

// Writer returns transactions that each take a turn of their own.
func (r *Replica) Writer(p hub.Project) hosted.Transaction {
	return func(ctx context.Context, fn func(*store.Tx) error) error {
		return r.Take(ctx, p, "", func(t *Turn) error { return t.Transact(ctx, fn) })
	}
}

// Take waits for a turn, and calls fn once. If Take returns nil, all that fn did is durable in the hub.
// If fn fails, none of it is. After any other error, either all of it is or none.
// request is as for [hub.Hub.Lock].
func (r *Replica) Take(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	release, err := r.queue(ctx, p)
	if err != nil {
		return err
	}
	defer release()
	for {
		if err := r.tryTurn(ctx, p, request, fn); !errors.Is(err, errBehind) {
			return err
		}
		// The cache is far behind, so it catches up without keeping the project locked.
		if err := r.catchUp(ctx, p); err != nil {
			return err
		}
	}
}

// tryTurn returns [errBehind], without calling fn, if the cache is a page or more behind the hub.
func (r *Replica) tryTurn(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	locked, err := r.hub.Lock(ctx, p, request)
	if err != nil {
		return err
	}
	defer locked.Release()
	durable := false
	err = store.WriteCache(ctx, r.cacheDir(p), func(tx *store.Tx) error {
		if err := r.catchUpLocked(tx, p, locked); err != nil {
			return err
		}
		if err := fn(&Turn{Hub: locked, replica: r, cache: tx}); err != nil {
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
	at, err := tx.Cursor()
	switch {
	case err != nil:
		return err
	case at == locked.End():
		return nil
	case locked.End().Seq-at.Seq >= pageSize:
		return errBehind
	}
	more, err := r.advance(tx, p, locked.Since)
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
	return nil
}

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
	b.Erase, err = t.erased(b.Events)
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

// erased returns the bodies that the cache has dropped, of the entries that events are about.
func (t *Turn) erased(events []ledger.Event) (hashes []ledger.Hash, err error) {
	for _, e := range events {
		r, _, err := t.cache.Record(e.Entry)
		if err != nil {
			return nil, err
		}
		if r.Status != ledger.Redacted {
			continue
		}
		history, err := t.cache.History(e.Entry)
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
