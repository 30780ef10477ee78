package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/text"
)

func (w writer) gitItems() []*page.Item {
	var items []*page.Item
	if line := w.checkout(); line != "" {
		items = append(items, page.NewItem("", page.At(page.Essential, line)))
	}
	mine, others := w.commits()
	list := func(t page.Worth, lead, noun string, lines []string) {
		if len(lines) == 0 {
			return
		}
		some := func(n int) string {
			if len(lines) > n {
				return fmt.Sprintf("- %s: %s; %d more", lead, strings.Join(lines[:n], "; "), len(lines)-n)
			}
			return "- " + lead + ": " + strings.Join(lines, "; ")
		}
		it := page.NewItem(noun,
			page.At(t, some(2)),
			page.At(min(t, page.Whole), some(5)),
			page.At(page.Lavish, some(quote.All)),
		)
		it.Count = len(lines)
		items = append(items, it)
	}
	list(page.Useful+0.5, "Committed, newest first", "commit", mine)
	list(page.Useful, "OUTCOME UNKNOWN for the commit of", "commit", w.unsureCommits())
	list(page.Extra, "Other commits since it began", "commit", others)
	return items
}

func (w writer) checkout() string {
	if w.GitSlow {
		return "- This worktree: its state is unknown, since git was slow. Run `git status`."
	}
	g := w.Git
	if g == nil || w.Source != nil && w.Source.Elsewhere != "" && g.Commit == "" {
		return ""
	}
	parts := []string{"a detached head"}
	if g.Branch != "" {
		parts[0] = quote.Code(g.Branch, 100)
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
	note(g.Behind > 0, fmt.Sprintf("%d behind %s", g.Behind, quote.Code(g.Upstream, 100)))
	note(g.Operation != "", "a "+g.Operation+" is in progress")
	note(len(g.Conflicted) > 0, "conflicts in "+quote.Names(g.Conflicted, 4))
	note(g.Stashes > 0, text.Count(g.Stashes, "stash"))
	note(len(g.Dirty) == 0, "nothing uncommitted")
	return "- This worktree: " + strings.Join(parts, ", ") + "."
}

// commits separates the session's commits from others. Git is the witness where it
// can be asked, since a commit that the trail saw may have been rewritten.
func (w writer) commits() (mine, others []string) {
	if w.Git == nil || !w.Source.here() {
		for _, c := range slices.Backward(w.Trail.Commits) {
			if !c.Unsure {
				mine = append(mine, seenCommit(c))
			}
		}
		return mine, nil
	}
	for _, c := range w.Git.Commits {
		if slices.ContainsFunc(w.Trail.Commits, func(seen activity.Commit) bool { return sameCommit(seen, c) }) {
			mine = append(mine, commitLine(c))
		} else {
			others = append(others, commitLine(c))
		}
	}
	return mine, others
}

// unsureCommits returns the commits that were tried with no sign of success, if git cannot be asked.
func (w writer) unsureCommits() (lines []string) {
	if w.Git != nil && w.Source.here() {
		return nil
	}
	for _, c := range slices.Backward(w.Trail.Commits) {
		if c.Unsure {
			c.Pushed = true // there may be nothing to push
			lines = append(lines, seenCommit(c))
		}
	}
	return lines
}

// sameCommit reports whether a commit that the trail saw is one that git lists, by its hash or its subject.
func sameCommit(seen, listed activity.Commit) bool {
	sameHash := seen.Hash != "" && strings.HasPrefix(listed.Hash, seen.Hash)
	return sameHash || listed.Subject != "" && strings.Contains(seen.Command, listed.Subject)
}

func commitLine(c activity.Commit) string {
	return fmt.Sprintf("%.8s %s", c.Hash, quote.Text(text.Head(c.Subject, 70)))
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
