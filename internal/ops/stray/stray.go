// Package stray deals with the ledgers in and around a checkout that are not the repository's. They were
// begun outside git, and have not been carried over. baton takes nothing from them, but does not
// repeat an effect that one of them records, even after it was removed.
package stray

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/fileinfo"
)

// UsesRepository reports whether l's store is that of a git repository.
func UsesRepository(l *txn.Ledger) bool { return l.Tree.InGit() && l.StoreDir == l.Tree.Store }

// Checkouts returns l. In a linked worktree, l as called from the same folder of the
// main one comes first, since that is where git init ran.
func Checkouts(l *txn.Ledger) []*txn.Ledger {
	main, linked := l.Tree.Main()
	if !linked {
		return []*txn.Ledger{l}
	}
	c := *l
	c.Tree = main
	c.Tree.Branch = secret.Redact(main.Branch)
	c.Opts.Dir = filepath.Join(main.Root, Name(l, l.Opts.Dir))
	return []*txn.Ledger{&c, l}
}

// Name returns the path of a store from the top of the worktree.
func Name(l *txn.Ledger, dir string) string {
	rel, _ := filepath.Rel(l.Tree.Root, dir) // both are absolute
	return rel
}

// IsOlder reports whether the store in dir was there before l's repository.
func IsOlder(l *txn.Ledger, dir string) bool {
	born := database.Born(dir)
	if born.IsZero() {
		born = fileinfo.Born(dir)
	}
	return !born.After(l.Tree.Born())
}

// Around returns the store of the project that l's repository was made in, or "".
func Around(l *txn.Ledger) string {
	dir := l.Tree.StoreAround()
	if dir == "" || !store.Exists(dir) || !IsOlder(l, dir) {
		return ""
	}
	return dir
}

// Inside returns the stores with a ledger between the caller's folder and the top of the checkout.
func Inside(l *txn.Ledger) (dirs []string) {
	if !UsesRepository(l) {
		return nil
	}
	for _, dir := range l.Tree.StoresOnTheWay(l.Opts.Dir) {
		if store.Exists(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Explain says why the ledger in a folder of the checkout is not used, and what to do about it.
func Explain(ctx context.Context, l *txn.Ledger, dir string) (why, fix string) {
	quoted := shell.Line(dir)
	fix = fmt.Sprintf("if you trust it, take its entries with BATON_DIR=%s baton backup FILE and baton restore FILE; ",
		quoted)
	if l.Tree.EverTracked(ctx, Name(l, dir)) {
		why = fmt.Sprintf("the ledger in %s is not used, because git tracks it or has done so, "+
			"which also exposes its private key, its trail and any server's token", dir)
		return why, fix + "then delete that folder and commit, and have the token revoked"
	}
	why = fmt.Sprintf("the ledger in %s is not used, because baton cannot tell that you began it "+
		"here before git init", dir)
	return why, fix + "then delete that folder"
}

// CheckKey refuses an effect that may have happened according to one of these ledgers. Since
// they are not trusted, it is never called done. last is l's own deciding attempt, which has the last word.
func CheckKey(ctx context.Context, l *txn.Ledger, key string, last ledger.Record) error {
	if last.ID != "" || !UsesRepository(l) {
		return nil
	}
	for _, checkout := range Checkouts(l) {
		if err := checkKeyIn(ctx, checkout, key); err != nil {
			return err
		}
	}
	return nil
}

func checkKeyIn(ctx context.Context, l *txn.Ledger, key string) error {
	// Not only those of Removed: a later ledger may have taken the place of one, and been carried over.
	for _, n := range noted(l) {
		if slices.Contains(n.Effects, ledger.KeyHash(key)) && !n.IsOf(n.Store) {
			why, fix := ExplainRemoved(n)
			return ledger.Refusedf("the effect %s may have been done already: %s; %s", shell.Line(key), why, fix)
		}
	}
	for _, dir := range Inside(l) {
		if !mayHaveHappened(ctx, store.Preview, dir, key) { // on a copy, so that no tracked file is migrated
			continue
		}
		why, fix := Explain(ctx, l, dir)
		return ledger.Refusedf("the effect %s may have been done already: %s; %s", shell.Line(key), why, fix)
	}
	dir := Around(l)
	if dir == "" || !mayHaveHappened(ctx, store.Read, dir, key) {
		return nil
	}
	return ledger.Refusedf("the effect %s may have been done already, in the project around this repository; "+
		"run the command from %s, or use another key if this is another action", shell.Line(key), filepath.Dir(dir))
}

type reader = func(ctx context.Context, dir string, fn func(*store.Tx) error) error

// mayHaveHappened is true too of a ledger that cannot be read.
func mayHaveHappened(ctx context.Context, read reader, dir, key string) bool {
	var last ledger.Record
	err := read(ctx, dir, func(tx *store.Tx) error {
		attempts, err := tx.Attempts(ledger.KeyHash(key))
		last, _ = ledger.DecidingAttempt(attempts)
		return err
	})
	return err != nil || last.ID != "" && last.Outcome != ledger.NotDone
}
