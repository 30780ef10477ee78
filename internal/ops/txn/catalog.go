package txn

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/dotenv"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/sys/fileinfo"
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
	return tx.applyCards()
}

func (tx *Tx) applyCards() error {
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

// NoticeMove gives a card to a ledger that has none where it is, as after its folder was moved. The
// ledger then takes what was erased in all projects while baton did not know where it was.
func (l *Ledger) NoticeMove(ctx context.Context) {
	if !l.hasOwnStore() || l.Catalog().Has(catalog.RootOf(l.Tree)) || !store.Exists(l.StoreDir) {
		return
	}
	cards, _ := l.Catalog().Cards() // as in inheritErasures
	hasErasures := slices.ContainsFunc(cards, func(c catalog.Card) bool { return !c.Erased.IsEmpty() && c.IsOf(l.Tree) })
	if hasErasures && l.Transact(ctx, store.Write, (*Tx).applyCards) != nil {
		return // the next call tries again
	}
	l.enlist()
}

// replacedAt returns when the project's folder was made, if its card is of an earlier folder with that path.
// It returns zero for a clone or a copy, which may be of the same project: that has commits from before then.
func (l *Ledger) replacedAt(ctx context.Context) time.Time {
	root := catalog.RootOf(l.Tree)
	if !l.Tree.InGit() || !l.Catalog().WasAnothers(root) {
		return time.Time{}
	}
	made := fileinfo.Created(root)
	if l.Tree.MayHaveCommitBefore(ctx, made) {
		return time.Time{}
	}
	return made
}
