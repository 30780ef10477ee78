package txn

import (
	"os"

	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/dotenv"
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
	cards, _ := tx.Catalog().Cards() // a fault there must not stop every project; a search of all reports it
	for _, card := range cards {
		if card.Erased.IsEmpty() || !card.IsOf(tx.Tree) {
			continue
		}
		if err := card.Erased.Apply(tx.Store); err != nil {
			return err
		}
	}
	return nil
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
