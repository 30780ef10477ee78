package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A File is one file's path and content.
type File struct {
	Path string // from the top of the worktree, with forward slashes
	// Content stands for the file's type and bytes, as git would commit them.
	// Raw stands for the bytes as they are, where that differs: git keeps the line
	// ends of a file that was once committed with CR LF, and does not say so.
	Content, Raw string
}

// The modes of git's index.
const (
	modePlain      = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeCheckout   = "160000"
)

// The most that is read of a folder that git does not list.
const (
	maxWalkFiles = 50_000
	maxWalkBytes = 2 << 30
)

// A Scan is the files of a worktree at one moment. Git's index stands in for
// the files that git knows to be unchanged, and the others are read when they
// are first asked for.
type Scan struct {
	overlook func(io.Reader) bool
	w        Worktree
	skip     []string
	listed   []*candidate          // by path
	walked   map[string]*candidate // those that git does not list
}

// A candidate is a path that may be a file.
type candidate struct {
	File
	mode   string // in the index, if it is there
	sparse bool   // git expects it to be absent
	read   bool   // Content is final; it is empty if there is no such file
	nested []File // if it is a checkout of its own
}

// ScanOptions say what a [Scan] leaves out.
type ScanOptions struct {
	Skip     []string             // folders, by their absolute paths
	Overlook func(io.Reader) bool // holds for the content of an untracked file
	// Status, if set, waits for a [Worktree.Status] of this same moment, which saves git
	// from looking at every file twice.
	Status func() (Status, error)
}

// Scan lists the worktree's files: the tracked ones, and the untracked ones that are not ignored.
func (w Worktree) Scan(ctx context.Context, opts ScanOptions) (*Scan, error) {
	s := &Scan{overlook: opts.Overlook, w: w, walked: map[string]*candidate{}}
	for _, dir := range opts.Skip {
		if rel, inside := w.relative(dir); inside && rel != "." {
			s.skip = append(s.skip, rel)
		}
	}
	if !w.InGit() {
		return s, nil
	}
	args := slices.Concat(watchful, []string{"ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"})
	if opts.Status == nil {
		args = append(args, "--modified")
	}
	out, err := w.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	room := make([]candidate, strings.Count(out, "\x00"))
	s.listed = make([]*candidate, 0, len(room))
	for line := range strings.SplitSeq(out, "\x00") {
		if len(line) > 2 {
			s.list(&room[len(s.listed)], line[0], line[2:])
		}
	}
	slices.SortFunc(s.listed, func(a, b *candidate) int { return strings.Compare(a.Path, b.Path) })
	if opts.Status == nil {
		return s, nil
	}
	status, err := opts.Status()
	if err != nil { // it fails on what a listing can get past, such as a broken submodule
		opts.Status = nil
		return w.Scan(ctx, opts)
	}
	for _, path := range status.Dirty {
		if i, ok := s.find(path); ok {
			s.listed[i].read = false
		}
	}
	return s, nil
}

func (s *Scan) find(path string) (int, bool) {
	return slices.BinarySearchFunc(s.listed, path, func(c *candidate, path string) int { return strings.Compare(c.Path, path) })
}

// list takes in one line of ls-files, as c. A changed or conflicted file has several.
func (s *Scan) list(c *candidate, tag byte, line string) {
	*c = candidate{File: File{Path: strings.TrimSuffix(line, "/")}}
	if staged, path, ok := strings.Cut(line, "\t"); ok && tag != '?' {
		c.Path, c.mode, c.Content = path, staged[:len(modePlain)], staged[:len(staged)-len(" 0")]
		c.read = tag == 'H' && strings.HasSuffix(staged, " 0") && (c.mode == modePlain || c.mode == modeExecutable)
		c.sparse = tag == 'S' || tag == 's' || c.mode == modeCheckout
	}
	if n := len(s.listed); n > 0 && s.listed[n-1].Path == c.Path {
		s.listed[n-1].read = false
	} else if !s.skipped(c.Path) {
		s.listed = append(s.listed, c)
	}
}

