package txn

import (
	"errors"
	"path/filepath"

	"github.com/baton/baton/internal/local/register"
	"github.com/baton/baton/internal/local/signer"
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

// registering returns fn, followed by keeping the [register] up to date for a ledger outside git.
func registering(fn func(*Tx) error) func(*Tx) error {
	return func(tx *Tx) error {
		err := fn(tx)
		if err != nil || tx.Tree.InGit() || tx.StoreDir != tx.Tree.Store {
			return err
		}
		keys, err := tx.Store.KeysUsed()
		if err != nil {
			return err
		}
		// The ledger works without its note, which a sandbox does not let the caller write.
		_, _ = signer.Own(tx.StoreDir)
		_ = register.Save(tx.Env.Get, tx.StoreDir, tx.opened, keys)
		return nil
	}
}
