package activity

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A Commit is a git commit that a command made. Its Hash is known only if git printed it.
type Commit struct {
	Hash, Subject string
	Command       string
	Pushed        bool // a push came after it
}

// commitLine matches the line with which git confirms a commit.
var commitLine = pattern.Lazy(`(?m)^\[[^\]\n]* ([0-9a-f]{7,40})\] (.+)$`)

// noteCommits lists the commits that a command made in the project.
func (w *workReader) noteCommits(s trail.Step, scripts Scripts, root string) {
	if !strings.Contains(s.Text, "commit") {
		return
	}
	dir, commits := scripts.Of(s).Runs("git", "commit")
	if _, inside := Relative(s, root, dir); !commits || !inside {
		return
	}
	clear(w.pending)
	if n := len(w.Commits); n > 0 && strings.Contains(s.Text, "--amend") {
		w.Commits = w.Commits[:n-1]
	}
	printed := commitLine().FindAllStringSubmatch(s.Output, -1)
	if printed == nil {
		w.addCommit(Commit{Subject: subjectIn(s.Text), Command: s.Text})
	}
	for _, m := range printed {
		w.addCommit(Commit{Hash: m[1], Subject: m[2], Command: s.Text})
	}
}

// addCommit lists a commit once. It is seen again in a copied history, and is made again after a reset.
func (w *workReader) addCommit(c Commit) {
	w.Commits = slices.DeleteFunc(w.Commits, func(old Commit) bool {
		return c.Subject != "" && old.Subject == c.Subject
	})
	w.Commits = append(w.Commits, c)
}

// commitMessage finds the first line of a message that is given with -m or in a here-document.
var commitMessage = pattern.Lazy(`commit\b[^\n]*?(?:<<-?\s*['"]?\w+['"]?[^\n]*\n\s*([^\n]+)|-\w*m\s*["']([^"'$\n]+))`)

func subjectIn(command string) string {
	m := commitMessage().FindStringSubmatch(command)
	if m == nil {
		return ""
	}
	return m[1] + m[2]
}

// SavesEdits reports whether a script puts edits where a later discard may not reach them.
func SavesEdits(script shell.Script) bool {
	return slices.ContainsFunc([]string{"add", "commit", "stash"}, func(verb string) bool {
		_, runs := script.Runs("git", verb)
		return runs
	})
}
