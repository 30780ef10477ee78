package gemini

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// user reads a message in the user's role, most of which no user wrote.
func (r reader) user() {
	if _, known := r.Find(r.ID); known {
		return
	}
	all := parts(r.Content)
	if slices.ContainsFunc(all, func(p part) bool { return p.Response != nil }) {
		for _, p := range all { // the results themselves are read with their calls
			_, injected := cutHookContext(textOf(content{p}))
			r.Mark(injected)
		}
		return
	}
	said := strings.TrimSpace(textOf(all))
	switch ran, byHand := strings.CutPrefix(said, "I ran the following shell command:\n```sh\n"); {
	case isSnapshot(said):
		r.snapshot(said)
	case strings.HasPrefix(said, "<session_context>"):
		_, folders, _ := strings.Cut(said, "Workspace Directories:")
		r.place(folders)
	case byHand:
		command, output, _ := strings.Cut(ran, "\n```\n\nThis produced the following result:\n```\n")
		s := trail.Step{Kind: trail.Command, Key: r.ID, Text: command, Dir: r.Session.Dir, Source: trail.ByHand}
		s.Finish(trail.ExitUnknown, strings.TrimSuffix(output, "```"))
		r.Add(s)
	default:
		r.typed(said)
	}
}

// isSnapshot allows for the notes that a model makes before its summary.
func isSnapshot(said string) bool {
	said = strings.TrimSpace(said)
	return strings.HasPrefix(said, "<state_snapshot>") ||
		strings.HasPrefix(said, "<scratchpad>") && strings.Contains(said, "<state_snapshot>") ||
		strings.HasSuffix(strings.TrimRight(said, "`\n"), "</state_snapshot>")
}

func (r reader) snapshot(said string) {
	if digest := hash(said)[:8]; digest != r.Cursor.Notes[noteSnapshot] {
		r.Note(noteSnapshot, digest)
		summary, _ := text.Tagged(said[max(0, strings.LastIndex(said, "<state_snapshot>")):], "state_snapshot")
		r.Compacted(summary)
		r.original()
	}
}

// typed records the part of a message that a person gave.
func (r reader) typed(said string) {
	said, _, _ = strings.Cut(said, "\n--- Content from referenced ")
	for _, rest := range strings.Split("\n"+said, "\n<hook_context>")[1:] {
		injected, _, _ := strings.Cut(rest, "</hook_context>")
		r.Mark(unescape(injected))
	}
	if shown := textOf(parts(r.Display)); shown != "" {
		said = shown // as it was typed, before the client expanded it
	} else if fromClient(said) {
		return
	}
	said = text.WithoutTags(said, []string{"hook_context", "loaded_context"})
	name, _, _ := strings.Cut(said, " ")
	if !slices.Contains(builtIn, name) {
		r.Told(trail.Step{Key: r.ID, Text: said})
	}
}

// builtIn is the slash commands that work the client and ask nothing of the agent.
var builtIn = []string{
	"/about", "/auth", "/bug", "/chat", "/clear", "/compress", "/copy", "/directory", "/docs", "/editor",
	"/exit", "/extensions", "/help", "/hooks", "/ide", "/mcp", "/memory", "/model", "/permissions", "/privacy",
	"/quit", "/restore", "/resume", "/rewind", "/settings", "/skills", "/stats", "/theme", "/tools", "/vim",
}

func fromClient(said string) bool {
	return said == "Please continue." ||
		strings.HasPrefix(said, "System: ") ||
		strings.HasPrefix(said, "Here is the user's editor context") ||
		strings.HasPrefix(said, "Here is a summary of changes in the user's editor context")
}

// cutHookContext parts a tool's result from what a hook added at its end.
func cutHookContext(result string) (output, injected string) {
	rest, ok := strings.CutSuffix(result, "</hook_context>")
	if i := strings.LastIndex(rest, "<hook_context>"); ok && i >= 0 {
		return rest[:i], unescape(rest[i+len("<hook_context>"):])
	}
	return result, ""
}

// unescape undoes what the client does to a hook's text.
func unescape(injected string) string {
	return strings.ReplaceAll(strings.ReplaceAll(injected, "&lt;", "<"), "&gt;", ">")
}
