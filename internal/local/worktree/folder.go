package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/sys/userdirs"
)

// SameFolder reports whether two paths lead to one folder, as they may through a link, or in
// another letter case.
func SameFolder(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// Gone reports whether there is certainly nothing at path.
func Gone(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Owns reports whether dir is in w, and not in another checkout nested in it. A folder that
// [Worktree.HoldsEverything] owns only itself.
func (w Worktree) Owns(dir string) bool {
	if w.HoldsEverything() {
		return SameFolder(dir, w.Root)
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if n := len(w.Root); len(dir) >= n && strings.EqualFold(dir[:n], w.Root) && SameFolder(dir[:n], w.Root) {
		dir = w.Root + dir[n:]
	}
	if _, inside := w.relative(dir); !inside {
		return false
	}
	checkout, _ := nearest(dir, ".git")
	return len(checkout) <= len(w.Root)
}

// HoldsEverything reports whether w is the user's home folder, or the top of a file system.
// The folders below those have nothing to do with each other, so neither is a project.
func (w Worktree) HoldsEverything() bool { return w.holdsEverything(w.Root) }

func (w Worktree) holdsEverything(dir string) bool {
	return filepath.Dir(dir) == dir || SameFolder(dir, userdirs.Home(w.getenv))
}

func (w Worktree) getenv(name string) string { return userdirs.EnvOf(w.env)(name) }
