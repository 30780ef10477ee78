// Package carry takes a ledger that was begun outside git into the repository that git init has made since.
//
// Such a ledger holds a person's verdicts and permissions to run commands. Anybody can put a folder
// into a worktree, by a commit or from a sandbox. So it is taken only if it is the user's, was
// never tracked, and was there before the repository or is known from the user's register.
// Any other is left alone: see package [stray].
package carry

import (
	"context"

	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/ops/stray"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/fileinfo"
)

// Over carries over what belongs in l's store, and returns the ledger to use. It also keeps out of
// git a store that an earlier release made. What it cannot do now, the next call tries again.
func Over(ctx context.Context, l *txn.Ledger) *txn.Ledger {
	if l.Host != nil {
		return l
	}
	if !stray.UsesRepository(l) {
		l = l.Followed()
		ignore(l.StoreDir)
		return l
	}
	for _, checkout := range stray.Checkouts(l) {
		if dir := gather(ctx, checkout); dir != "" {
			return at(l, dir)
		}
	}
	return l
}

// gather takes in the stores of l's checkout. It returns one that must be used where it is, or "".
func gather(ctx context.Context, l *txn.Ledger) string {
	c := carrier{l}
	if l.Opts.Client != "" { // a hook would log each remark as a fault
		c.Ledger = l.WithoutNotes()
	}
	isNew := database.LastAppend(l.StoreDir).IsZero()
	for _, dir := range l.Tree.StoresOnTheWay(l.Opts.Dir) {
		err := c.takeIfOwn(ctx, dir, isNew)
		if err != nil && isEmpty(ctx, l.StoreDir) {
			return dir // as in a sandbox, which keeps the caller from .git
		}
		c.report(dir, err)
	}
	if !isNew {
		return ""
	}
	for _, dir := range l.Tree.StoresBelow() {
		c.report(dir, c.takeIfOwn(ctx, dir, false))
	}
	if dir := stray.Around(l); dir != "" {
		c.report(dir, c.inherit(ctx, dir))
	}
	if l.Opts.Client != "" {
		return ""
	}
	for _, n := range stray.Removed(l) {
		why, fix := stray.ExplainRemoved(n)
		c.Notify("%s; %s", why, fix)
	}
	return ""
}

// A carrier is the repository's ledger, while it takes in others.
type carrier struct{ *txn.Ledger }

// at returns a copy of l with another store.
func at(l *txn.Ledger, dir string) *txn.Ledger {
	c := *l
	c.StoreDir = dir
	return &c
}

// ignore does what it can: the caller may be one that can only read.
func ignore(dir string) {
	if fileinfo.IsOwnFolder(dir) && storedir.IsUsed(dir) {
		_ = storedir.Ignore(dir)
	}
}

// takeIfOwn takes the store in dir, or with tell says why it does not.
func (c carrier) takeIfOwn(ctx context.Context, dir string, tell bool) error {
	ignore(dir)
	if c.isLeftover(ctx, dir) {
		_ = database.Delete(dir) // if it stays, it does no harm
		return nil
	}
	isOriginal := stray.IsOlder(c.Ledger, dir) || stray.WasBegunHere(c.Ledger, dir)
	isKnown := isOriginal || stray.WasCopiedAlong(c.Ledger, dir)
	if isKnown && fileinfo.IsOwnFolder(dir) && !c.Tree.EverTracked(ctx, stray.Name(c.Ledger, dir)) {
		return c.take(ctx, dir, isOriginal)
	}
	if tell && store.Exists(dir) {
		why, fix := stray.Explain(ctx, c.Ledger, dir)
		c.Notify("%s; %s", why, fix)
	}
	return nil
}

// isLeftover reports whether dir is what remains of a store that was carried over: after a crash, or
// because a writer made the folder again before it noticed.
func (c carrier) isLeftover(ctx context.Context, dir string) bool {
	if !c.isCarried(dir) || !fileinfo.IsOwnFolder(dir) || c.Tree.Tracks(ctx, stray.Name(c.Ledger, dir)) {
		return false
	}
	return stray.IsOlder(c.Ledger, dir) || isEmpty(ctx, dir)
}

func (c carrier) isCarried(dir string) bool { return at(c.Ledger, dir).Followed().StoreDir != dir }

// isEmpty reports whether the ledger in dir is known to have no event.
func isEmpty(ctx context.Context, dir string) bool {
	events := 0
	err := store.Read(ctx, dir, func(tx *store.Tx) (err error) {
		events, err = tx.Events()
		return err
	})
	return err == nil && events == 0
}

func (c carrier) report(dir string, err error) {
	if err != nil {
		c.Notify("the ledger in %s was not carried over, and the next call tries again: %v", dir, err)
	}
}
