package replica

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

// This file keeps the replica's journal and the hub in step, so that a restore of the hub undoes
// nothing that is noted. facts.go says what is noted, and redo.go how it is written again.

const (
	// FollowInterval is how often [Replica.Follow] is to be called.
	FollowInterval = time.Second
	// grace is how long a replica answers nothing once PostgreSQL has restarted or been replaced.
	// In that time the other replicas put back their latest notes, which this one may not have copied.
	grace = 3 * FollowInterval
)

// An instanceWatch knows since when the hub has been the instance that it is.
type instanceWatch struct {
	mu       sync.Mutex
	instance string
	changed  time.Time
}

// graceLeft returns how long it is until the instance may be used. That is not positive if it may.
func (w *instanceWatch) graceLeft(instance string) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.instance != "" && w.instance != instance {
		w.changed = time.Now()
	}
	w.instance = instance
	return time.Until(w.changed.Add(grace))
}

// inStep returns the state of a project, once the hub and the journal have each other's notes.
func (r *Replica) inStep(ctx context.Context, p hub.Project) (hub.State, error) {
	for {
		state, err := r.hub.State(ctx, p)
		if err != nil {
			return state, err
		}
		wait := r.watch.graceLeft(state.Instance)
		state, err = r.syncJournal(ctx, p, state)
		if err != nil || wait <= 0 {
			return state, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}

// syncJournal syncs the journal unless it agrees with a project's state, and returns the state after that.
func (r *Replica) syncJournal(ctx context.Context, p hub.Project, state hub.State) (hub.State, error) {
	mark, err := r.journal.Mark(ctx, p)
	if err != nil || mark == state.Notes {
		return state, err
	}
	if err := r.journal.Sync(ctx, r.hub, p); err != nil {
		return state, err
	}
	return r.hub.State(ctx, p)
}

// ready returns the state of a project, once all that a restore lost of it and is noted is back.
func (r *Replica) ready(ctx context.Context, p hub.Project) (hub.State, error) {
	state, err := r.inStep(ctx, p)
	if err != nil || !state.Redo {
		return state, err
	}
	if err := r.Take(ctx, p, "", func(*Turn) error { return nil }); err != nil { // a turn begins with the redo
		return state, err
	}
	return r.hub.State(ctx, p)
}

// Follow copies the other replicas' notes to the journal, and puts back what the hub has lost,
// in every project. It does not wait for a request, since that may go to a replica that knows less.
// It returns the projects that are due for [Replica.Refresh].
func (r *Replica) Follow(ctx context.Context) (due []hub.ProjectState, _ error) {
	projects, err := r.hub.States(ctx)
	if err != nil {
		return nil, err
	}
	marks, err := r.journal.Marks(ctx)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, p := range projects {
		r.watch.graceLeft(p.Instance)
		if marks[p.ID] != p.Notes {
			p.State, err = r.syncJournal(ctx, p.Project, p.State)
			faults = append(faults, err)
		}
		refreshed, _ := r.refreshed.Load(p.ID)
		if p.Redo || p.Notes.Seq > 0 && refreshed != p.Notes {
			due = append(due, p)
		}
	}
	return due, errors.Join(faults...)
}

// Refresh redoes what was put back, and brings the project's cache up to date if it has one. A request
// would do that too, but it may never come, and until then the hub or the cache may hold erased text.
func (r *Replica) Refresh(ctx context.Context, p hub.ProjectState) error {
	if p.Redo || store.Exists(r.cacheDir(p.Project)) {
		if err := r.Reader(p.Project)(ctx, func(*store.Tx) error { return nil }); err != nil {
			return err
		}
	}
	r.refreshed.Store(p.ID, p.Notes)
	return nil
}

// Authenticate is [hub.Hub.Authenticate], but a restore does not bring a revoked token back.
func (r *Replica) Authenticate(ctx context.Context, secret string, now time.Time) (hub.Token, bool, error) {
	t, valid, err := r.hub.Authenticate(ctx, secret, now)
	if err != nil || !valid {
		return hub.Token{}, false, err
	}
	revoked, err := r.revoked(ctx, t)
	if err != nil || revoked {
		return hub.Token{}, false, err
	}
	return t, true, nil
}

// SignedIn is [hub.Hub.SignedIn], but a restore does not bring a revoked token back.
func (r *Replica) SignedIn(ctx context.Context, secret string, now time.Time) (hub.SignIn, bool, error) {
	s, valid, err := r.hub.SignedIn(ctx, secret, now)
	if err != nil || !valid || s.Token.ID == "" {
		return s, valid, err
	}
	revoked, err := r.revoked(ctx, s.Token)
	if err != nil || revoked {
		return hub.SignIn{}, false, err
	}
	return s, true, nil
}

func (r *Replica) revoked(ctx context.Context, t hub.Token) (bool, error) {
	if _, err := r.inStep(ctx, t.Project); err != nil {
		return false, err
	}
	return r.journal.Revoked(ctx, t)
}
