package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// An Origin is a file as a commit left it, from which some of today's lines come.
type Origin struct {
	Commit string // "" for the file as it is now, if the lines are not committed
	Path   string
	// Parent and OldPath name the file's version before that, if it had one.
	Parent, OldPath string

	Author, Subject    string
	Authored, Recorded time.Time // Recorded is the committer's date, which an amend or a rebase moves on
	Cut                bool      // it is the first commit of a shallow clone, so the lines may be older
}

// A BlamedLine is where a line comes from.
type BlamedLine struct {
	Origin Origin
	Line   int // its number there
}

// Blame returns the origins of a file's lines from first to last, as the file is now. It follows renames and
// ignores spacing. With moves, it also follows lines that a commit moved or copied from a file that it changed.
// known is the file's name in git, which is not path after a rename that git has not been told of.
func (w Worktree) Blame(ctx context.Context, path, known string, first, last int, moves bool) ([]BlamedLine, error) {
	tracked, err := w.CanBlame(ctx, known)
	if err != nil {
		return nil, err
	}
	if !tracked {
		var lines []BlamedLine
		for n := first; n <= last; n++ {
			lines = append(lines, BlamedLine{Origin: Origin{Path: path}, Line: n})
		}
		return lines, nil
	}
	// For a commit that the user's settings would skip, git only guesses which older line a new one was.
	args := []string{"blame", "--line-porcelain", "-w", "--no-textconv", "--no-ignore-revs-file"}
	if moves {
		args = append(args, "-M", "-C")
	}
	if known != path {
		args = append(args, "--contents", filepath.Join(w.Root, path))
	}
	out, err := w.git(ctx, append(args, fmt.Sprintf("-L%d,%d", first, last), "--", known)...)
	if err != nil {
		return nil, err
	}
	lines := parseBlame(out, exists(filepath.Join(w.commonDir(), "shallow")))
	if len(lines) != last-first+1 {
		return nil, fmt.Errorf("git counts the lines of %s otherwise; it may have changed just now", path)
	}
	return lines, nil
}

// CanBlame reports whether there is a commit, and it or the index has a file.
func (w Worktree) CanBlame(ctx context.Context, path string) (bool, error) {
	if w.Commit == "" {
		return false, nil
	}
	out, err := w.git(ctx, "ls-files", "--with-tree=HEAD", "--", ":(literal)"+path)
	return out != "", err
}

// Missing returns the files of the last commit that are no longer in the worktree.
func (w Worktree) Missing(ctx context.Context) (files []Origin, err error) {
	if w.Commit == "" {
		return nil, nil
	}
	out, err := w.git(ctx, "diff-index", "--name-only", "-z", "--diff-filter=D", "--ignore-submodules", w.Commit)
	for path := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		files = append(files, Origin{Commit: w.Commit, Path: path})
	}
	return files, err
}

func parseBlame(out string, shallow bool) (lines []BlamedLine) {
	var at BlamedLine
	for line := range strings.SplitSeq(out, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch {
		case strings.HasPrefix(line, "\t"):
			if strings.Trim(at.Origin.Commit, "0") == "" {
				at.Origin = Origin{Path: at.Origin.Path, Parent: at.Origin.Parent, OldPath: at.Origin.OldPath}
			}
			lines = append(lines, at)
			at = BlamedLine{}
		case at.Origin.Commit == "":
			number, _, _ := strings.Cut(value, " ")
			at.Origin.Commit = key
			at.Line, _ = strconv.Atoi(number)
		case key == "author":
			at.Origin.Author = value
		case key == "summary":
			at.Origin.Subject = value
		case key == "author-time":
			at.Origin.Authored = fromUnix(value)
		case key == "committer-time":
			at.Origin.Recorded = fromUnix(value)
		case key == "boundary":
			at.Origin.Cut = shallow
		case key == "filename":
			at.Origin.Path = unquoted(value)
		case key == "previous":
			parent, path, _ := strings.Cut(value, " ")
			at.Origin.Parent, at.Origin.OldPath = parent, unquoted(path)
		}
	}
	return lines
}

// unquoted returns a path that git may have put in quotes, as C would.
func unquoted(path string) string {
	if !strings.HasPrefix(path, `"`) {
		return path
	}
	plain, err := strconv.Unquote(path)
	if err != nil {
		return path
	}
	return plain
}

func fromUnix(seconds string) time.Time {
	n, err := strconv.ParseInt(strings.TrimSpace(seconds), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(n, 0).UTC()
}

// ContentOf returns the file of a committed origin.
func (w Worktree) ContentOf(ctx context.Context, o Origin) (string, error) {
	return w.git(ctx, "cat-file", "blob", o.Commit+":"+o.Path)
}

// ChangedBefore returns the author's date of the last commit before an origin that changed its file, or zero.
// Unless text is empty, only a commit that added or removed that counts.
func (w Worktree) ChangedBefore(ctx context.Context, o Origin, text string) (time.Time, error) {
	if o.Parent == "" {
		return time.Time{}, nil
	}
	args := []string{"log", "-1", "--format=%at", "--no-show-signature", "--no-textconv"}
	if text != "" {
		args = append(args, "-S"+text)
	}
	out, err := w.git(ctx, append(args, o.Parent, "--", ":(literal)"+o.OldPath)...)
	return fromUnix(out), err
}

// A Rename is a commit that gave a file another name.
type Rename struct {
	From string
	At   time.Time // the committer's date
}

// Renames returns the commits that renamed a file, the latest first. A folder has none.
func (w Worktree) Renames(ctx context.Context, path string) (renames []Rename, err error) {
	info, err := os.Stat(filepath.Join(w.Root, path))
	if w.Commit == "" || err != nil || info.IsDir() {
		return nil, nil //nolint:nilerr // there is no file to follow
	}
	out, err := w.git(ctx, "log", "--follow", "--diff-filter=R", "--name-status", "--format=%ct", "--no-show-signature",
		"--", ":(literal)"+path)
	var at time.Time
	for line := range strings.Lines(out) {
		switch fields := strings.Split(line, "\t"); {
		case len(fields) == 3:
			renames = append(renames, Rename{From: unquoted(fields[1]), At: at})
		case line != "\n":
			at = fromUnix(line)
		}
	}
	return renames, err
}
