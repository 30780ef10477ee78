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

// watchful keeps the user's settings from hiding an edit that left a file's size and time as they were.
var watchful = []string{"-c", "core.trustctime=true", "-c", "core.checkStat=default"}

// Status reads the state of the checkout.
func (w Worktree) Status(ctx context.Context) (Status, error) {
	out, err := w.git(ctx, slices.Concat(watchful, []string{"status", "--porcelain=v2", "--branch", "--show-stash", "--no-renames", "--untracked-files=normal", "-z"})...)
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
	out, err := w.git(ctx, "log", "--no-show-signature", "--format=%H %s", "--max-count=100", "--since="+since.Add(time.Second).Format(time.RFC3339), "HEAD", "--")
	for line := range strings.Lines(out) {
		hash, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, Commit{hash, subject})
	}
	return commits, err
}

// read takes in one line of git's porcelain format, version 2.
func (s *Status) read(line string) {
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
		s.Dirty, s.Conflicted = append(s.Dirty, last(11)), append(s.Conflicted, last(11))
	}
}

func (w Worktree) operation() string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Stat(filepath.Join(w.gitDir, sign[0])); err == nil {
			return sign[1]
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
