package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Status is the state of a git checkout at one moment.
type Status struct {
	Upstream      string
	Ahead, Behind int
	Operation     string // "merge", "rebase" or the like, if one is in progress
	Stashes       int
	Dirty         []string // changed and untracked paths; an untracked folder ends in "/"
	Conflicted    []string
}

// A Commit is one commit of the current branch.
type Commit struct{ Hash, Subject string }

// withStrictStat returns git's arguments, after settings that keep the user's own from hiding
// an edit that left a file's size and time as they were.
func withStrictStat(args ...string) []string {
	return append([]string{"-c", "core.trustctime=true", "-c", "core.checkStat=default"}, args...)
}

// Status reads the state of the checkout.
func (w Worktree) Status(ctx context.Context) (Status, error) {
	args := withStrictStat(
		"status", "--porcelain=v2", "--branch", "--show-stash", "--no-renames", "--untracked-files=normal", "-z")
	out, err := w.git(ctx, args...)
	if err != nil {
		return Status{}, err
	}
	s := Status{Operation: w.operation()}
	for line := range strings.SplitSeq(out, "\x00") {
		s.read(line)
	}
	return s, nil
}

// CommitsSince returns the latest commits of the current branch after a time, newest
// first, or none if that is zero.
func (w Worktree) CommitsSince(ctx context.Context, since time.Time) (commits []Commit, err error) {
	if since.IsZero() || w.Commit == "" {
		return nil, nil
	}
	out, err := w.git(ctx, "log", "--no-show-signature", "--format=%H %s", "--max-count=100",
		"--since="+since.Add(time.Second).Format(time.RFC3339), "HEAD", "--")
	for line := range strings.Lines(out) {
		hash, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, Commit{hash, subject})
	}
	return commits, err
}

// read takes in one line of git's porcelain format, version 2.
func (s *Status) read(line string) {
	// last returns the last field of a line that has so many. It may be a path with spaces.
	last := func(fields int) string {
		parts := strings.SplitN(line, " ", fields)
		return parts[len(parts)-1]
	}
	switch {
	case strings.HasPrefix(line, "# branch.upstream "):
		s.Upstream = last(3)
	case strings.HasPrefix(line, "# branch.ab "):
		_, _ = fmt.Sscanf(last(3), "+%d -%d", &s.Ahead, &s.Behind)
	case strings.HasPrefix(line, "# stash "):
		_, _ = fmt.Sscan(last(3), &s.Stashes)
	case strings.HasPrefix(line, "1 "):
		s.Dirty = append(s.Dirty, last(9))
	case strings.HasPrefix(line, "? "):
		s.Dirty = append(s.Dirty, last(2))
	case strings.HasPrefix(line, "u "):
		s.Dirty = append(s.Dirty, last(11))
		s.Conflicted = append(s.Conflicted, last(11))
	}
}

// operations gives the file that git keeps in its folder during each operation.
var operations = []struct{ file, name string }{
	{"rebase-merge", "rebase"},
	{"rebase-apply", "rebase"},
	{"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"BISECT_LOG", "bisect"},
}

// operation returns the name of the operation in progress, or "" if there is none.
func (w Worktree) operation() string {
	for _, op := range operations {
		if _, err := os.Stat(filepath.Join(w.gitDir, op.file)); err == nil {
			return op.name
		}
	}
	return ""
}

// Distance returns how many commits w has that commit lacks, and the reverse.
// known is false if the repository does not have that commit.
func (w Worktree) Distance(ctx context.Context, commit string) (ahead, behind int, known bool) {
	if w.Commit == "" {
		return 0, 0, false
	}
	w.env = append(slices.Clone(w.env), "GIT_NO_LAZY_FETCH=1") // a partial clone would ask its remote
	out, _ := w.git(ctx, "rev-list", "--left-right", "--count", w.Commit+"..."+commit, "--")
	_, err := fmt.Sscan(out, &ahead, &behind)
	return ahead, behind, err == nil
}
