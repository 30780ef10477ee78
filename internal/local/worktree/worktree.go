// Package worktree reads the user's checkout through the user's own git. It
// never writes to the repository, not even to refresh the index, and only
// [Worktree.Apply] writes to the files.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/local/storedir"
)

// A Worktree is where baton was called: a git checkout, or any other folder.
type Worktree struct {
	Root   string // its top folder
	Branch string // "" on a detached head, and outside git
	Commit string // "" before the first commit, and outside git
	// Store is the folder of its ledger, which all worktrees of a repository share.
	Store string
	// Deadline, unless it is zero, is when reading it stops. What is asked then fails with
	// [context.DeadlineExceeded].
	Deadline time.Time

	gitDir string
	env    []string
}

// Locate returns the worktree that dir is in. Outside git, that is the nearest
// folder with a .baton, or else dir itself. env is for git.
//
// A .baton or a repository in a folder that [Worktree.HoldsEverything] counts only in that very folder.
func Locate(ctx context.Context, dir string, env []string) (Worktree, error) {
	w, err := locate(ctx, dir, env)
	if err == nil && w.HoldsEverything() && !SameFolder(dir, w.Root) {
		return Worktree{Root: dir, env: w.env}.withoutGit(), nil
	}
	return w, err
}

func locate(ctx context.Context, dir string, env []string) (Worktree, error) {
	w := Worktree{Root: dir, env: append(slices.Clone(env), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")}
	if w.recognize() {
		return w, nil
	}
	// With no commit yet this exits 1, having printed the folders.
	out, err := w.git(ctx,
		"rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--quiet", "--verify", "HEAD")
	if lines := strings.Split(out, "\n"); len(lines) > 3 {
		common := filepath.FromSlash(lines[2])
		if !filepath.IsAbs(common) {
			common = filepath.Join(dir, common)
		}
		w.Root = filepath.FromSlash(lines[0])
		w.gitDir = lines[1]
		w.Store = filepath.Join(common, "baton")
		w.Commit = lines[3]
		w.Branch = w.branch(ctx)
		return w, nil
	}
	// A checkout that git will not read must not quietly get a second ledger.
	_, inCheckout := nearest(dir, ".git")
	if err != nil && inCheckout && !strings.Contains(err.Error(), "not a git repository") {
		return w, fmt.Errorf("cannot read the checkout at %s: %w", dir, err)
	}
	return w.withoutGit(), ctx.Err()
}

// withoutGit returns the worktree of a folder that is in no checkout.
func (w Worktree) withoutGit() Worktree {
	if root, ok := nearest(w.Root, storedir.OutsideGit); ok && !w.holdsEverything(root) {
		w.Root = root
	}
	w.Store = filepath.Join(w.Root, storedir.OutsideGit)
	return w
}

// nearest returns the closest folder, from dir up, that holds name.
func nearest(dir, name string) (string, bool) {
	for !exists(filepath.Join(dir, name)) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

// exists reports whether there is anything at path, even a link to nothing.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// branch reads HEAD itself where it can, which saves starting a process.
func (w Worktree) branch(ctx context.Context) string {
	data, _ := os.ReadFile(filepath.Join(w.gitDir, "HEAD"))
	head := strings.TrimPrefix(string(data), "ref: ")
	if head == "" || strings.Contains(head, "/.invalid") { // refs are in a reftable
		head, _ = w.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	if name, ok := strings.CutPrefix(strings.TrimSpace(head), "refs/heads/"); ok {
		return strings.ToValidUTF8(name, "?")
	}
	return ""
}

// InGit reports whether w is a git checkout.
func (w Worktree) InGit() bool { return w.gitDir != "" }

// IsProject reports whether w is a project: a git checkout, or a folder that was
// given a place for a ledger.
func (w Worktree) IsProject() bool {
	if w.InGit() {
		return true
	}
	_, err := os.Stat(w.Store)
	return err == nil
}

// IsTopic reports whether a branch is other than a default one.
func (w Worktree) IsTopic(ctx context.Context, branch string) bool {
	if !MayBeTopic(branch) {
		return false
	}
	remote, _ := w.git(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	configured, _ := w.git(ctx, "config", "init.defaultBranch")
	return strings.TrimSpace(remote) != "refs/remotes/origin/"+branch &&
		strings.TrimSpace(configured) != branch
}

// MayBeTopic reports whether a branch's name is none that a default one usually has.
func MayBeTopic(branch string) bool {
	return branch != "" && branch != "HEAD" && !slices.Contains(usualTrunks, branch)
}

// Tracks reports whether git tracks anything at or below a path from the top. If git does not
// answer in time, it may.
func (w Worktree) Tracks(ctx context.Context, path string) bool {
	if !w.InGit() {
		return false
	}
	out, err := w.git(ctx, "ls-files", "--", ":(icase)"+path)
	return out != "" || errors.Is(err, context.DeadlineExceeded)
}

// MayHaveCommitBefore reports false only if git shows that the repository's history began at t or later.
func (w Worktree) MayHaveCommitBefore(ctx context.Context, t time.Time) bool {
	out, err := w.git(ctx, "rev-list", "--all", "--max-count=1", fmt.Sprintf("--min-age=%d", t.Unix()-1))
	return err != nil || out != ""
}