func (s *Scan) skipped(path string) bool {
	return slices.ContainsFunc(s.skip, func(dir string) bool { return within(dir, path) })
}

func within(dir, path string) bool {
	return dir == "." || strings.HasPrefix(path, dir) && (len(path) == len(dir) || path[len(dir)] == '/')
}

// Files returns, by path, the files at or below paths, or all if there are none.
// A path that git ignores counts when it is named itself. A symbolic link brings
// what it points to, as long as that is among the worktree's files.
func (s *Scan) Files(ctx context.Context, paths []string) ([]File, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var files []File
	seen := map[string]bool{}
	type want struct {
		path  string
		named bool
	}
	var queue []want
	for _, p := range paths {
		queue = append(queue, want{p, true}, want{s.resolve(p), true})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if next.path == "" || seen[next.path] || seen["."] && !next.named {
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

// resolve returns where a path leads, or "" if that is outside the worktree.
func (s *Scan) resolve(path string) string {
	if target, err := filepath.EvalSymlinks(s.abs(path)); err == nil {
		if rel, inside := s.w.relative(target); inside {
			return rel
		}
	}
	return ""
}

func (s *Scan) abs(path string) string { return filepath.Join(s.w.Root, filepath.FromSlash(path)) }

// below returns the files that git lists at or below path. If there are none, it
// may look for itself.
func (s *Scan) below(ctx context.Context, path string, walk bool) ([]File, error) {
	chosen := s.around(path)
	files, err := s.read(ctx, chosen, path)
	if err != nil || len(files) > 0 || !walk || path == "." && s.w.InGit() {
		return files, err
	}
	if chosen, err = s.walk(path); err != nil {
		return nil, err
	}
	return s.read(ctx, chosen, path)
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

func (s *Scan) walk(path string) ([]*candidate, error) {
	var found []*candidate
	var size int64
	if dir := filepath.Dir(filepath.FromSlash(path)); s.resolve(dir) != filepath.ToSlash(dir) {
		return nil, nil // it is behind a link, and is walked under its own name or not at all
	}
	err := filepath.WalkDir(s.abs(path), func(abs string, d fs.DirEntry, err error) error {
		rel, _ := s.w.relative(abs)
		switch {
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
		s.walked[rel] = cmp.Or(s.walked[rel], &candidate{File: File{Path: rel}})
		if found = append(found, s.walked[rel]); len(found) > maxWalkFiles || size > maxWalkBytes {
			return fmt.Errorf("%s is not tracked by git, and has over 50,000 files or 2 GiB; name fewer with --on", s.abs(path))
		}
		return nil
	})
	return found, err
}

// relative returns an absolute path as the ledger names it.
func (w Worktree) relative(abs string) (string, bool) {
	rel, err := filepath.Rel(w.Root, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// nestedFiles returns the files of a submodule, or of another checkout in this
// one. ok is false if there is none at that path.
func (s *Scan) nestedFiles(ctx context.Context, path string) (files []File, ok bool, err error) {
	if _, err := os.Lstat(filepath.Join(s.abs(path), ".git")); err != nil {
		return nil, false, nil //nolint:nilerr // it is a plain folder
	}
	// In a git hook these name the outer repository.
	env := slices.DeleteFunc(slices.Clone(s.w.env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	inner, err := Locate(ctx, s.abs(path), env)
	if err != nil || inner.Store == s.w.Store || inner.Root != s.abs(path) {
		return nil, true, err // another worktree of this repository is no part of this one
	}
	scan, err := inner.Scan(ctx, ScanOptions{Overlook: s.overlook})
	if err == nil {
		files, err = scan.Files(ctx, nil)
	}
	for i := range files {
		files[i].Path = path + "/" + files[i].Path
	}
	return files, true, err
}
