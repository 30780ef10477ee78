package txn

import (
	"context"
	"os"

	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/dotenv"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// This file joins a ledger to the user's [catalog].

// Catalog returns the catalog of the caller's projects.
func (l *Ledger) Catalog() catalog.Catalog { return catalog.Of(l.Env.Get) }

// CacheOf returns what stands in for the ledger of a project that has none, for l's caller. Its store is in
// the user's cache folder. It writes nothing in the project, whose folder may be gone, and leaves its spool alone.
func (l *Ledger) CacheOf(tree worktree.Worktree) *Ledger {
	c := *l
	c.Tree, c.Opts.Dir, c.StoreDir = tree, tree.Root, l.Catalog().CacheOf(tree)
	c.Secrets = &dotenv.Source{Tree: tree, Dir: tree.Root, StoreDir: c.StoreDir, Env: l.Opts.Env}
	c.isCache, c.held = true, nil
	return &c
}

// IsCache reports whether l comes from [Ledger.CacheOf].
func (l *Ledger) IsCache() bool { return l.isCache }

// inheritErasures has a project's new ledger begin with what was erased in that project before, as in its cache.
func (tx *Tx) inheritErasures() error {
	if !tx.Store.IsNew() || !tx.hasOwnStore() {
		return nil
	}
	return tx.applyErasures(tx.Catalog().ErasedFor(tx.Tree))
}

func (tx *Tx) applyErasures(erased catalog.Erasures) error {
	if erased.IsEmpty() {
		return nil
	}
	return erased.Apply(tx.Store)
}

// enlist gives a project whose ledger is new a card, by which it is found when it has no transcript, and
// drops its cache. A sandbox allows neither, and then the next search of all projects does both.
func (l *Ledger) enlist() {
	if !l.hasOwnStore() {
		return
	}
	_ = l.Catalog().Add(catalog.RootOf(l.Tree))
	_ = os.RemoveAll(l.Catalog().CacheOf(l.Tree))
}

// NoticeMove gives a card to a ledger that has none where it is, as after its folder was moved. The
// ledger then takes what was erased in all projects while baton did not know where it was.
func (l *Ledger) NoticeMove(ctx context.Context) {
	if !l.hasOwnStore() || l.Catalog().Has(catalog.RootOf(l.Tree)) || !store.Exists(l.StoreDir) {
		return
	}
	erased := l.Catalog().ErasedFor(l.Tree)
	apply := func(tx *Tx) error { return tx.applyErasures(erased) }
	if !erased.IsEmpty() && l.Transact(ctx, store.Write, apply) != nil {
		return // the next call tries again
	}
	l.enlist()
}
