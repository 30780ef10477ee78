// Package where lists the files in which clients keep their sessions.
package where

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Glob returns the paths below dir that match a slash-separated pattern. The name
// of dir itself is never read as a pattern, and what is unreadable is left out.
func Glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// Named returns the paths whose file name contains part.
func Named(paths []string, part string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.Contains(filepath.Base(path), part) })
}
