package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Patch is the changes of a checkout since its commit, untracked files included.
type Patch struct {
	Data []byte // for git apply
	// Text is what it shows of each file, by path, with binary files spelled out.
	Text map[string]string
}

// ErrTooLarge says that the changes come to more than a patch may.
var ErrTooLarge = errors.New("the uncommitted changes are too large")

// Patch returns the uncommitted changes, of at most limit bytes, without the
// files for which skip holds. Git works on an index and an object
// folder of its own, so the repository is left as it is.
func (w Worktree) Patch(ctx context.Context, limit int64, skip func(path string) bool) (Patch, error) {
	untracked, err := w.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return Patch{}, err
	}
	var added []string
	for path := range strings.SplitSeq(untracked, "\x00") {
		if info, err := os.Lstat(filepath.Join(w.Root, path)); err == nil && !info.IsDir() && !skip(path) {
			added, limit = append(added, path), limit-info.Size()
		}
	}
	if limit < 0 {
		return Patch{}, ErrTooLarge
	}
	scratch, err := os.MkdirTemp("", "baton-patch-")
	if err != nil {
		return Patch{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if w, err = w.borrow(scratch); err != nil {
		return Patch{}, err
	}
	changed, err := w.git(ctx, "ls-files", "-z", "--modified", "--deleted")
	if err == nil {
		_, err = w.pipe(ctx, changed+strings.Join(append(added, ""), "\x00"),
			"-c", "core.splitIndex=false", "-c", "core.hooksPath="+scratch, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if err != nil {
		return Patch{}, err
	}
	diff := []string{"-c", "core.quotePath=false", "diff", "--cached", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-relative",
		"--ignore-submodules", "--unified=3", "--full-index", "--src-prefix=a/", "--dst-prefix=b/"}
	names, err := w.git(ctx, append(diff, "--name-only", "-z")...)
	if err != nil {
		return Patch{}, err
	}
	paths := []string{"--", "."}
	for path := range strings.SplitSeq(names, "\x00") {
		if path != "" && skip(path) {
			paths = append(paths, ":(exclude,literal)"+path)
		}
	}
	data, err := w.git(ctx, slices.Concat(diff, []string{"--binary"}, paths)...)
	if err != nil {
		return Patch{}, err
	}
	text, err := w.git(ctx, slices.Concat(diff, []string{"--text"}, paths)...)
	return Patch{[]byte(data), byFile(text)}, err
}

// borrow returns w with a git that writes only to scratch.
func (w Worktree) borrow(scratch string) (Worktree, error) {
	from, index := filepath.Join(w.gitDir, "index"), filepath.Join(scratch, "index")
	if info, err := os.Stat(from); err == nil {
		data, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(index, data, 0o600)
		}
		if err == nil { // git trusts no file's time that is as late as the index's
			err = os.Chtimes(index, info.ModTime(), info.ModTime())
		}
		if err != nil {
			return w, err
		}
	}
	objects := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(filepath.Dir(w.Store), "objects")) + `"`
	w.env = append(slices.Clone(w.env), "GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objects)
	return w, nil
}

// A section is the part of a diff for one file.
type section struct{ path, header, hunks string }

func sections(diff string) []section {
	var list []section
	for _, part := range strings.Split("\n"+diff, "\ndiff --git ")[1:] {
		names, rest, _ := strings.Cut(part, "\n")
		s := section{path: names[:len(names)/2]}
		if unquoted, err := strconv.Unquote(s.path); err == nil {
			s.path = unquoted
		}
		s.path = strings.TrimPrefix(s.path, "a/")
		s.header, s.hunks, _ = strings.Cut(rest, "\n@@")
		list = append(list, s)
	}
	return list
}

// byFile returns the lines of a diff without their marks, by path.
func byFile(diff string) map[string]string {
	files := map[string]string{}
	for _, s := range sections(diff) {
		var text strings.Builder
		for line := range strings.Lines(s.hunks) {
			text.WriteString(line[1:])
		}
		files[s.path] += text.String()
	}
	return files
}

// Fits reports whether the files already have a patch's changes. If they do not,
// it fails unless [Worktree.Apply] could make them.
func (w Worktree) Fits(ctx context.Context, patch []byte) (applied bool, err error) {
	_, forward := w.pipe(ctx, string(patch), "apply", "--check", "--whitespace=nowarn")
	_, reverse := w.pipe(ctx, string(patch), "apply", "--check", "--whitespace=nowarn", "--reverse")
	switch {
	case forward != nil && reverse != nil:
		return false, fmt.Errorf("its patch does not fit the files here (%w)", forward)
	case forward == nil && reverse == nil: // as for a new mode, or one of several equal lines
		return w.endsAs(ctx, sections(string(patch)))
	}
	return reverse == nil, nil
}

// endsAs reports whether each file has the content and the mode that its section ends with.
func (w Worktree) endsAs(ctx context.Context, all []section) (bool, error) {
	scan, err := w.Scan(ctx, ScanOptions{})
	if err != nil {
		return false, err
	}
	for _, s := range all {
		if !filepath.IsLocal(s.path) {
			return false, nil
		}
		files, err := scan.Files(ctx, []string{s.path})
		if err != nil || len(files) != 1 {
			return false, err
		}
		mode, id, _ := strings.Cut(files[0].Content, " ")
		if strings.Contains(s.header, "new mode ") && !strings.Contains(s.header, "new mode "+mode) ||
			strings.Contains(s.header, "index ") && !strings.Contains(s.header, ".."+id) {
			return false, nil
		}
	}
	return true, nil
}

// Touched returns the paths that a patch would write.
func (w Worktree) Touched(ctx context.Context, patch []byte) ([]string, error) {
	out, err := w.pipe(ctx, string(patch), "apply", "--numstat", "-z")
	var paths []string
	for line := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		fields := strings.SplitN(line, "\t", 3)
		paths = append(paths, fields[len(fields)-1])
	}
	return paths, err
}

// Apply makes all of a patch's changes to the files, or none. It stages nothing.
func (w Worktree) Apply(ctx context.Context, patch []byte) error {
	_, err := w.pipe(ctx, string(patch), "apply", "--whitespace=nowarn")
	return err
}
