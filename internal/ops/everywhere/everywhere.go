// Package everywhere keeps the constraints and profiles that a person wants in all their projects.
//
// They are private entries of a ledger of their own, in the user's data folder, so nothing that
// sends a project's entries can find them. Only a person writes to it: whatever an agent put there,
// even the reason of a request, would reach the agents of other projects.
//
// Each function takes the ledger of the caller's project, which need not exist.
package everywhere

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/userdirs"
)

// dirOf returns the ledger's folder, or "" on a server and for a user who has no home.
func dirOf(l *txn.Ledger) string {
	data := userdirs.Data(l.Env.Get)
	if l.Host != nil || data == "" {
		return ""
	}
	return filepath.Join(data, "everywhere")
}

// Exists reports whether the user has ever kept an entry for all projects. It costs one look at the disk.
func Exists(l *txn.Ledger) bool {
	dir := dirOf(l)
	return dir != "" && store.Exists(dir)
}

// Open returns the ledger for all projects, and creates nothing. It has the project's secrets, but nothing
// else of it: no commit, task or session.
func Open(ctx context.Context, l *txn.Ledger) (*txn.Ledger, error) {
	dir := dirOf(l)
	if dir == "" {
		return nil, ledger.Invalidf("there is no home folder for what applies to all projects; set HOME")
	}
	noneIsQueued := func() []txn.Change { return nil }
	own, err := txn.Open(ctx, txn.Options{Dir: l.Opts.Dir, Env: l.Opts.Env, Notify: l.Opts.Notify}, noneIsQueued)
	if err != nil {
		return nil, err
	}
	own.Opts.Dir, own.StoreDir = dir, dir
	own.Tree = worktree.Worktree{Root: dir}
	own.Actor = ledger.Actor{Person: l.IsPerson()}
	own.Secrets = l.Secrets
	return own, nil
}

// LedgerOf returns the ledger that has the entry with an id: the one for all projects, or else l.
func LedgerOf(ctx context.Context, l *txn.Ledger, id string) (*txn.Ledger, error) {
	prefix := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(id)), "baton:")
	if !ledger.IsHex(prefix) || !Exists(l) {
		return l, nil
	}
	own, err := Open(ctx, l)
	if err != nil {
		return nil, err
	}
	inProject, err := hasPrefix(ctx, l, prefix)
	if err != nil {
		return nil, err
	}
	inOwn, err := hasPrefix(ctx, own, prefix)
	switch {
	case err != nil && !inProject: // damage there must not get in a project's way
		return nil, err
	case !inOwn:
		return l, nil
	case inProject:
		return nil, ledger.NotFoundf("the id %q is ambiguous: it starts that of an entry of this project, "+
			"and of one for all projects; give more of it", id)
	}
	return own, nil
}

func hasPrefix(ctx context.Context, l *txn.Ledger, prefix string) (has bool, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		records, err := tx.Store.WithPrefix(prefix)
		has = len(records) > 0
		return err
	})
	return has, err
}
