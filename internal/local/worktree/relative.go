package worktree

import "path/filepath"

// Relative returns an absolute path from the top of w, with forward slashes, if it is inside. The file need not exist.
func (w Worktree) Relative(abs string) (rel string, inside bool) {
	rel, err := filepath.Rel(w.Root, abs)
	if !filepath.IsLocal(rel) { // it may still lead into the worktree, through a link
		rel, err = filepath.Rel(w.Root, resolveFolders(abs))
	}
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// resolveFolders resolves the links in those folders of an absolute path that exist.
func resolveFolders(abs string) string {
	for dir := filepath.Dir(abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, abs[len(dir):])
		}
	}
	return abs
}
