package txn

import (
	"context"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// This file joins the ledger to the folders that its project has, and has had.

// Places returns the map of the project's folders. It stays valid after the transaction.
func (tx *Tx) Places() (m *place.Map, err error) {
	var known []string
	if tx.hasOwnStore() {
		known, err = tx.Store.Roots()
	}
	m = place.NewMap(tx.Ctx, tx.Tree, known)
	cards, tree, ctx := tx.Catalog(), tx.Tree, tx.Ctx
	m.Replaces(func() time.Time { return cards.ReplacedAt(ctx, tree) })
	return m, err
}

// hasOwnStore reports whether the store is in the project, and so moves with it. One that is
// elsewhere may serve other projects too.
func (l *Ledger) hasOwnStore() bool { return l.Host == nil && l.StoreDir == l.Tree.Store }

// Settle is [place.Map.Settle]. A server has no folders, so there it does nothing.
func (tx *Tx) Settle(steps []trail.Step) (map[string]place.Place, error) {
	if tx.Host != nil || len(steps) == 0 {
		return map[string]place.Place{}, nil
	}
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	return places.Settle(steps), nil
}

// RecentSessions returns the sessions that agents have had in this worktree within [LookBack], the latest first.
func (tx *Tx) RecentSessions() ([]trail.Session, error) {
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	return places.Recent(tx.Env, tx.Now.Add(-LookBack)), nil
}

// storedTaskOn returns the task that was last worked on in this worktree and a branch, or "". If there is
// none under the worktree's present name, it is that of the branch in a folder which was moved or removed.
func (tx *Tx) storedTaskOn(branch string) (ledger.Hash, error) {
	id, err := tx.Store.CurrentTask(tx.Tree.Root, branch)
	detached := tx.Tree.InGit() && branch == ""
	if err != nil || id != "" || detached || !tx.hasOwnStore() {
		return id, err
	}
	roots, err := tx.Store.RootsOn(branch)
	if err != nil {
		return "", err
	}
	for _, root := range roots {
		if worktree.Gone(root) || worktree.SameFolder(root, tx.Tree.Root) {
			return tx.Store.CurrentTask(root, branch)
		}
	}
	return "", nil
}

// RememberRoots stores those of a session's [trail.Session.Roots] that are gone, as worktrees of its task.
// The traces that showed them to be this project's do not last.
func (tx *Tx) RememberRoots(s trail.Session, task ledger.Hash) error {
	for _, root := range s.Roots {
		root = filepath.FromSlash(root)
		if !worktree.Gone(root) {
			continue
		}
		if err := tx.Store.SetCurrentTask(root, secret.Redact(s.Branch), task); err != nil {
			return err
		}
	}
	return nil
}

// In returns a copy of l for a call from the top of another worktree of the same repository.
func (l *Ledger) In(ctx context.Context, root string) (*Ledger, error) {
	tree, err := locate(ctx, root, l.Opts.Env)
	if err != nil {
		return nil, err
	}
	c := *l
	c.Tree, c.Opts.Dir = tree, tree.Root
	return &c, nil
}

// MayCreate returns an error if there is no ledger yet, and this is no place to start one.
// Whatever makes a file in [Ledger.StoreDir] other than by [Ledger.Write] must ask it first.
func (l *Ledger) MayCreate() error {
	hasOwnPlace := l.Host != nil || l.isCache || l.Env.Get("BATON_DIR") != ""
	if hasOwnPlace || !l.Tree.HoldsEverything() || store.Exists(l.StoreDir) {
		return nil
	}
	return ledger.Invalidf("%s holds all your folders, so it is no project and baton starts no ledger there; "+
		"run this in a project's folder, or set BATON_DIR to a folder for the ledger", l.Tree.Root)
}
