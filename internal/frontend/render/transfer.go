package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/ops/transfer"
)

// Exported returns what the user should know of an export before they send it.
func Exported(x transfer.Export) []string {
	if x.Format == "prompt" {
		return []string{"paste this into the chat, save the reply, and give that to baton import"}
	}
	lines := []string{exportSummary(x)}
	if len(x.Left) > 0 {
		lines = append(lines, "the format has no place for: "+strings.Join(counted(x.Left), "; "))
	}
	if x.Withheld > 0 {
		lines = append(lines, "left out "+text.Count(x.Withheld, "private entry")+"; --private includes them")
	}
	if x.Uncommitted && x.Format == "envelope" {
		lines = append(lines, "the uncommitted changes are not in it; --patch adds them")
	}
	if x.Todo == nil {
		return lines
	}
	if x.Format == "envelope" {
		return append(lines, "the todo "+x.Todo.Ref+" waits, and closes when you import the delegate's envelope")
	}
	return append(lines, "the todo "+x.Todo.Ref+" waits; close it when the delegate has answered")
}

func exportSummary(x transfer.Export) string {
	if x.Format == "decisions" {
		return "exported " + text.Count(x.Entries, "decision")
	}
	what := text.Count(x.Entries, "entry")
	if x.Turns > 0 {
		what += " and " + text.Count(x.Turns, "turn") + " from the trail"
	}
	if x.Signer != "" {
		what += ", signed by " + x.Signer
	}
	switch {
	case x.Files != nil:
		return fmt.Sprintf("exported %s in %s", what, text.Count(len(x.Files), "file"))
	case x.Task == "":
		return "exported " + what
	}
	return fmt.Sprintf("exported the task %s: %s. It holds the user's own words, and is not encrypted", x.Task, what)
}

// commitNotes follow an envelope's commit, and say how this worktree relates to it.
var commitNotes = map[string]string{
	"same":     ", as here",
	"ahead":    "; this worktree is ahead of it",
	"behind":   "; this worktree is BEHIND it",
	"diverged": "; this worktree has DIVERGED from it",
	"unknown":  ", which is NOT HERE; fetch it before you build on this",
}

// patchNotes say what became of an envelope's patch.
var patchNotes = map[string]string{
	"applied": "applied",
	"present": "the files already have its changes",
	"offered": "not applied; import it again with --apply",
}

// Imported says what became of a file.
func Imported(n transfer.Imported) string {
	var b strings.Builder
	for _, c := range n.Conversations {
		day := "          "
		if !c.Updated.IsZero() {
			day = c.Updated.Local().Format(time.DateOnly)
		}
		fmt.Fprintf(&b, "%s  %s  %s\n", day, c.ID, cmp.Or(c.Title, "(no title)"))
	}
	if len(n.Conversations) > 0 {
		field(&b, "not listed", strings.Join(counted(n.Left), "\n"))
		return b.String()
	}
	b.WriteString(List(n.Entries))
	if n.DryRun {
		b.WriteString("Nothing was changed. Without --dry-run: ")
	}
	b.WriteString(importOutcome(n))
	if !slices.Contains([]string{"envelope", "bundle", "entries"}, n.Format) {
		field(&b, "format", n.Format)
	}
	if n.Closed > 0 {
		field(&b, "closed", text.Count(n.Closed, "entry")+" that the source no longer has")
	}
	if n.Sessions > 0 && !isChat(n) {
		steps, sessions := text.Count(n.Steps, "step"), text.Count(n.Sessions, "conversation")
		field(&b, "trail", steps+" in "+sessions+"; baton pass hands over the latest")
	}
	field(&b, "not carried", strings.Join(counted(n.Left), "\n"))
	field(&b, "task", text.Line(n.Task))
	field(&b, "signed by", n.Signer)
	if n.Format == "bundle" {
		field(&b, "signed by", "nobody, so its results are unconfirmed")
	}
	if n.Commit != "" {
		field(&b, "commit", n.Commit[:8]+commitNotes[n.Worktree])
	}
	field(&b, "patch", patchNotes[n.Patch])
	if t := n.Todo; t != nil {
		field(&b, "answers", fmt.Sprintf("the todo %s %s (%s)", t.Ref, oneLine(t.Text, 200), t.Status))
		links(&b, "evidence", t.Evidence)
	}
	return b.String()
}

// isChat reports whether an import was of one chat, which gives no entries.
func isChat(n transfer.Imported) bool { return formats.Named(n.Format).Title != "" }

func importOutcome(n transfer.Imported) string {
	what := text.Count(n.Steps, "message")
	if n.Format == "summary" {
		what = "the summary"
	}
	switch {
	case !isChat(n):
		return fmt.Sprintf("%d added, %d already there, %d left withdrawn\n", n.Added, n.Unchanged, n.Withdrawn)
	case n.Steps == 0:
		return "It was imported before; baton pass AGENT hands it over\n"
	case n.DryRun:
		return "it would import " + what + "\n"
	}
	return "Imported " + what + "; baton pass AGENT hands it over\n"
}

// counted returns each name with its count, in order of name.
func counted(counts map[string]int) (list []string) {
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, fmt.Sprintf("%s (%d)", text.Line(what), counts[what]))
	}
	return list
}
