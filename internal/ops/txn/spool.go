package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/store"
)

// An agent's sandbox may let it write to the worktree and not to the store. Its writes then wait
// in the spool, until a call from outside the sandbox carries them out.

// Submit makes a change in a transaction, and then calls report in the same one, to read the result.
// If the caller is an agent that cannot write to the store, it does both on a copy of the ledger,
// puts the change in the spool, and returns true.
func (l *Ledger) Submit(ctx context.Context, in Transaction, c Change, report func(*Tx) error) (bool, error) {
	if err := l.Secrets.Known().MaskFields(c); err != nil {
		return false, err
	}
	err := in(ctx, func(tx *Tx) error {
		if err := c.Apply(tx); err != nil {
			return err
		}
		return report(tx)
	})
	if !errors.Is(err, store.ErrReadOnly) || l.Actor.Person || l.Host != nil {
		return false, err
	}
	if err := l.queue(ctx, c, report, err); err != nil {
		return false, err
	}
	return true, nil
}

// queue puts a change in the spool, if it and report succeed on a copy of the ledger.
// If the spool cannot take it, the error is denied, which says why the store could not.
func (l *Ledger) queue(ctx context.Context, c Change, report func(*Tx) error, denied error) error {
	return l.TryOnCopy(ctx, l.WaitingRequests(ctx), func(tx *Tx) error {
		r := tx.newRequest()
		tx.RequestID = r.ID
		if err := c.Apply(tx); err != nil {
			return err
		}
		data, err := r.encode(c)
		if err != nil {
			return err
		}
		erased, err := tx.Store.ErasedStrings()
		if err != nil {
			return err
		}
		data = erased.MaskJSON(data)
		if l.Tree.Tracks(ctx, spool.Folder) {
			return fmt.Errorf("%w; nothing can be queued either, because git tracks %s", denied, spool.Folder)
		}
		if err := report(tx); err != nil {
			return err
		}
		temp, err := l.Spool().Put(r.ID, r.Time, data)
		if err != nil {
			return denied
		}
		safety := "a copy is in " + temp
		if temp == "" {
			safety = "no temporary folder can take a copy, so until then git clean -x would delete it"
		}
		tx.Note("queued: the ledger cannot be written from here, "+
			"so this waits in %s for the next baton call outside the sandbox; %s", spool.Folder, safety)
		return nil
	})
}

// Spool returns the spool of this ledger and worktree.
func (l *Ledger) Spool() spool.Spool {
	return spool.Spool{Tree: l.Tree, Store: l.StoreDir, Env: l.Env.Get}
}

// WaitingRequests returns the requests in the spool that this ledger should deal with, oldest first.
func (l *Ledger) WaitingRequests(ctx context.Context) []*Request {
	if l.Host != nil || l.isCache {
		return nil
	}
	var requests []*Request
	for _, file := range l.Spool().Files(ctx) {
		data, err := file.Read()
		if err != nil {
			continue // another process has just taken it
		}
		r := &Request{file: file}
		isSound := r.decode(data, l.changes)
		if file.IsFromHere() {
			r.Store = l.StoreDir
		}
		switch {
		case !isSound:
			r.err = ledger.Invalidf("it is not a request of baton's")
		case r.Store != l.StoreDir:
			r.err = ledger.Invalidf("it is for the ledger in %s", r.Store)
		case l.isForPredecessor(ctx, r):
			r.err = ledger.Invalidf("it is for a repository that was in this folder before")
		}
		if !l.isForAnother(r) {
			requests = append(requests, r)
		}
	}
	return requests
}

// isForPredecessor reports whether a request is older than the repository, and from a commit that it lacks.
func (l *Ledger) isForPredecessor(ctx context.Context, r *Request) bool {
	if !r.file.IsOnlyInTemp() || !l.Tree.InGit() || !r.Time.Before(l.Tree.Born()) {
		return false
	}
	if r.Commit == "" {
		return true
	}
	_, _, known := l.Tree.Distance(ctx, r.Commit)
	return !known
}

// isForAnother reports whether a request must stay in the spool for another call to carry out:
// that of a later release, or one that uses another store.
func (l *Ledger) isForAnother(r *Request) bool {
	if r.Version > requestVersion {
		return true
	}
	if r.Store == l.StoreDir || r.Store == "" {
		return false
	}
	return store.Exists(r.Store) || l.Env.Get("BATON_DIR") != ""
}

// drain carries out the requests that wait, and sets aside those that the ledger refuses. If it
// cannot write to the store, it returns them all. A request is deleted only after the commit,
// which is safe because carrying one out a second time changes nothing.
func (l *Ledger) drain(ctx context.Context) (waiting []*Request) {
	requests := l.WaitingRequests(ctx)
	if len(requests) == 0 {
		return nil
	}
	if err := l.Transact(ctx, store.Write, func(tx *Tx) error { return tx.replay(requests) }); err != nil {
		return requests
	}
	for _, r := range requests {
		if r.err == nil {
			r.file.Remove()
			continue
		}
		path, err := l.Spool().SetAside(r.file)
		if err != nil {
			continue // another process has done it, or the next call will
		}
		l.Notify("a queued write was not made: %v; it is kept in %s", r.err, path)
	}
	return nil
}

// TryOnCopy calls fn on a copy of the ledger in memory, on which requests have been carried out.
// Nothing is kept. Its cost grows with the size of the store.
func (l *Ledger) TryOnCopy(ctx context.Context, requests []*Request, fn func(*Tx) error) error {
	return l.Transact(ctx, store.Preview, func(tx *Tx) error {
		if err := tx.replay(requests); err != nil {
			return err
		}
		return fn(tx)
	})
}

// replay makes each change as the agent that asked for it, whoever is calling. A change that the
// ledger refuses is undone, and its request keeps the error. Any other failure ends the replay.
func (tx *Tx) replay(requests []*Request) error {
	for _, r := range requests {
		if r.err != nil {
			continue
		}
		err := tx.Store.Once(r.ID, func() error { return r.change.Apply(tx.asSender(r)) })
		if err != nil && !isRefusal(err) {
			return err
		}
		r.err = err
	}
	return nil
}

// isRefusal reports whether an error is about a request itself, so that trying again cannot help.
func isRefusal(err error) bool {
	return errors.Is(err, ledger.ErrInvalid) || errors.Is(err, ledger.ErrRefused) || errors.Is(err, ledger.ErrNotFound)
}
