package goose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

type call struct {
	Value struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"value"`
}

// input is the arguments of the tools that baton follows.
type input struct {
	Command      string `json:"command"` // a line for the shell, or what the text editor is to do
	Path         string `json:"path"`
	Content      string `json:"content"`
	FileText     string `json:"file_text"`
	Before       string `json:"before"`
	After        string `json:"after"`
	OldString    string `json:"old_str"`
	NewString    string `json:"new_str"`
	Instructions string `json:"instructions"`
	Source       string `json:"source"`
	Async        bool   `json:"async"`
}

// key names the step of a call. A subagent's calls may have the same ids as its parent's.
func (s session) key(b block) string { return s.id + " " + b.ID }

func (s session) begin(rec *trail.Recorder, b block) {
	rec.Working()
	if step, followed := b.Call.step(rec.Session.Dir); followed && (step.Kind != trail.Todos || !rec.Helper) {
		step.Key = s.key(b)
		rec.Add(step)
	}
}

func (c call) step(dir string) (s trail.Step, followed bool) {
	var in input
	jsonl.Decode(c.Value.Arguments, &in)
	s.Dir = dir
	switch name := strings.TrimPrefix(c.Value.Name, "developer__"); name {
	case "shell":
		s.Kind, s.Text = trail.Command, in.Command
	case "edit", "write", "text_editor":
		change := shell.Change{Path: shell.Join(dir, in.Path)}
		change.Replace(cmp.Or(in.Before, in.OldString), cmp.Or(in.After, in.NewString))
		change.Write(cmp.Or(in.Content, in.FileText))
		s.Kind, s.Files = trail.Edit, []shell.Change{change}
		return s, in.Command != "view" && in.Path != ""
	case "todo__todo_write", "todo_write":
		s.Kind, s.Todos = trail.Todos, trail.Checklist(in.Content)
	case "delegate", "subagent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Instructions, in.Source), in.Instructions
		s.Background = in.Async
	default:
		server, tool, _ := strings.Cut(name, "__")
		return trail.ToolCall(server, tool, jsonl.Compact(c.Value.Arguments))
	}
	return s, true
}

// A result has an error if the tool could not run, and otherwise a value.
type result struct {
	Error string         `json:"error"`
	Value jsontext.Value `json:"value"`
}

type value struct {
	Content    []block `json:"content"`
	IsError    bool    `json:"isError"`
	Structured struct {
		Exit     *int `json:"exit_code"`
		TimedOut bool `json:"timed_out"`
	} `json:"structuredContent"`
}

func (s session) finish(rec *trail.Recorder, b block) {
	// Some providers repeat the ids of calls, so this may be the result of one that is not followed.
	if step, found := rec.Find(s.key(b)); found && step.Outcome == "" {
		rec.Update(s.key(b), b.Result.conclude)
	}
}

func (r result) conclude(s *trail.Step) {
	var v value
	jsonl.Decode(r.Value, &v)
	if r.Value.Kind() == '[' {
		jsonl.Decode(r.Value, &v.Content)
	}
	output := cmp.Or(r.Error, textOf(slices.DeleteFunc(v.Content, func(b block) bool { return !b.isFor("assistant") })))
	isCommand := s.Kind == trail.Command
	switch {
	case strings.HasPrefix(output, "The user has declined to run this tool"):
		s.Outcome = trail.Rejected
	case isCommand && v.Structured.Exit != nil:
		s.Finish(max(*v.Structured.Exit, trail.ExitUnknown), output)
	case isCommand && (r.Error != "" || v.IsError || v.Structured.TimedOut), s.Kind == trail.Call && r.Error != "":
		s.Outcome = trail.Unknown // it was cut short
	case isCommand:
		s.Finish(trail.ExitUnknown, output)
	case r.Error != "" || v.IsError:
		s.Conclude(trail.Failed, output)
	case s.Background: // a subagent, whose report comes by another call
		s.Outcome = trail.Unknown
	default:
		s.Conclude(trail.OK, output)
		if s.Kind == trail.Edit {
			s.Files[0].Created = strings.HasPrefix(output, "Created ")
		}
	}
}
