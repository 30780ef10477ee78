package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// unconfirmed is the key of a turn that is known only from the model's history.
const unconfirmed = "unconfirmed"

func (r reader) userEvent(said string) {
	if r.Cursor.Notes[noteEvents] == "" {
		r.Note(noteEvents, "yes")
		r.Retract(unconfirmed)
		delete(r.Cursor.Notes, notePrompts)
	}
	r.prompt(said, "")
	r.expect("") // any other prompt of this turn was added while it ran
}

// prompt reads a message that set the agent to work.
func (r reader) prompt(said, key string) {
	place := r.prompted()
	source := r.origin(said)
	request, files := unwrap(said)
	turn := trail.Step{Kind: trail.Turn, Key: cmp.Or(key, place), Text: request}
	switch {
	case r.Session.Role == trail.Delegated && r.Cursor.Notes[noteInherited] == "":
		turn.Source = trail.Parent
	case source != "":
		r.foreign(turn, source)
		return
	case r.echoesGoal(request), r.goalCommand(request), r.answeredLater(request):
		return
	default:
		r.approval(&turn)
		attributeCommand(&turn)
		turn.Attach(r.attachments(files)...)
	}
	r.Add(turn)
}

// clientTags enclose what a front end adds to a prompt.
var clientTags = []string{
	"user_action", "turn_aborted", "subagent_notification", "hook_prompt", "in-app-browser-context",
	"external_codex_apps_open_page",
}

// unwrap returns the user's own words in a prompt, and the files that it lists. An editor or
// the app puts open tabs, a selection, files and comments before a heading, and the request after it.
func unwrap(said string) (request string, files []string) {
	if spoken, ok := text.Tagged(said, "input"); ok && strings.HasPrefix(said, "<realtime_delegation>") {
		return spoken, nil
	}
	said = text.WithoutTags(said, clientTags)
	context, request, ok := strings.Cut(said, "## My request for Codex:")
	if !ok && (strings.HasPrefix(said, "#") || strings.HasPrefix(said, "<")) {
		context, request, ok = strings.Cut("\n"+said, "\n## My request:")
	}
	if !ok {
		return said, nil
	}
	words := append(comments(context), text.WithoutTags(request, clientTags))
	return strings.TrimSpace(strings.Join(words, "\n\n")), listedFiles(context)
}

// comments returns what the user wrote on a diff, a page or an earlier reply.
func comments(context string) []string {
	var list []string
	for _, section := range strings.Split(context, "\n## ")[1:] {
		heading, _, _ := strings.Cut(section, "\n")
		_, comment, ok := strings.Cut(section, "\nComment:\n")
		if ok && strings.Contains(heading, "Comment") {
			comment, _, _ = strings.Cut(comment, "\n# ")
			list = append(list, strings.TrimSpace(comment))
		}
	}
	var annotations []struct {
		Comment string `json:"annotation"`
	}
	encoded, _ := text.Tagged(context, "response-annotations")
	jsonl.Decode([]byte(encoded), &annotations)
	for _, a := range annotations {
		list = append(list, a.Comment)
	}
	return list
}

// listedFiles returns the paths in the lines "## NAME: PATH" under a heading such as "# Files mentioned by the user:".
func listedFiles(context string) []string {
	var paths []string
	listing := false
	for line := range strings.Lines(context) {
		if strings.HasPrefix(line, "# ") {
			listing = strings.HasPrefix(line, "# Files ")
		}
		if _, path, ok := strings.Cut(line, ": "); ok && listing && strings.HasPrefix(line, "## ") {
			paths = append(paths, strings.TrimSpace(path))
		}
	}
	return paths
}

// attachments names what came with a prompt, given the files that its text lists.
func (p *payload) attachments(files []string) []string {
	pictures := slices.Concat(p.LocalImages, make([]string, len(p.Images)))
	for _, c := range p.Content {
		switch c.Type {
		case "image", "input_image", "local_image":
			pictures = append(pictures, c.Path)
		case "file", "input_file", "local_file", "audio", "input_audio", "local_audio", "mention", "skill":
			if p.content() == "" { // else the text names it
				files = append(files, cmp.Or(c.Path, c.Name))
			}
		}
	}
	var things []string
	for _, path := range pictures {
		things = append(things, trail.Picture(path))
	}
	for _, path := range files {
		if path == "" || !slices.Contains(pictures, path) {
			things = append(things, trail.File(path))
		}
	}
	return things
}

// commandPrompts are the openings of the prompts that a front end sends for a slash command.
var commandPrompts = []struct{ opening, command string }{
	{"Generate a file named AGENTS.md that serves as a contributor guide", "/init"},
	{"Review the current code changes (staged, unstaged, and untracked files)", "/review"},
	{"Review the code changes against the base branch '", "/review"},
	{"Review the code changes introduced by commit ", "/review"},
}

// attributeCommand gives its true source to a turn that is one of those.
func attributeCommand(turn *trail.Step) {
	for _, c := range commandPrompts {
		if strings.HasPrefix(turn.Text, c.opening) {
			turn.Text, _, _ = strings.Cut(turn.Text, "\n")
			turn.Source = "the client, for the user's " + c.command
		}
	}
}
