package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// The most that is read of a folder that git does not list.
const (
	maxWalkFiles = 50_000
	maxWalkBytes = 2 << 30
)

// Files returns, by path, the files at or below paths, or all if there are none.
// A path that git ignores counts when it is named itself. A symbolic link brings
// what it points to, as long as that is among the worktree's files.
func (s *Scan) Files(ctx context.Context, paths []string) ([]File, error) {
	ctx, cancel := s.w.inTime(ctx)
	defer cancel()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var files []File
	seen := map[string]bool{}
	type want struct {
		path  string
		named bool // by the caller, as opposed to reached through a link
	}
	var queue []want
	for _, p := range paths {
		queue = append(queue, want{p, true}, want{s.resolve(p), true})
	}
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if next.path == "" || seen[next.path] {
			continue
		}
		if seen["."] && !next.named { // the whole worktree is in already
			continue
		}
		seen[next.path] = true
		found, err := s.below(ctx, next.path, next.named || !s.w.InGit())
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
		for _, f := range found {
			if strings.HasPrefix(f.Content, modeLink) {
				queue = append(queue, want{s.resolve(f.Path), false})
			}
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Path == b.Path }), nil
}

// largeFile is the size from which [Scan.Glance] does not read a file.
const largeFile = 4 << 20

// Glance is [Scan.Files], except that it leaves large files unread. See [File.Unread].
func (s *Scan) Glance(ctx context.Context, paths []string) ([]File, error) {
	s.glancing = true
	defer func() { s.glancing = false }()
	return s.Files(ctx, paths)
}

// Unread reports whether only the type of f is known. Its content then equals that of no file that was read.
func (f File) Unread() bool { return f.Content == modePlain || f.Content == modeExecutable }

// resolve returns where a path leads, or "" if that is nowhere or outside the worktree.
func (s *Scan) resolve(path string) string {
	target, err := filepath.EvalSymlinks(s.abs(path))
	if err != nil {
		return ""
	}
	rel, inside := s.w.relative(target)
	if !inside {
		return ""
	}
	return rel
}

func (s *Scan) abs(path string) string { return filepath.Join(s.w.Root, filepath.FromSlash(path)) }

// below returns the files that git lists at or below path. If there are none and mayWalk
// is set, it returns those that the file system has there, which git may be ignoring.
func (s *Scan) below(ctx context.Context, path string, mayWalk bool) ([]File, error) {
	files, err := s.read(ctx, s.around(path), path)
	if err != nil {
		return nil, err
	}
	wholeCheckout := path == "." && s.w.InGit()
	if len(files) > 0 || !mayWalk || wholeCheckout {
		return files, nil
	}
	found, err := s.walk(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, found, path)
}

// around returns the listed paths that are path, below it, or above it, as a submodule may be.
func (s *Scan) around(path string) []*candidate {
	if path == "." {
		return s.listed
	}
	var chosen []*candidate
	for end := range len(path) + 1 {
		if end < len(path) && path[end] != '/' {
			continue
		}
		if i, ok := s.find(path[:end]); ok {
			chosen = append(chosen, s.listed[i])
		}
	}
	from, _ := s.find(path + "/")
	to, _ := s.find(path + "0") // the character after the slash
	return append(chosen, s.listed[from:to]...)
}

// walk lists the files at or below path without git.
func (s *Scan) walk(ctx context.Context, path string) ([]*candidate, error) {
	var found []*candidate
	var size int64
	if dir := filepath.Dir(filepath.FromSlash(path)); s.resolve(dir) != filepath.ToSlash(dir) {
		return nil, nil // it is behind a link, and is walked under its own name or not at all
	}
	err := filepath.WalkDir(s.abs(path), func(abs string, d fs.DirEntry, err error) error {
		rel, _ := s.w.relative(abs)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
			return nil
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == ".git" || d.Name() == ".baton" || s.skipped(rel)):
			return filepath.SkipDir
		case d.IsDir():
			return nil
		}
		if info, err := d.Info(); err == nil {
			size += info.Size()
		}
		if s.walked[rel] == nil {
			s.walked[rel] = &candidate{File: File{Path: rel}}
		}
		found = append(found, s.walked[rel])
		if len(found) > maxWalkFiles || size > maxWalkBytes {
			return fmt.Errorf("%s is not tracked by git, and has over 50,000 files or 2 GiB; name fewer with --on",
				s.abs(path))
		}
		return nil
	})
	return found, err
}

// relative returns an absolute path as the ledger names it, and whether it is inside the worktree.
func (w Worktree) relative(abs string) (path string, inside bool) {
	rel, err := filepath.Rel(w.Root, abs)
	if err != nil {
		return "", false
	}
	return filepath.ToSlash(rel), filepath.IsLocal(rel)
}
