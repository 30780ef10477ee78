package worktree

import (
	"context"
	"io"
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

// A Scan is the files of a worktree at one moment. Git's index stands in for
// the files that git knows to be unchanged, and the others are read when they
// are first asked for.
type Scan struct {
	w        Worktree
	leaveOut func(io.Reader) bool  // see [ScanOptions]
	skip     []string              // folders, from the top
	listed   []*candidate          // those that git lists, sorted by path
	walked   map[string]*candidate // those that git does not list
	glancing bool                  // see [Scan.Glance]
}

// A candidate is a path that may be a file.
type candidate struct {
	File
	mode   string // in the index, if it is there
	sparse bool   // git expects it to be absent
	read   bool   // Content is final; it is empty if there is no such file
	large  bool   // see [largeFile]
	nested []File // if it is a checkout of its own
}

// ScanOptions say what a [Scan] leaves out.
type ScanOptions struct {
	Skip     []string             // folders, by their absolute paths
	LeaveOut func(io.Reader) bool // reports, given its content, whether to leave out an untracked file
	// Status, if set, waits for a [Worktree.Status] of this same moment, which saves git
	// from looking at every file twice.
	Status func() (Status, error)
}

// Scan lists the worktree's files: the tracked ones, and the untracked ones that are not ignored.
func (w Worktree) Scan(ctx context.Context, opts ScanOptions) (*Scan, error) {
	s := &Scan{w: w, leaveOut: opts.LeaveOut, walked: map[string]*candidate{}}
	for _, dir := range opts.Skip {
		if rel, inside := w.relative(dir); inside && rel != "." {
			s.skip = append(s.skip, rel)
		}
	}
	if !w.InGit() {
		return s, nil
	}
	args := withStrictStat("ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard")
	if opts.Status == nil {
		args = append(args, "--modified")
	}
	out, err := w.git(ctx, args...)
	if err != nil {
		return nil, err
	}
	s.list(out)
	if opts.Status == nil {
		return s, nil
	}
	status, err := opts.Status()
	if err != nil { // git status fails on some things that a listing gets past, such as a broken submodule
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

// find returns where path is, or would be, among the listed candidates.
func (s *Scan) find(path string) (int, bool) {
	return slices.BinarySearchFunc(s.listed, path, func(c *candidate, path string) int {
		return strings.Compare(c.Path, path)
	})
}

// list takes in the output of git ls-files -z -v --stage.
func (s *Scan) list(out string) {
	storage := make([]candidate, strings.Count(out, "\x00")) // one allocation for all
	s.listed = make([]*candidate, 0, len(storage))
	for line := range strings.SplitSeq(out, "\x00") {
		if len(line) <= len("H ") {
			continue
		}
		n := len(s.listed)
		c := &storage[n]
		*c = parseListing(line)
		switch {
		case n > 0 && s.listed[n-1].Path == c.Path: // a changed or conflicted file has several lines
			s.listed[n-1].read = false
		case !s.skipped(c.Path):
			s.listed = append(s.listed, c)
		}
	}
	slices.SortFunc(s.listed, func(a, b *candidate) int { return strings.Compare(a.Path, b.Path) })
}

// parseListing reads one line: "? PATH" for an untracked file, or else "TAG MODE ID STAGE\tPATH".
// The tag is H for an ordinary file, and S or s for one that a sparse checkout leaves out.
func parseListing(line string) candidate {
	tag, rest := line[0], line[2:]
	staged, path, ok := strings.Cut(rest, "\t")
	if !ok || tag == '?' {
		return candidate{File: File{Path: strings.TrimSuffix(rest, "/")}}
	}
	mode := staged[:len(modePlain)]
	regular := mode == modePlain || mode == modeExecutable
	conflicted := !strings.HasSuffix(staged, " 0")
	return candidate{
		File:   File{Path: path, Content: staged[:len(staged)-len(" 0")]},
		mode:   mode,
		sparse: tag == 'S' || tag == 's' || mode == modeCheckout,
		read:   tag == 'H' && regular && !conflicted,
	}
}

func (s *Scan) skipped(path string) bool {
	return slices.ContainsFunc(s.skip, func(dir string) bool { return within(dir, path) })
}

// within reports whether path is dir or is below it.
func within(dir, path string) bool {
	if dir == "." {
		return true
	}
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/')
}
