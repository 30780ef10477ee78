package gemini

import (
	"cmp"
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
	byTool := r.Cursor.Notes[noteBinary] != ""
	delete(r.Cursor.Notes, noteBinary)
	if slices.ContainsFunc(all, func(p Part) bool { return p.Response != nil }) {
		for _, p := range all { // the results themselves are read with their calls
			_, injected := cutHookContext(TextOf(Content{p}))
			r.Mark(injected)
			r.steered(p.Text)
		}
		return
	}
	said := strings.TrimSpace(TextOf(all))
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
	case byTool && said == "":
	case strings.HasPrefix(said, steering):
		r.steered(said)
	default:
		r.typed(said, Attachments(all))
	}
}

func isBinaryNotice(p Part) bool { return strings.HasPrefix(p.Text, "Binary content received") }

// steering starts the frame around what the user typed while the agent worked.
const steering = "User steering update:\n"

func (r reader) steered(framed string) {
	if hint, ok := text.Tagged(framed, "user_input"); ok && strings.HasPrefix(framed, steering) {
		r.Told(trail.Step{Key: r.ID, Text: hint, MidTurn: true})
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
func (r reader) typed(said string, attached []string) {
	said = WithoutReferenced(said)
	for _, rest := range strings.Split("\n"+said, "\n<hook_context>")[1:] {
		injected, _, _ := strings.Cut(rest, "</hook_context>")
		r.Mark(Unescape(injected))
	}
	shown := TextOf(parts(r.Display)) // as it was typed, before the client expanded it
	said = text.WithoutTags(said, []string{"hook_context", "loaded_context"})
	if fromClient(said) || r.repeats(shown, said) {
		r.Injected(said)
		return
	}
	said, _, _ = strings.Cut(said, "\n[System: You ")
	turn := trail.Step{Key: r.ID, Text: cmp.Or(text.WithoutTags(shown, []string{"hook_context"}), said)}
	name, _, _ := strings.Cut(turn.Text, " ")
	if !slices.Contains(builtIn, name) {
		turn.Attach(attached...)
		r.Told(turn)
	}
}

// repeats reports whether a message shows the user's last words in the place of its own.
// The client does so when it, or a hook, makes the agent go on.
func (r reader) repeats(shown, said string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(shown), " ")
	if first == "" || first[0] == '/' || first[0] == '@' || strings.HasPrefix(said, first) {
		return false
	}
	for _, s := range slices.Backward(r.Steps()) {
		if s.Kind == trail.Turn && !s.MidTurn {
			return s.Text == trail.Stored(trail.Step{Text: shown}).Text
		}
	}
	return false
}

// builtIn is the slash commands that work the client and ask nothing of the agent.
var builtIn = []string{
	"/about", "/auth", "/bug", "/chat", "/clear", "/compress", "/copy", "/directory", "/docs", "/editor",
	"/exit", "/extensions", "/help", "/hooks", "/ide", "/mcp", "/memory", "/model", "/permissions", "/privacy",
	"/quit", "/restore", "/resume", "/rewind", "/settings", "/skills", "/stats", "/theme", "/tools", "/vim",
}

// canned is how the messages start that the client writes in the user's role.
var canned = []string{
	"System: Please continue", "System: Potential loop detected", "[System: You ",
	"Here is the user's editor context", "Here is a summary of changes in the user's editor context",
	"Background execution update:", "User has manually exited Plan Mode.",
}

func fromClient(said string) bool {
	return said == "Please continue." ||
		slices.ContainsFunc(canned, func(opening string) bool { return strings.HasPrefix(said, opening) })
}

// cutHookContext parts a tool's result from what a hook added at its end.
func cutHookContext(result string) (output, injected string) {
	rest, ok := strings.CutSuffix(result, "</hook_context>")
	if i := strings.LastIndex(rest, "<hook_context>"); ok && i >= 0 {
		return rest[:i], Unescape(rest[i+len("<hook_context>"):])
	}
	return result, ""
}
