package zed

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

type call struct {
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

// arguments returns a call's, which later versions wrap to tell them from plain text.
func (c call) arguments() jsontext.Value {
	var wrapped struct {
		Type  string         `json:"type"`
		Value jsontext.Value `json:"value"`
	}
	if jsonl.Decode(c.Input, &wrapped) && wrapped.Type == "json" && wrapped.Value != nil {
		return wrapped.Value
	}
	return c.Input
}

// input is the arguments of the tools that baton follows.
type input struct {
	Command     string        `json:"command"`
	Cd          string        `json:"cd"`
	Path        string        `json:"path"`
	Mode        string        `json:"mode"`
	Content     string        `json:"content"`
	Edits       []replacement `json:"edits"`
	Source      string        `json:"source_path"`
	Destination string        `json:"destination_path"`
	Label       string        `json:"label"`
	Message     string        `json:"message"`
	Question    string        `json:"question"`
	Options     []string      `json:"options"`
	Plan        []struct {
		Step   string `json:"step"`
		Status string `json:"status"`
	} `json:"plan"`
}

type replacement struct {
	Old string `json:"old_text"`
	New string `json:"new_text"`
}

type result struct {
	IsError bool           `json:"is_error"`
	Content jsontext.Value `json:"content"` // a part, or a list of them
	Output  struct {
		replacement        // the whole file, before and after an edit
		Report      string `json:"output"`
		Selected    string `json:"selected"`
	} `json:"output"`
}

func (r result) text() string {
	parts := make([]part, 1)
	if r.Content.Kind() == '[' {
		jsonl.Decode(r.Content, &parts)
	} else {
		jsonl.Decode(r.Content, &parts[0])
	}
	text := jsonl.String(r.Content)
	for _, p := range parts {
		text += p.Text
	}
	return text
}

// resolve returns a path of the agent's, which starts with the name of one of the project's folders.
func (t *thread) resolve(p string) string {
	first, rest, _ := strings.Cut(strings.ReplaceAll(p, `\`, "/"), "/")
	for _, folder := range t.folders {
		if !shell.IsAbs(p) && path.Base(shell.Slash(folder)) == first {
			return shell.Join(folder, rest)
		}
	}
	return shell.Join(t.folders[0], p)
}

// record records a call with its result, which is in the same message.
func (t *thread) record(rec *trail.Recorder, c call, results map[string]result) {
	rec.Working()
	r, ended := results[c.ID]
	s, followed := t.step(c, r)
	if !followed || s.Kind == trail.Todos && rec.Helper {
		return
	}
	s.Key = t.id + " " + c.ID
	rec.Add(s)
	if !ended {
		return
	}
	rec.Update(s.Key, r.conclude)
	if s.Kind == trail.Question {
		asked := strings.TrimSpace(s.Asked())
		rec.Add(trail.Step{Kind: trail.Turn, Text: r.Output.Selected, Prompt: asked, MidTurn: true})
	}
}

func (t *thread) step(c call, r result) (s trail.Step, followed bool) {
	var in input
	jsonl.Decode(c.arguments(), &in)
	s.Dir = t.resolve(in.Cd)
	switch c.Name {
	case "terminal", "sandboxed_terminal":
		s.Kind, s.Text = trail.Command, in.Command
	case "edit_file", "streaming_edit_file", "write_file":
		s.Kind, s.Files = trail.Edit, []shell.Change{in.change(t.resolve(in.Path), r)}
		return s, in.Path != ""
	case "delete_path":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: t.resolve(in.Path), Removed: true}}
		return s, in.Path != ""
	case "copy_path", "move_path":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: t.resolve(in.Destination), Created: true}}
		if c.Name == "move_path" {
			s.Files = append(s.Files, shell.Change{Path: t.resolve(in.Source), Removed: true})
		}
		return s, in.Source != "" && in.Destination != ""
	case "update_plan":
		s.Kind = trail.Todos
		for _, item := range in.Plan {
			s.Todos = append(s.Todos, trail.Todo{Text: item.Step, Status: item.Status})
		}
	case "spawn_agent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Label, in.Message), in.Message
	case "ask_user":
		var choices []trail.Choice
		for _, label := range in.Options {
			choices = append(choices, trail.Choice{Label: label})
		}
		s.Ask(in.Question, choices...)
	default:
		return trail.ToolCall("mcp", c.Name, jsonl.Compact(c.arguments())) // the thread does not say which server's
	}
	return s, true
}

// change returns an edit. If the call only describes it, another model made it, and only the result has the text.
func (in input) change(file string, r result) shell.Change {
	change := shell.Change{Path: file, Created: in.Mode == "create"}
	if in.Edits == nil && in.Content == "" {
		in.Edits = []replacement{r.Output.replacement}
	}
	for _, edit := range in.Edits {
		change.Replace(edit.Old, edit.New)
	}
	change.Write(in.Content)
	return change
}

func (r result) conclude(s *trail.Step) {
	text := r.text()
	refused := r.IsError && strings.Contains(text, "denied by user") ||
		strings.HasPrefix(text, "Command cancelled: user")
	switch {
	case refused:
		s.Outcome = trail.Rejected
	case r.IsError && (s.Kind == trail.Command || s.Kind == trail.Call && text == "Tool canceled by user"):
		s.Outcome = trail.Unknown // it may have begun
	case r.IsError:
		s.Conclude(trail.Failed, text)
	case s.Kind == trail.Command:
		finishCommand(s, text)
	default:
		s.Conclude(trail.OK, cmp.Or(r.Output.Report, text))
	}
}

// finishCommand reads the result of a command: its output in a fence, after a remark unless all went well.
func finishCommand(s *trail.Step, result string) {
	const failed, tooLong = "\" failed with exit code ", "Command output too long."
	quoted := `Command "` + s.Text
	remark, output, _ := strings.Cut(strings.TrimPrefix(result, quoted), "```\n")
	output = strings.TrimSuffix(output, "\n```")
	if strings.Contains(remark, tooLong) {
		output += "\noutput truncated"
	}
	_, code, hasCode := strings.Cut(remark, failed)
	code, _, _ = strings.Cut(code, ".")
	exit, err := strconv.Atoi(code)
	switch {
	case hasCode && err == nil:
		s.Finish(exit, output)
	case remark == "", remark == "Command executed successfully.", strings.HasPrefix(remark, tooLong):
		s.Finish(0, output)
	default: // it was stopped, or Zed has new words
		s.Outcome = trail.Unknown
	}
}
