package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// recognize fills in w without starting git, which would be a fifth of a hook's time. It takes
// only the plainest case, where git has once agreed: the user's own checkout, with a ledger,
// on a branch whose ref is a file, and with nothing that could tell git otherwise.
func (w *Worktree) recognize() bool {
	redirects := func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES", "GIT_REFERENCE_BACKEND"}, name)
	}
	root, found := nearest(w.Root, ".git")
	if !found || slices.ContainsFunc(w.env, redirects) {
		return false
	}
	gitDir := filepath.Join(root, ".git")
	store := filepath.Join(gitDir, "baton")
	// A HEAD on the way up is that of a bare repository, or of this one's own folder.
	if bare, ok := nearest(w.Root, "HEAD"); ok && len(bare) > len(root) || !ownFolders(w.Root, root, gitDir, store) {
		return false
	}
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(gitDir, name))
		return strings.TrimSpace(string(data))
	}
	config := strings.ToLower(read("config"))
	branch, onBranch := strings.CutPrefix(read("HEAD"), "ref: refs/heads/")
	if !onBranch || !filepath.IsLocal(branch) || !strings.Contains(config, "bare = false") || strings.Contains(config, "worktree") || strings.Contains(config, "[extensions") {
		return false
	}
	commit := read("refs/heads/" + branch)
	if len(commit) != 40 || strings.Trim(commit, "0123456789abcdef") != "" {
		return false
	}
	w.Root, w.gitDir, w.Store, w.Commit, w.Branch = root, gitDir, store, commit, strings.ToValidUTF8(branch, "?")
	return true
}
