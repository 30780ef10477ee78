package projects

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/local/catalog"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
)

// This file keeps erased text out of the caches. What is erased in a project is copied to its card, which outlasts
// its cache and its folder. Each cache goes by all the cards, since any project's transcripts may quote the text.

// rootKey is where a cache's local state has the top of its project.
const rootKey = "root of the cached project"

func erasedOn(cards []catalog.Card) (all catalog.Erasures) {
	for _, card := range cards {
		all = all.With(card.Erased)
	}
	return all
}

// gatherErasures loads what each project has stored, and brings the cards and the caches up to date with
// that. A ledger may have erased text without a word to them, as by a sync or a restore.
func (s *survey) gatherErasures() error {
	known := erasedOn(s.cards)
	for _, p := range s.projects {
		erased, err := s.load(p)
		if err != nil && p.ledger.IsCache() {
			p.stored, erased, err = nil, catalog.Erasures{}, database.Delete(p.ledger.StoreDir)
		}
		if err != nil {
			s.fail(p, err)
			continue
		}
		if p.ledger.IsCache() {
			erased = erased.Without(known)
		}
		if err := s.writeCard(p, erased); err != nil {
			return err
		}
	}
	var err error
	s.erased, err = spread(s.ctx, s.caller)
	return err
}

func (s *survey) load(p *project) (erased catalog.Erasures, err error) {
	if !store.Exists(p.ledger.StoreDir) {
		return erased, nil
	}
	err = p.ledger.WithoutNotes().Read(s.ctx, func(tx *txn.Tx) (err error) {
		p.stored, err = tx.Store.Sessions()
		if err != nil {
			return err
		}
		erased, err = catalog.ErasedIn(tx.Store)
		return err
	})
	return erased, err
}

// writeCard makes no card for a project that has no ledger, unless there is something to keep out.
func (s *survey) writeCard(p *project, erased catalog.Erasures) error {
	hasSettings := !p.failed && !worktree.Gone(p.Root)
	excluded := slices.DeleteFunc(slices.Clone(p.settings.History.Exclude), s.settings.Excludes)
	hasCard := slices.ContainsFunc(s.cards, func(c catalog.Card) bool { return c.Root == p.Root })
	if !p.HasLedger && !hasCard && erased.IsEmpty() && (!hasSettings || len(excluded) == 0) {
		return nil
	}
	return s.catalog.Change(p.Root, func(card *catalog.Card) {
		card.Erased = card.Erased.With(erased)
		if hasSettings {
			card.Excluded = excluded
		}
	})
}

// startCache makes the store of a project that has no ledger, with all that is to be kept out of it.
func (s *survey) startCache(p *project) error {
	return store.Write(s.ctx, p.ledger.StoreDir, func(tx *store.Tx) error {
		if err := tx.SetLocalState(rootKey, p.Root); err != nil {
			return err
		}
		return s.erased.Apply(tx)
	})
}

// reach takes what has just been erased in the caller's own ledger out of the caches, for good.
func reach(ctx context.Context, l *txn.Ledger) error {
	if !l.IsPerson() || l.Host != nil {
		return nil
	}
	unlock, err := l.Catalog().Lock(ctx)
	if errors.Is(err, catalog.ErrNoHome) {
		return nil
	}
	if err == nil {
		defer unlock()
		err = keep(ctx, l)
	}
	if err != nil {
		return fmt.Errorf("it is erased here, but a search of all your projects may still find it: %w", err)
	}
	return nil
}

// keep is [reach] for any project's ledger or cache, and a caller who holds the catalog's lock.
func keep(ctx context.Context, l *txn.Ledger) error {
	if err := copyToCard(ctx, l); err != nil {
		return err
	}
	_, err := spread(ctx, l)
	return err
}

// copyToCard puts what is erased in l on its card. A cache has the erasures of all cards, which are not its own.
func copyToCard(ctx context.Context, l *txn.Ledger) error {
	if !store.Exists(l.StoreDir) {
		return nil
	}
	var erased catalog.Erasures
	err := store.Read(ctx, l.StoreDir, func(tx *store.Tx) (err error) {
		erased, err = catalog.ErasedIn(tx)
		return err
	})
	if err == nil && l.IsCache() {
		cards, _ := l.Catalog().Cards() // one that is missed only makes this card longer
		erased = erased.Without(erasedOn(cards))
	}
	if err != nil {
		return err
	}
	return addToCard(l.Catalog(), catalog.RootOf(l.Tree), erased)
}

func addToCard(c catalog.Catalog, root string, erased catalog.Erasures) error {
	if erased.IsEmpty() {
		return nil
	}
	return c.Change(root, func(card *catalog.Card) { card.Erased = card.Erased.With(erased) })
}

// spread erases from each cache what any card has, or the ledger for all projects, and returns that.
// A cache that cannot be erased is dropped. The others keep their ids, which a person may be reading.
func spread(ctx context.Context, l *txn.Ledger) (catalog.Erasures, error) {
	if everywhere.Exists(l) {
		own, err := everywhere.Open(ctx, l)
		if err == nil {
			err = copyToCard(ctx, own)
		}
		if err != nil {
			l.Notify("your rules for all projects were not read: %v", err)
		}
	}
	cards, cardErr := l.Catalog().Cards()
	all := erasedOn(cards)
	if all.IsEmpty() {
		return all, cardErr
	}
	dirs, err := l.Catalog().Caches()
	for _, dir := range dirs {
		if eraseFromCache(ctx, l.Catalog(), dir, all) != nil {
			err = errors.Join(err, database.Delete(dir))
		}
	}
	return all, errors.Join(cardErr, err)
}

func eraseFromCache(ctx context.Context, c catalog.Catalog, dir string, all catalog.Erasures) error {
	var root string
	var missing catalog.Erasures
	err := store.Read(ctx, dir, func(tx *store.Tx) error {
		has, err := catalog.ErasedIn(tx)
		if err != nil {
			return err
		}
		missing = all.Without(has)
		return tx.LocalState(rootKey, &root)
	})
	if err != nil || missing.IsEmpty() {
		return err
	}
	if root == "" {
		return errors.New("it is no project's cache")
	}
	heldAny := false
	err = store.Write(ctx, dir, func(tx *store.Tx) error {
		held, err := heldOf(tx, missing)
		if err != nil {
			return err
		}
		// If the project gets a ledger, that must not show again what its cache no longer did.
		if err := addToCard(c, root, held); err != nil {
			return err
		}
		heldAny = !held.IsEmpty()
		return missing.Apply(tx)
	})
	if err != nil || !heldAny {
		return err
	}
	return store.Compact(ctx, dir)
}

// heldOf returns those of some marks and sessions that a store has text for.
func heldOf(tx *store.Tx, e catalog.Erasures) (held catalog.Erasures, err error) {
	sessions, err := tx.Sessions()
	if err != nil {
		return held, err
	}
	var texts []string
	for _, s := range sessions {
		texts = append(texts, s.Branch)
		if slices.Contains(e.Sessions, s.Key()) {
			held.Sessions = append(held.Sessions, s.Key())
		}
	}
	if len(e.Marks) == 0 {
		return held, nil
	}
	steps, _, err := tx.StepsHolding(erasure.NewSet(e.Marks))
	for _, step := range steps {
		texts = append(texts, step.Texts()...)
	}
	held.Marks = slices.DeleteFunc(slices.Clone(e.Marks), func(m erasure.Mark) bool {
		return !erasure.NewSet([]erasure.Mark{m}).Holds(texts...)
	})
	return held, err
}
