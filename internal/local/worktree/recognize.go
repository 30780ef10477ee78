package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// recognize fills in w without starting git, which would take a fifth of a hook's time. It reports
// whether it could, which is only in the plainest case: the user's own checkout, whose ledger shows that
// git has accepted it before, on a branch whose ref is a file, and with no setting that could change git's answer.
func (w *Worktree) recognize() bool {
	root, found := nearest(w.Root, ".git")
	if !found {
		return false
	}
	redirects := setsAny(
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES", "GIT_REFERENCE_BACKEND")
	if slices.ContainsFunc(w.env, redirects) {
		return false
	}
	// A HEAD on the way up is that of a bare repository, or of this one's own .git folder.
	if dir, ok := nearest(w.Root, "HEAD"); ok && len(dir) > len(root) {
		return false
	}
	gitDir := filepath.Join(root, ".git")
	store := filepath.Join(gitDir, "baton")
	if !ownFolders(w.Root, root, gitDir, store) || !hasPlainConfig(gitDir) {
		return false
	}
	branch, onBranch := strings.CutPrefix(readGitFile(gitDir, "HEAD"), "ref: refs/heads/")
	if !onBranch || !filepath.IsLocal(branch) {
		return false
	}
	commit := readGitFile(gitDir, "refs/heads/"+branch)
	if len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "" {
		return false
	}
	w.Root = root
	w.Branch = strings.ToValidUTF8(branch, "?")
	w.Commit = commit
	w.Store = store
	w.gitDir = gitDir
	return true
}

// hasPlainConfig reports whether a repository is not bare, and has no worktree settings or extensions.
func hasPlainConfig(gitDir string) bool {
	config := strings.ToLower(readGitFile(gitDir, "config"))
	return strings.Contains(config, "bare = false") &&
		!strings.Contains(config, "worktree") &&
		!strings.Contains(config, "[extensions")
}

// readGitFile returns the trimmed text of a file in gitDir, or "" if it cannot be read.
func readGitFile(gitDir, name string) string {
	data, _ := os.ReadFile(filepath.Join(gitDir, name))
	return strings.TrimSpace(string(data))
}
