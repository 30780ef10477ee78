package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/local/storedir"
	"github.com/baton/baton/internal/sys/fileinfo"
)

// This file finds the stores that were begun outside git, in folders that now have to do with a checkout.

// StoresOnTheWay returns those between dir and the top of w, the nearest first.
func (w Worktree) StoresOnTheWay(dir string) (stores []string) {
	for ; len(dir) >= len(w.Root); dir = filepath.Dir(dir) {
		if store := filepath.Join(dir, storedir.OutsideGit); storedir.IsUsed(store) {
			stores = append(stores, store)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return stores
}

// StoresBelow returns those that are one or two folders below the top of w.
func (w Worktree) StoresBelow() (stores []string) {
	if w.HoldsEverything() {
		return nil
	}
	for _, pattern := range []string{"*/", "*/*/"} {
		found, _ := fs.Glob(os.DirFS(w.Root), pattern+storedir.OutsideGit) // the pattern is sound
		for _, name := range found {
			store := filepath.Join(w.Root, name)
			if storedir.IsUsed(store) && w.Owns(filepath.Dir(store)) {
				stores = append(stores, store)
			}
		}
	}
	return stores
}

// StoreAround returns the store of the project outside git in which git init has made w, or "".
// A clone was never part of such a project.
func (w Worktree) StoreAround() string {
	root, found := nearest(filepath.Dir(w.Root), storedir.OutsideGit)
	store := filepath.Join(root, storedir.OutsideGit)
	if !found || w.holdsEverything(root) || !fileinfo.IsOwnFolder(store) {
		return ""
	}
	if checkout, inGit := nearest(filepath.Dir(w.Root), ".git"); inGit && !w.holdsEverything(checkout) {
		return ""
	}
	if moves := w.Reflog(""); len(moves) > 0 && strings.HasPrefix(moves[0].What, "clone:") {
		return ""
	}
	return store
}

// Born returns when the repository was made on this machine.
func (w Worktree) Born() time.Time { return fileinfo.Born(w.commonDir()) }

// EverTracked is [Worktree.Tracks], and is also true of a path that some commit has.
func (w Worktree) EverTracked(ctx context.Context, path string) bool {
	if w.Tracks(ctx, path) {
		return true
	}
	out, err := w.git(ctx, "rev-list", "--all", "--max-count=1", "--", ":(literal,icase)"+path)
	return out != "" || err != nil
}

// CarriedTo returns the folder in a repository that has taken over from a store outside git, or "".
// It starts no process.
func CarriedTo(store string) string {
	root, found := nearest(filepath.Dir(store), ".git")
	if !found {
		return ""
	}
	gitDir := filepath.Join(root, ".git")
	if link, ok := strings.CutPrefix(readGitFile(root, ".git"), "gitdir: "); ok {
		gitDir = from(root, filepath.FromSlash(link))
	}
	to := filepath.Join(from(gitDir, filepath.FromSlash(readGitFile(gitDir, "commondir"))), "baton")
	rel, err := filepath.Rel(root, store)
	if err != nil || !storedir.HasCarried(to, rel) {
		return ""
	}
	return to
}
