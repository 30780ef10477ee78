// Package replica gives one server process the projects of a hub, as ordinary stores.
//
// Each project has a cache: a clone's store that holds the hub's events in the hub's
// order, so its last event is its cursor. It is committed only after the hub, so it is
// never ahead, and can be deleted at any time. If the hub's commit reports failure but took effect,
// the cache later receives events of its own log that it lacks. Like any clone, it then starts a new log.
//
// A replica also has a journal, which is ahead of a hub that was restored from a backup. Before the
// replica answers, it writes again the redactions, effects, rejections and revocations that the hub has lost.
package replica

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
)

// The purposes of the server's keys.
const (
	reviewerKey = "reviewer" // signs the events of signed-in reviewers
	logKey      = "log"      // signs the heads of the replicas' logs
)

// pageSize is how many events a cache takes in one transaction, so that a request
// which runs out of time has still brought it forward.
const pageSize = 1000

// errBehind says that a cache or the journal must catch up first.
var errBehind = errors.New("the cache is behind")

// A Replica is safe for concurrent use.
type Replica struct {
	hub        *hub.Hub
	journal    *hub.Journal
	dir        string
	log        *slog.Logger
	reviewer   signer.Key
	headSigner signer.Key
	queues     sync.Map // by project id, a channel with room for one that serves as a lock
	refreshed  sync.Map // by project id, the [hub.Mark] at the last [Replica.Refresh]
	watch      instanceWatch
}

// New returns a replica that keeps its caches in dir.
func New(ctx context.Context, h *hub.Hub, journal *hub.Journal, dir string, log *slog.Logger) (*Replica, error) {
	reviewer, err := h.Key(ctx, reviewerKey)
	if err != nil {
		return nil, err
	}
	headSigner, err := h.Key(ctx, logKey)
	if err != nil {
		return nil, err
	}
	return &Replica{hub: h, journal: journal, dir: dir, log: log, reviewer: reviewer, headSigner: headSigner}, nil
}

// Reviewer returns the key that every project lists from its first event.
func (r *Replica) Reviewer() signer.Signer { return r.reviewer }

// CreateProject makes a project whose first event lists the server's reviewer key,
// so there is no moment at which an unsigned event could count as a person's.
func CreateProject(ctx context.Context, h *hub.Hub, name string) (hub.Project, error) {
	r, err := New(ctx, h, nil, "", nil)
	if err != nil {
		return hub.Project{}, err
	}
	nobody := ledger.RosterAfter(nil)
	events, err := ledger.PlanReviewers(nobody, r.reviewer.Public(), nil, nil, nil)
	if err != nil {
		return hub.Project{}, err
	}
	e := events[0]
	e.Time = time.Now()
	e.Actor = ledger.Actor{Person: true}
	e.Signer = r.reviewer.Public()
	head := ledger.Head{Log: store.Nonce()}
	e, err = r.appendTo(ctx, &head, e, 1, nobody)
	if err != nil {
		return hub.Project{}, err
	}
	first := hub.Batch{Events: []ledger.Event{e}}
	if err := r.signHead(ctx, &first, head); err != nil {
		return hub.Project{}, err
	}
	return h.CreateProject(ctx, name, first)
}

// appendTo gives an event the next place in a log that no cache writes. It signs one that has a Signer.
func (r *Replica) appendTo(
	ctx context.Context, head *ledger.Head, e ledger.Event, clock int64, roster ledger.Roster,
) (_ ledger.Event, err error) {
	if e.Signer != "" {
		e.Sig, err = r.reviewer.Sign(ctx, roster.Statement(head.Place(e, clock)))
	}
	return head.Append(e, clock), err
}

// signHead adds a signed head to a batch.
func (r *Replica) signHead(ctx context.Context, b *hub.Batch, head ledger.Head) error {
	sig, err := r.headSigner.Sign(ctx, head.Statement())
	b.Heads = append(b.Heads, ledger.SignedHead{Head: head, Key: r.headSigner.Public(), Sig: sig})
	return err
}

func (r *Replica) cacheDir(p hub.Project) string { return filepath.Join(r.dir, p.ID) }

// queue waits until no other goroutine is writing to a project's cache. Waiting here
// keeps a busy project from taking all connections to the hub.
func (r *Replica) queue(ctx context.Context, p hub.Project) (release func(), err error) {
	v, _ := r.queues.LoadOrStore(p.ID, make(chan struct{}, 1))
	queue := v.(chan struct{})
	select {
	case queue <- struct{}{}:
		return func() { <-queue }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Reader returns transactions that read a project. They take no lock in the hub.
func (r *Replica) Reader(p hub.Project) hosted.Transaction {
	return func(ctx context.Context, fn func(*store.Tx) error) error {
		state, err := r.ready(ctx, p)
		if err != nil {
			return err
		}
		err = r.readCache(ctx, p, func(at place) bool { return at == endOf(state) }, fn)
		if !errors.Is(err, errBehind) && !errors.Is(err, store.ErrLost) {
			return err
		}
		release, err := r.queue(ctx, p)
		if err != nil {
			return err
		}
		err = r.catchUp(ctx, p)
		release()
		if err != nil {
			return err
		}
		// Later writes may have taken the cache beyond that end by now.
		return r.readCache(ctx, p, func(at place) bool { return at.Seq >= state.End.Seq }, fn)
	}
}

// readCache calls fn on a project's cache, or returns [errBehind] if its place is unreadable or not fresh.
func (r *Replica) readCache(
	ctx context.Context, p hub.Project, fresh func(place) bool, fn func(*store.Tx) error,
) error {
	return store.Read(ctx, r.cacheDir(p), func(tx *store.Tx) error {
		at, err := placeOf(tx)
		if err != nil || !fresh(at) {
			return errors.Join(err, errBehind)
		}
		return fn(tx)
	})
}

// catchUp brings a cache to the hub's end.
func (r *Replica) catchUp(ctx context.Context, p hub.Project) error {
	state, err := r.hub.State(ctx, p)
	if err != nil {
		return err
	}
	since := func(at place) (hub.Page, error) { return r.pageAfter(ctx, p, at, pageSize) }
	for more := true; more; {
		err := store.WriteCache(ctx, r.cacheDir(p), func(tx *store.Tx) (err error) {
			more, err = r.advance(tx, p, state.Late, since)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pageAfter returns up to limit of a project's events after a place.
func (r *Replica) pageAfter(ctx context.Context, p hub.Project, at place, limit int) (hub.Page, error) {
	cursor, err := r.hub.After(ctx, p, at.Seq, at.Chain)
	if err != nil {
		return hub.Page{}, err
	}
	return r.hub.Since(ctx, p, cursor, limit)
}

// A pageReader returns the page of a project's events after a place.
type pageReader func(after place) (hub.Page, error)

// advance takes one page into a cache. If the hub's events or their bodies are no longer
// those that the cache has, it empties the cache instead.
func (r *Replica) advance(tx *store.Tx, p hub.Project, late ledger.Hash, since pageReader) (more bool, err error) {
	at, err := placeOf(tx)
	if err != nil {
		return false, err
	}
	page, err := since(at)
	if errors.Is(err, hub.ErrDiverged) || at.missed(late) {
		r.log.Warn("the cache does not match the database; rebuilding it", "project", p.Name, "had", at.Seq)
		return true, tx.Clear()
	}
	if err != nil || len(page.Events) == 0 {
		return false, err
	}
	if err := tx.Merge(page.Events, page.Bodies...); err != nil {
		return false, err
	}
	return page.Full, tx.SetLocalState(placeKey, placeAfter(page, late))
}
