package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/text"
)

func (w writer) git() []*item {
	var items []*item
	if line := w.checkout(); line != "" {
		items = append(items, newItem("", form{essential, line}))
	}
	mine, others := w.commits()
	list := func(t worth, lead, noun string, lines []string) {
		if len(lines) == 0 {
			return
		}
		some := func(n int) string {
			if len(lines) > n {
				return fmt.Sprintf("- %s: %s; %d more", lead, strings.Join(lines[:n], "; "), len(lines)-n)
			}
			return "- " + lead + ": " + strings.Join(lines, "; ")
		}
		it := newItem(noun, form{t, some(2)}, form{min(t, whole), some(5)}, form{lavish, some(all)})
		it.count = len(lines)
		items = append(items, it)
	}
	list(useful+0.5, "Committed, newest first", "commit", mine)
	list(extra, "Other commits since it began", "commit", others)
	return items
}

func (w writer) checkout() string {
	g := w.Git
	if g == nil || w.Source != nil && w.Source.Elsewhere != "" && g.Commit == "" {
		return ""
	}
	parts := []string{"a detached head"}
	if g.Branch != "" {
		parts[0] = code(g.Branch, 100)
	}
	if g.Commit == "" {
		parts = append(parts, "no commit yet")
	} else {
		parts[0] += fmt.Sprintf(" at %.7s", g.Commit)
	}
	note := func(when bool, s string) {
		if when {
			parts = append(parts, s)
		}
	}
	note(g.Upstream == "" && g.Branch != "" && g.Commit != "", "no upstream")
	note(g.Ahead > 0, text.Count(g.Ahead, "commit")+" not pushed")
	note(g.Behind > 0, fmt.Sprintf("%d behind %s", g.Behind, code(g.Upstream, 100)))
	note(g.Operation != "", "a "+g.Operation+" is in progress")
	note(len(g.Conflicted) > 0, "conflicts in "+names(g.Conflicted, 4))
	note(g.Stashes > 0, text.Count(g.Stashes, "stash"))
	note(len(g.Dirty) == 0, "nothing uncommitted")
	return "- This worktree: " + strings.Join(parts, ", ") + "."
}

// commits parts the session's commits from others. Git is the witness where it
// can be asked, since a commit that the trail saw may have been rewritten.
func (w writer) commits() (mine, others []string) {
	if w.Git == nil || !w.Source.here() {
		for _, c := range slices.Backward(w.Trail.Commits) {
			mine = append(mine, seenCommit(c))
		}
		return mine, nil
	}
	for _, c := range w.Git.Commits {
		if slices.ContainsFunc(w.Trail.Commits, func(seen activity.Commit) bool {
			return seen.Hash != "" && strings.HasPrefix(c.Hash, seen.Hash) || c.Subject != "" && strings.Contains(seen.Command, c.Subject)
		}) {
			mine = append(mine, commitLine(c))
		} else {
			others = append(others, commitLine(c))
		}
	}
	return mine, others
}

func commitLine(c activity.Commit) string {
	return fmt.Sprintf("%.8s %s", c.Hash, quoted(text.Head(c.Subject, 70)))
}

// seenCommit words a commit that only the trail can tell of.
func seenCommit(c activity.Commit) string {
	line := strings.TrimSpace(commitLine(c))
	if c.Subject == "" {
		line = "one whose message was not seen"
	}
	if !c.Pushed {
		line += " (no push seen since)"
	}
	return line
}
