// Package projects lets a person list, search and erase the work of all their projects, from any folder.
//
// A project that has a ledger is read into that, as by a search in its own folder. Any other is read into a store in
// the user's cache folder, so nothing is written in it. Such a cache has nothing that was erased in any project.
//
// All of it is for a person only: nothing of one project may reach an agent in another. Each function takes the
// ledger of the caller's folder, which need not exist. A project that cannot be read is left out with a remark.
package projects

import (
	"context"
	"time"

	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// A Project is a repository with all its worktrees, or a folder outside git in which an agent has worked.
type Project struct {
	// Name is the end of its path, as much as tells it from the others. It is safe in a shell.
	Name string `json:"name"`
	// Root is the top of its main worktree.
	Root string `json:"root"`
	// Last is its last activity, by a session or in its ledger.
	Last time.Time `json:"last,omitzero"`
	// Gone says that the folder is no longer there.
	Gone bool `json:"gone,omitzero"`
	// HasLedger says that baton has kept a ledger in it.
	HasLedger bool `json:"has_ledger,omitzero"`
}

// List returns the person's projects, the latest first. It reads no session whole, and fills no cache.
func List(ctx context.Context, l *txn.Ledger) (list []Project, err error) {
	err = withSurvey(ctx, l, asStored, func(s *survey) error {
		for _, p := range s.shown() {
			list = append(list, p.Project)
		}
		return nil
	})
	return list, err
}

// IsDefault reports whether l's caller means all their projects without saying so. That is a person in a folder
// that is no project: it holds all others, or else it is outside git and has neither a ledger nor a session.
func IsDefault(ctx context.Context, l *txn.Ledger) bool {
	if !l.IsPerson() || l.Host != nil || l.Env.Get("BATON_DIR") != "" || store.Exists(l.StoreDir) {
		return false
	}
	if l.Tree.HoldsEverything() {
		return true
	}
	if l.Tree.IsProject() {
		return false
	}
	own, err := source.List(ctx, l.WithoutNotes())
	return err == nil && len(own) == 0
}
