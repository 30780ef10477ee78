package txn

import (
	"errors"
	"path/filepath"

	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/local/worktree"
)

var errCarried = errors.New("the ledger has been carried into a repository")

// Followed returns l, unless its store was outside git and has been carried into a repository. It
// then returns a copy with the new folder. That can happen under any command that runs for long.
func (l *Ledger) Followed() *Ledger {
	if filepath.Base(l.StoreDir) != storedir.OutsideGit {
		return l
	}
	to := worktree.CarriedTo(l.StoreDir)
	if to == "" || !database.LastAppend(l.StoreDir).IsZero() {
		return l
	}
	c := *l
	c.StoreDir, c.held = to, nil
	return &c
}
