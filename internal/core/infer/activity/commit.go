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
	Unsure        bool // nothing shows that the command made it
}

// commitLine matches the line with which git confirms a commit.
var commitLine = pattern.Lazy(`(?m)^\[[^\]\n]* ([0-9a-f]{7,40})\] (.+)$`)

// noteCommits lists the commits that a command made in the project.
func (w *workReader) noteCommits(s trail.Step, scripts Scripts, root string) {
	ran := s.Kind == trail.Command && s.Outcome != "" && s.Outcome != trail.Rejected
	if !ran || !strings.Contains(s.Text, "commit") {
		return
	}
	dir, commits := scripts.Of(s).Runs("git", "commit")
	if _, inside := Relative(s, root, dir); !commits || !inside {
		return
	}
	_, fate := s.Fates(scripts.Of(s))
	subject := subjectIn(s.Text)
	if fate == shell.Unknown && !isLogged(subject, s.Output) {
		w.Commits = append(w.Commits, Commit{Subject: subject, Command: s.Text, Unsure: true})
		return
	}
	if fate != shell.Done && fate != shell.Unknown {
		return
	}
	clear(w.pending)
	if n := len(w.Commits); n > 0 && strings.Contains(s.Text, "--amend") {
		w.Commits = w.Commits[:n-1]
	}
	printed := commitLine().FindAllStringSubmatch(s.Output, -1)
	if printed == nil {
		w.addCommit(Commit{Subject: subject, Command: s.Text})
	}
	for _, m := range printed {
		w.addCommit(Commit{Hash: m[1], Subject: m[2], Command: s.Text})
	}
}

// logLine matches a commit as git log --oneline prints it.
var logLine = pattern.Lazy(`(?m)^[0-9a-f]{7,40} (?:\(HEAD[^)]*\) )?(.+)$`)

// isLogged reports whether output lists a commit with this subject.
func isLogged(subject, output string) bool {
	return slices.ContainsFunc(logLine().FindAllStringSubmatch(output, -1), func(m []string) bool {
		return m[1] == subject
	})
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
