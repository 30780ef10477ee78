package stray

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/register"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/ops/txn"
)

// This file answers what the user's [register] can tell of a checkout.

// noted returns the notes of the ledgers that were begun in l's checkout, with Store as the path would be now.
func noted(l *txn.Ledger) (notes []register.Note) {
	for _, n := range register.All(l.Env.Get) {
		dir, ok := n.StoreIn(l.Tree.Root)
		if ok && l.Tree.Owns(filepath.Dir(dir)) {
			n.Store = dir
			notes = append(notes, n)
		}
	}
	return notes
}

func isCarried(l *txn.Ledger, dir string) bool { return storedir.HasCarried(l.StoreDir, Name(l, dir)) }

// WasBegunHere reports whether this user's baton made the ledger in dir, in that very folder.
func WasBegunHere(l *txn.Ledger, dir string) bool {
	if isCarried(l, dir) { // so this is no longer the original
		return false
	}
	return slices.ContainsFunc(noted(l), func(n register.Note) bool { return n.Store == dir && n.IsOf(dir) })
}

// WasCopiedAlong reports whether dir has a ledger of this user's that may have been copied together with
// l's repository. That cannot be if the repository is the older of the two, or has a ledger of its own.
func WasCopiedAlong(l *txn.Ledger, dir string) bool {
	if !database.LastAppend(l.StoreDir).IsZero() {
		return false
	}
	return slices.ContainsFunc(register.All(l.Env.Get), func(n register.Note) bool {
		return n.Since.Before(l.Tree.Born()) && n.IsOf(dir)
	})
}

// Removed returns the notes of the ledgers that left l's checkout before they were carried over.
func Removed(l *txn.Ledger) []register.Note {
	if !UsesRepository(l) {
		return nil
	}
	return slices.DeleteFunc(noted(l), func(n register.Note) bool {
		return store.Exists(n.Store) || isCarried(l, n.Store)
	})
}

// ExplainRemoved is [Explain] for one of [Removed].
func ExplainRemoved(n register.Note) (why, fix string) {
	why = fmt.Sprintf("the ledger in %s was removed before baton could move it into the repository, "+
		"as git clean -x and git stash -a do", n.Store)
	fix = fmt.Sprintf("put it back if you can, as with git stash pop; "+
		"or, to go on without it and let its effects run again, delete %s", shell.Line(n.File))
	return why, fix
}
