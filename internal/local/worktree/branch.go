package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file tells a branch from another that had its name, and follows one that was renamed.

// reflog returns the lines of a branch's reflog, oldest first. It reads the file, since hooks ask at each
// prompt. There are none if the repository keeps its refs in a reftable.
func (w Worktree) reflog(branch string) []string {
	if !w.InGit() || !filepath.IsLocal(branch) {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(w.commonDir(), "logs", "refs", "heads", branch))
	return slices.Collect(strings.Lines(string(data)))
}

// Birth returns a text that differs for a branch that is later made anew under the same name. It is "" if that is
// not known, or if the branch is a copy of a remote's.
func (w Worktree) Birth(branch string) string {
	lines := w.reflog(branch)
	if len(lines) == 0 {
		return ""
	}
	entry, why, _ := strings.Cut(strings.TrimSpace(lines[0]), "\t")
	fields := strings.Fields(entry) // the old commit, the new one, a name, an address, a time and its zone
	if len(fields) < 4 || strings.HasSuffix(why, "/"+branch) {
		return ""
	}
	return fields[1] + " " + fields[len(fields)-2]
}

// FormerNames returns the names that a branch had before it was renamed, the latest first.
func (w Worktree) FormerNames(branch string) []string {
	var names []string
	for _, line := range slices.Backward(w.reflog(branch)) {
		if _, renaming, ok := strings.Cut(line, "\tBranch: renamed refs/heads/"); ok {
			name, _, _ := strings.Cut(renaming, " ")
			names = append(names, name)
		}
	}
	return names
}

// CommitTime returns when a commit was made, to the second, or zero.
func (w Worktree) CommitTime(ctx context.Context, commit string) time.Time {
	out, _ := w.git(ctx, "log", "--no-show-signature", "--max-count=1", "--format=%ct", commit, "--")
	seconds, err := strconv.ParseInt(strings.TrimSpace(out), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}
