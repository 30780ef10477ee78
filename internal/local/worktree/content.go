package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// read settles the content of candidates, and returns their files below path.
func (s *Scan) read(ctx context.Context, candidates []*candidate, path string) ([]File, error) {
	var regular []*candidate
	for _, c := range s.withOtherEdits(candidates) {
		if err := s.inspect(ctx, c); err != nil {
			return nil, err
		}
		if !c.read {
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

// withOtherEdits adds some more edited files to candidates, if one of those needs reading.
// That starts git three times, which many claims should not each have to.
func (s *Scan) withOtherEdits(candidates []*candidate) []*candidate {
	const most = 64
	unread := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.read })
	for i := 0; i < len(s.listed) && len(unread) > 0 && len(unread) < most; i++ {
		if c := s.listed[i]; !c.read && c.mode == modePlain && !slices.Contains(unread, c) {
			unread = append(unread, c)
		}
	}
	return unread
}

// inspect settles all but a regular file that can be read, of which it leaves
// the mode in Content.
func (s *Scan) inspect(ctx context.Context, c *candidate) error {
	abs, staged := s.abs(c.Path), c.Content
	c.Content, c.read = "", true
	info, err := os.Lstat(abs)
	switch {
	case err != nil && c.sparse && c.mode != modeCheckout:
		c.Content = staged
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(abs)
		c.Content = fmt.Sprintf("%s %x", modeLink, sha256.Sum256([]byte(target)))
	case info.IsDir():
		var isCheckout bool
		if c.nested, isCheckout, err = s.nestedFiles(ctx, c.Path); !isCheckout && c.mode == modeCheckout {
			c.Content = staged // a submodule that was never fetched
		}
		c.read = err == nil
		return err
	case info.Mode().IsRegular():
		if f, err := os.Open(abs); err != nil {
			c.Content = fmt.Sprintf("unreadable %d %d", info.Size(), info.ModTime().UnixNano())
		} else if staged == "" && s.overlook != nil && s.overlook(f) {
			return f.Close()
		} else if c.Content, c.read = modePlain, f.Close() != nil; info.Mode()&0o100 != 0 {
			c.Content = modeExecutable
		}
	}
	return nil //nolint:nilerr // a file that is gone has no content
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
	var tracked []*candidate
	fileMode, _ := s.w.git(ctx, "config", "--type=bool", "core.fileMode")
	for _, c := range files {
		if strings.TrimSpace(fileMode) == "false" { // the file system's modes mean nothing
			if c.Content = modePlain; c.mode == modeExecutable {
				c.Content = modeExecutable
			}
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
		if id, ok := raw[c]; ok && id != filtered[c] {
			c.Raw = c.Content + " " + id
		}
		c.Content, c.read = c.Content+" "+filtered[c], true
	}
	return nil
}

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
	out, err := s.w.pipe(ctx, paths.String(), append([]string{"hash-object", "--stdin-paths"}, flags...)...)
	lines := strings.Fields(out)
	if err == nil && len(lines) != len(files) {
		err = fmt.Errorf("git hashed %d of %d files", len(lines), len(files))
	}
	for i := 0; i < len(files) && err == nil; i++ {
		ids[files[i]] = lines[i]
	}
	return ids, err
}

func (s *Scan) hashBytes(ctx context.Context, files []*candidate) error {
	for _, c := range files {
		f, err := os.Open(s.abs(c.Path))
		if err != nil {
			return err
		}
		sum := sha256.New()
		_, err = io.Copy(sum, f)
		if err = cmp.Or(err, f.Close(), ctx.Err()); err != nil {
			return err
		}
		c.Content, c.read = fmt.Sprintf("%s %x", c.Content, sum.Sum(nil)), true
	}
	return nil
}
