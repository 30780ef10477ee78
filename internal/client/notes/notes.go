// Package notes has what the readers of the clients' own memory share: listing and loading
// its Markdown files, and splitting those into claims.
package notes

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/sys/userdirs"
)

// The limits of what is read.
const (
	MaxFileSize = 4 << 20 // a larger file is refused
	MaxEntries  = 2000    // how many names are looked at in a folder and those below it
)

// A Reader knows one client's memory. Its roots are the tops of a project's worktrees.
type Reader interface {
	// Files returns those that may hold memories of the project. It opens none of them.
	Files(env userdirs.Env, roots []string) []File
	// Read returns the memories in one of those files that are known to be of the project.
	Read(f File, roots []string) ([]Memory, error)
}

// A File is one in which a client keeps memories.
type File struct {
	Client   string
	Path     string
	Size     int64
	Modified time.Time
	Home     string // the client's folder
}

// A Memory is one claim that an agent noted, which makes sense alone.
type Memory struct {
	Title string // its file's description and its headings, on one line; it may be empty
	Text  string
	At    time.Time
}

// Stat describes path if it is a regular file, which a link is not.
func Stat(home, path string) (File, bool) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return File{}, false
	}
	return File{Path: path, Size: info.Size(), Modified: info.ModTime(), Home: home}, true
}

// List returns the Markdown files in dir and below it, the shallowest first. It leaves out
// links, and what is hidden or unreadable.
func List(home, dir string) (files []File) {
	seen := 0
	for dirs := []string{dir}; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := os.ReadDir(dirs[0])
		for _, entry := range entries {
			seen++
			if seen > MaxEntries {
				return files
			}
			path := filepath.Join(dirs[0], entry.Name())
			switch {
			case strings.HasPrefix(entry.Name(), "."):
			case entry.IsDir():
				dirs = append(dirs, path)
			case strings.EqualFold(filepath.Ext(path), ".md"):
				if f, ok := Stat(home, path); ok {
					files = append(files, f)
				}
			}
		}
	}
	return files
}

// Load returns a file's text, with LF for its line ends.
func Load(path string) (string, error) {
	f, ok := Stat("", path)
	if !ok {
		return "", fmt.Errorf("cannot read the memories in %s: it is gone, or is not a regular file", path)
	}
	if f.Size > MaxFileSize {
		return "", fmt.Errorf("cannot read the memories in %s: it is over %d MiB", path, MaxFileSize>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read memories: %w", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(text.Decoded(io.LimitReader(file, MaxFileSize)))
	if err != nil {
		return "", fmt.Errorf("cannot read the memories in %s: %w", path, err)
	}
	content := strings.ToValidUTF8(string(data), "\uFFFD")
	if strings.Contains(content, "\x00") {
		return "", fmt.Errorf("cannot read the memories in %s: it is not text; save it as UTF-8", path)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content), nil
}

// Parse redacts a text before it splits it, as a secret may span blocks.
func Parse(content string) outline.Document { return outline.Parse(secret.Redact(content)) }

// InProject reports whether dir is one of roots, or a folder in one that no other repository holds.
// A folder that is gone may have been another's, and outside git so may any.
func InProject(dir string, roots []string) bool {
	if !shell.IsAbs(dir) {
		return false
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	if isRoot(dir, roots) {
		return true
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return isRoot(dir, roots)
		}
	}
	return false
}

func isRoot(dir string, roots []string) bool {
	info, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for _, root := range roots {
		other, err := os.Stat(root)
		if err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}
