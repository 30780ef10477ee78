package worktree

import (
	"context"
	"errors"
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

// diffArgs show the staged changes in a form that none of the user's settings can alter.
var diffArgs = []string{
	"-c", "core.quotePath=false", "diff", "--cached", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames",
	"--no-relative", "--ignore-submodules", "--unified=3", "--full-index", "--src-prefix=a/", "--dst-prefix=b/",
}

// Patch returns the uncommitted changes, without the files for which skip holds. It fails with
// [ErrTooLarge] if the untracked files come to more than limit bytes. Git works on an index and
// an object folder of its own, so the repository is left as it is.
func (w Worktree) Patch(ctx context.Context, limit int64, skip func(path string) bool) (Patch, error) {
	untracked, size, err := w.untracked(ctx, skip)
	if err != nil {
		return Patch{}, err
	}
	if size > limit {
		return Patch{}, ErrTooLarge
	}
	dir, err := os.MkdirTemp("", "baton-patch-")
	if err != nil {
		return Patch{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scratch, err := w.writingTo(dir)
	if err != nil {
		return Patch{}, err
	}
	if err := scratch.stage(ctx, untracked, dir); err != nil {
		return Patch{}, err
	}
	return scratch.stagedPatch(ctx, skip)
}

// untracked returns the untracked files that are neither ignored nor skipped, and their total size.
func (w Worktree) untracked(ctx context.Context, skip func(string) bool) (paths []string, size int64, err error) {
	out, err := w.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, 0, err
	}
	for path := range strings.SplitSeq(out, "\x00") {
		info, err := os.Lstat(filepath.Join(w.Root, path))
		if err != nil || info.IsDir() || skip(path) {
			continue
		}
		paths = append(paths, path)
		size += info.Size()
	}
	return paths, size, nil
}

// writingTo returns w with a git that keeps its index and its new objects in dir.
func (w Worktree) writingTo(dir string) (Worktree, error) {
	index := filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(w.gitDir, "index"), index); err != nil {
		return w, err
	}
	objects := filepath.Join(filepath.Dir(w.Store), "objects")
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(objects) + `"`
	w.env = append(slices.Clone(w.env),
		"GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted)
	return w, nil
}

// copyIndex copies an index with its time, by which git knows whether it can trust the times of the files.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return nil //nolint:nilerr // a new repository has no index
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// stage puts all changes to tracked files, and the given untracked ones, into the index. Git looks
// for hooks in noHooks, a folder that has none.
func (w Worktree) stage(ctx context.Context, untracked []string, noHooks string) error {
	changed, err := w.git(ctx, "ls-files", "-z", "--modified", "--deleted")
	if err != nil {
		return err
	}
	var paths strings.Builder
	paths.WriteString(changed)
	for _, path := range untracked {
		paths.WriteString(path + "\x00")
	}
	_, err = w.pipe(ctx, paths.String(), "-c", "core.splitIndex=false", "-c", "core.hooksPath="+noHooks,
		"update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// stagedPatch returns the changes in the index, without the files for which skip holds.
func (w Worktree) stagedPatch(ctx context.Context, skip func(string) bool) (Patch, error) {
	names, err := w.git(ctx, slices.Concat(diffArgs, []string{"--name-only", "-z"})...)
	if err != nil {
		return Patch{}, err
	}
	paths := []string{"--", "."}
	for path := range strings.SplitSeq(names, "\x00") {
		if path != "" && skip(path) {
			paths = append(paths, ":(exclude,literal)"+path)
		}
	}
	data, err := w.git(ctx, slices.Concat(diffArgs, []string{"--binary"}, paths)...)
	if err != nil {
		return Patch{}, err
	}
	text, err := w.git(ctx, slices.Concat(diffArgs, []string{"--text"}, paths)...)
	return Patch{Data: []byte(data), Text: byFile(text)}, err
}

// A section is the part of a diff for one file.
type section struct{ path, header, hunks string }

func sections(diff string) []section {
	var list []section
	for _, part := range strings.Split("\n"+diff, "\ndiff --git ")[1:] {
		names, rest, _ := strings.Cut(part, "\n")
		s := section{path: names[:len(names)/2]} // without renames, the line is "a/PATH b/PATH"
		if unquoted, err := strconv.Unquote(s.path); err == nil {
			s.path = unquoted
		}
		s.path = strings.TrimPrefix(s.path, "a/")
		s.header, s.hunks, _ = strings.Cut(rest, "\n@@")
		list = append(list, s)
	}
	return list
}

// byFile returns the lines of a diff without their leading +, - or space, by path.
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
