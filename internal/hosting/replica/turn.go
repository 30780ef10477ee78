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

// Take waits for a turn, and calls fn once. If it returns nil, all that fn did is durable
// in the hub. After an error of fn's none is, and after any other, all or none.
// request is as for [hub.Hub.Lock].
func (r *Replica) Take(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	leave, err := r.queue(ctx, p)
	if err != nil {
		return err
	}
	defer leave()
	for {
		if err := r.try(ctx, p, request, fn); !errors.Is(err, errBehind) {
			return err
		}
		if err := r.catchUp(ctx, p); err != nil { // a long way, so without the lock
			return err
		}
	}
}

func (r *Replica) try(ctx context.Context, p hub.Project, request string, fn func(*Turn) error) error {
	locked, err := r.hub.Lock(ctx, p, request)
	if err != nil {
		return err
	}
	defer locked.Release()
	durable := false
	err = store.WriteCache(ctx, r.cache(p), func(tx *store.Tx) error {
		at, err := tx.Cursor()
		more := locked.End().Seq-at.Seq >= pageSize
		if err == nil && !more && at != locked.End() {
			more, err = r.advance(tx, p, locked.Since)
		}
		if err != nil {
			return err
		}
		if more {
			return errBehind
		}
		if err := fn(&Turn{Hub: locked, replica: r, cache: tx}); err != nil {
			return err
		}
		err = locked.Commit()
		durable = err == nil
		return err
	})
	if durable && err != nil {
		r.log.Warn("a write is durable, but the cache did not take it", "project", p.Name, "error", err)
		return nil
	}
	return err
}

// Transact is a [hosted.Transaction] within the turn. After an error that is not fn's
// own, the turn must be given up.
func (t *Turn) Transact(ctx context.Context, fn func(*store.Tx) error) error {
	if err := t.cache.Try(fn); err != nil {
		return err
	}
	batch, err := t.added(ctx)
	if err == nil {
		err = t.Hub.Append(batch)
	}
	if err != nil {
		return err
	}
	at, err := t.cache.Cursor()
	if err == nil && at != t.Hub.End() {
		err = errors.New("the cache does not have the hub's events in the hub's order; delete the cache")
	}
	return err
}

// added returns what the cache has and the hub has not.
func (t *Turn) added(ctx context.Context) (b hub.Batch, err error) {
	if b.Events, err = t.cache.Since(t.Hub.End()); err != nil || len(b.Events) == 0 {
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
	if b.Erase, err = t.erased(b.Events); err != nil {
		return b, err
	}
	for _, e := range b.Events {
		if head := (ledger.Head{Log: e.Log, Seq: e.Seq, Hash: e.Hash}); t.cache.WroteUpTo(head) {
			if err := t.replica.sign(ctx, &b, head); err != nil {
				return b, err
			}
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
			if body, err := t.cache.StoredBody(hash); err != nil {
				return nil, err
			} else if body == nil {
				hashes = append(hashes, hash)
			}
		}
	}
	return hashes, nil
}
