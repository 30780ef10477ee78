package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// read works out the content of candidates, and returns their files at or below path.
func (s *Scan) read(ctx context.Context, candidates []*candidate, path string) ([]File, error) {
	var regular []*candidate
	for _, c := range s.withOtherEdits(candidates) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := s.inspect(ctx, c); err != nil {
			return nil, err
		}
		if !c.read && (!c.large || !s.glancing) {
			regular = append(regular, c)
		}
	}
	if err := s.hash(ctx, regular); err != nil {
		return nil, err
	}
	files := make([]File, 0, len(candidates))
	for _, c := range candidates {
		if c.Content != "" && within(path, c.Path) {
			files = append(files, c.File)
		}
		for _, f := range c.nested {
			if within(path, f.Path) {
				files = append(files, f)
			}
		}
	}
	return files, nil
}

// withOtherEdits returns the candidates that are not yet read. If there are any, it fills up the batch
// with other edited files: hashing starts git three times, which many claims should not each have to do.
func (s *Scan) withOtherEdits(candidates []*candidate) []*candidate {
	const batch = 64
	unread := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.read })
	if len(unread) == 0 {
		return nil
	}
	for _, c := range s.listed {
		if len(unread) >= batch {
			break
		}
		if !c.read && c.mode == modePlain && !slices.Contains(unread, c) {
			unread = append(unread, c)
		}
	}
	return unread
}

// inspect looks at what is at a candidate's path, and gives it its final content. The exception is
// a regular file that can be read: that stays unread, with its mode in Content, for [Scan.hash] to complete.
func (s *Scan) inspect(ctx context.Context, c *candidate) error {
	abs := s.abs(c.Path)
	staged := c.Content
	c.Content = ""
	c.read = true
	info, err := os.Lstat(abs)
	if err != nil {
		if c.sparse && c.mode != modeCheckout {
			c.Content = staged
		}
		return nil // a file that is gone has no content
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(abs)
		c.Content = fmt.Sprintf("%s %x", modeLink, sha256.Sum256([]byte(target)))
	case info.IsDir():
		return s.inspectFolder(ctx, c, staged)
	case info.Mode().IsRegular():
		return s.inspectRegular(c, info, staged)
	}
	return nil
}

// inspectFolder takes in the files of a folder that is a checkout of its own.
func (s *Scan) inspectFolder(ctx context.Context, c *candidate, staged string) error {
	if !exists(filepath.Join(s.abs(c.Path), ".git")) {
		c.nested = nil
		if c.mode == modeCheckout {
			c.Content = staged // a submodule that was never fetched
		}
		return nil
	}
	var err error
	c.nested, err = s.nestedFiles(ctx, c.Path)
	if err != nil {
		c.read = false
	}
	return err
}

func (s *Scan) inspectRegular(c *candidate, info fs.FileInfo, staged string) error {
	f, err := os.Open(s.abs(c.Path))
	if err != nil {
		c.Content = fmt.Sprintf("unreadable %d %d", info.Size(), info.ModTime().UnixNano())
		return nil // its size and time stand for its content
	}
	defer func() { _ = f.Close() }()
	if staged == "" && s.leaveOut != nil && s.leaveOut(f) {
		return nil
	}
	c.Content = regularMode(info.Mode()&0o100 != 0)
	c.large = info.Size() >= largeFile
	c.read = false
	return nil
}

func regularMode(executable bool) string {
	if executable {
		return modeExecutable
	}
	return modePlain
}

// nestedFiles returns the files of the checkout at path: a submodule, or another checkout in this one.
func (s *Scan) nestedFiles(ctx context.Context, path string) ([]File, error) {
	// In a git hook these name the outer repository.
	outer := setsAny("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
	env := slices.DeleteFunc(slices.Clone(s.w.env), outer)
	inner, err := Locate(ctx, s.abs(path), env)
	if err != nil {
		return nil, err
	}
	if inner.Store == s.w.Store || inner.Root != s.abs(path) {
		return nil, nil // another worktree of this repository is no part of this one
	}
	scan, err := inner.Scan(ctx, ScanOptions{LeaveOut: s.leaveOut})
	if err != nil {
		return nil, err
	}
	files, err := scan.Files(ctx, nil)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].Path = path + "/" + files[i].Path
	}
	return files, nil
}

// hash completes the content of regular files. In a checkout git does it, so
// that a file is the same before and after it is committed, whatever its filters.
func (s *Scan) hash(ctx context.Context, files []*candidate) error {
	if len(files) == 0 {
		return nil
	}
	if !s.w.InGit() {
		return s.hashBytes(ctx, files)
	}
	fileMode, _ := s.w.git(ctx, "config", "--type=bool", "core.fileMode")
	useIndexModes := strings.TrimSpace(fileMode) == "false" // the file system's modes mean nothing
	var tracked []*candidate
	for _, c := range files {
		if useIndexModes {
			c.Content = regularMode(c.mode == modeExecutable)
		}
		if c.mode != "" {
			tracked = append(tracked, c)
		}
	}
	raw, err := s.hashObjects(ctx, tracked, "--no-filters")
	if err != nil {
		return err
	}
	filtered, err := s.hashObjects(ctx, files)
	if err != nil {
		return err
	}
	for _, c := range files {
		mode := c.Content
		if id, ok := raw[c]; ok && id != filtered[c] {
			c.Raw = mode + " " + id
		}
		c.Content = mode + " " + filtered[c]
		c.read = true
	}
	return nil
}

// hashObjects returns the id that git would give to each file.
func (s *Scan) hashObjects(ctx context.Context, files []*candidate, flags ...string) (map[*candidate]string, error) {
	ids := map[*candidate]string{}
	if len(files) == 0 {
		return ids, nil
	}
	var paths strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, c := range files {
		paths.WriteString(`"` + quote.Replace(c.Path) + "\"\n")
	}
	args := append([]string{"hash-object", "--stdin-paths"}, flags...)
	out, err := s.w.pipe(ctx, paths.String(), args...)
	if err != nil {
		return nil, err
	}
	lines := strings.Fields(out)
	if len(lines) != len(files) {
		return nil, fmt.Errorf("git hashed %d of %d files", len(lines), len(files))
	}
	for i, c := range files {
		ids[c] = lines[i]
	}
	return ids, nil
}

// hashBytes is [Scan.hash] outside git.
func (s *Scan) hashBytes(ctx context.Context, files []*candidate) error {
	for _, c := range files {
		sum, err := sumFile(ctx, s.abs(c.Path))
		if err != nil {
			return err
		}
		c.Content = fmt.Sprintf("%s %x", c.Content, sum)
		c.read = true
	}
	return nil
}

func sumFile(ctx context.Context, path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	stop := context.AfterFunc(ctx, func() { _ = f.Close() }) // which ends the copy
	defer stop()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return sum.Sum(nil), nil
}
