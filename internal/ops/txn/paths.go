package txn

import (
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

// Abs returns the absolute form of a path that is relative to the caller's working directory.
func (l *Ledger) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.Opts.Dir, path)
}

// realPath returns the absolute form of an existing path, with links resolved.
func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// RelativePaths calls [Ledger.RelativePath] on each of paths, and stops at the first error.
func (l *Ledger) RelativePaths(paths []string) ([]string, error) {
	var list []string
	for _, path := range paths {
		rel, err := l.RelativePath(path)
		if err != nil {
			return nil, err
		}
		list = append(list, rel)
	}
	return list, nil
}

// RelativePath returns a path as the ledger names it: from the top of the worktree, with
// forward slashes. The file need not exist. A path outside the worktree is invalid.
func (l *Ledger) RelativePath(path string) (string, error) {
	if l.Host != nil {
		return hostedPath(path)
	}
	rel, inside := l.Tree.Relative(l.Abs(path))
	if !inside || strings.TrimSpace(path) == "" {
		return "", ledger.Invalidf("the path %q is not in the project (%s); give one that is", path, l.Tree.Root)
	}
	return rel, nil
}
