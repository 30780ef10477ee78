package txn

import (
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
)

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

// RelativePath returns a path as the ledger names it: from the top of the worktree,
// with forward slashes. The file need not exist.
func (l *Ledger) RelativePath(path string) (string, error) {
	if l.Host != nil {
		return hostedPath(path)
	}
	abs := l.Abs(path)
	rel, err := filepath.Rel(l.Tree.Root, abs)
	// It may lead through a link to the worktree, and end in folders that are yet to be made.
	for above := filepath.Dir(abs); !filepath.IsLocal(rel) && above != filepath.Dir(above); above = filepath.Dir(above) {
		if dir, linkErr := filepath.EvalSymlinks(above); linkErr == nil {
			rel, err = filepath.Rel(l.Tree.Root, filepath.Join(dir, abs[len(above):]))
			break
		}
	}
	if err != nil || !filepath.IsLocal(rel) || strings.TrimSpace(path) == "" {
		return "", ledger.Invalidf("the path %q is not in the project (%s); give one that is", path, l.Tree.Root)
	}
	return filepath.ToSlash(rel), nil
}
