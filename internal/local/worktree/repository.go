package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// This file reads what git keeps of the whole repository. It starts no process, since hooks use it.

// A Checkout is one worktree of a repository.
type Checkout struct {
	Root   string // it may be gone, if git was not told of that
	Branch string
	Main   bool // it is not a linked one
}

// commonDir returns the git folder that all worktrees of the repository share.
func (w Worktree) commonDir() string { return filepath.Dir(w.Store) }

// MainRoot returns the top of the main checkout if w is a linked worktree of one, and otherwise "".
func (w Worktree) MainRoot() string {
	common := w.commonDir()
	if !w.InGit() || filepath.Base(common) != ".git" || SameFolder(common, w.gitDir) {
		return ""
	}
	return filepath.Dir(common)
}

// Checkouts returns w, and then the other worktrees of its repository.
func (w Worktree) Checkouts() []Checkout {
	own := Checkout{Root: w.Root, Branch: w.Branch, Main: true}
	if !w.InGit() {
		return []Checkout{own}
	}
	common := w.commonDir()
	own.Main = SameFolder(common, w.gitDir)
	list := []Checkout{own}
	if root := w.MainRoot(); root != "" {
		list = append(list, Checkout{Root: root, Branch: branchIn(common), Main: true})
	}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range linked {
		gitDir := filepath.Join(common, "worktrees", entry.Name())
		link := filepath.FromSlash(readGitFile(gitDir, "gitdir"))
		if link == "" || SameFolder(gitDir, w.gitDir) {
			continue
		}
		root := filepath.Dir(from(gitDir, link))
		// A copy of a repository lists the worktrees of the original, which do not point back to it.
		back := strings.TrimPrefix(readGitFile(root, ".git"), "gitdir: ")
		if Gone(root) || SameFolder(gitDir, from(root, filepath.FromSlash(back))) {
			list = append(list, Checkout{Root: root, Branch: branchIn(gitDir)})
		}
	}
	return list
}

// Main returns the main worktree, without its commit, if w is a linked one.
func (w Worktree) Main() (main Worktree, ok bool) {
	common := w.commonDir()
	if !w.InGit() || filepath.Base(common) != ".git" || SameFolder(common, w.gitDir) {
		return Worktree{}, false
	}
	w.Root, w.gitDir = filepath.Dir(common), common
	w.Branch, w.Commit = branchIn(common), ""
	return w, true
}

// Sibling returns the worktree of w's repository at root, with w's deadline. If there is none, it returns w.
// Unlike the rest of this file, it may start git.
func (w Worktree) Sibling(ctx context.Context, root string) Worktree {
	other, err := Locate(ctx, root, w.env)
	if err != nil || !SameFolder(other.Root, root) || !SameFolder(other.commonDir(), w.commonDir()) {
		return w
	}
	other.Store, other.Deadline = w.Store, w.Deadline
	return other
}

// from returns path as seen from dir.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func branchIn(gitDir string) string {
	if name, ok := strings.CutPrefix(readGitFile(gitDir, "HEAD"), "ref: refs/heads/"); ok {
		return name
	}
	return ""
}

// A Move is one line of a reflog. Unlike commits, a reflog is not copied to a clone.
type Move struct {
	To   string // a commit
	At   time.Time
	What string // such as "commit: Add the index"
}

// Reflog returns the moves of a branch, oldest first, or for "" those of the main worktree's head.
func (w Worktree) Reflog(branch string) []Move {
	name := "logs/HEAD"
	if branch != "" {
		name = "logs/refs/heads/" + branch
	}
	if !w.InGit() || !filepath.IsLocal(name) {
		return nil
	}
	var moves []Move
	for line := range strings.Lines(readGitFile(w.commonDir(), name)) {
		head, what, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) < 4 {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
		moves = append(moves, Move{To: fields[1], At: time.Unix(seconds, 0), What: strings.TrimSpace(what)})
	}
	return moves
}

// HeadMoved returns when the head of w last moved, as it does at a commit. It is zero if that is not known.
func (w Worktree) HeadMoved() time.Time {
	info, err := os.Stat(filepath.Join(w.gitDir, "logs", "HEAD"))
	if err != nil || !w.InGit() {
		return time.Time{}
	}
	return info.ModTime()
}
