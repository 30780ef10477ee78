package copilot

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// arguments is what the tools that baton follows are given.
type arguments struct {
	Command     string `json:"command"`
	Description string `json:"description"`
	Path        string `json:"path"`
	FileText    string `json:"file_text"`
	OldText     string `json:"old_str"`
	NewText     string `json:"new_str"`
	Input       string `json:"input"`
	Prompt      string `json:"prompt"`
	Query       string `json:"query"`
	Todos       string `json:"todos"`
	Question    string `json:"question"`
	Message     string `json:"message"`
	Summary     string `json:"summary"`

	Choices []string `json:"choices"`
	Form    struct {
		Fields map[string]field `json:"properties"`
	} `json:"requestedSchema"`
}

// A field is one of a form that the agent asks the user to fill in.
type field struct {
	Values []string `json:"enum"`
	Titled []struct {
		Title string `json:"title"`
	} `json:"oneOf"`
}

// choices returns those of a question, or of each field of a form.
func (a arguments) choices() []trail.Choice {
	labels := a.Choices
	for _, name := range slices.Sorted(maps.Keys(a.Form.Fields)) {
		labels = append(labels, a.Form.Fields[name].Values...)
		for _, value := range a.Form.Fields[name].Titled {
			labels = append(labels, value.Title)
		}
	}
	var choices []trail.Choice
	for _, label := range labels {
		choices = append(choices, trail.Choice{Label: label})
	}
	return choices
}

func tool(rec *trail.Recorder, name string, raw jsontext.Value, dir string) (trail.Step, bool) {
	var args arguments
	jsonl.Decode(raw, &args)
	if raw.Kind() == '"' {
		jsonl.Decode(raw, &args.Input)
	}
	if name == "str_replace_editor" && args.Command != "view" { // one tool for all, in early versions
		name = "edit"
	}
	s := trail.Step{Dir: dir}
	switch path := shell.Join(dir, args.Path); name {
	case "bash", "powershell", "local_shell":
		s.Kind, s.Text, s.Prompt = trail.Command, args.Command, args.Description
	case "edit", "create":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: path, Created: name == "create"}}
		s.Files[0].Replace(args.OldText, args.NewText)
		s.Files[0].Write(args.FileText)
		if strings.Contains(path, "/session-state/") && strings.HasSuffix(path, "/plan.md") && args.FileText != "" {
			s.Kind, s.Key, s.Text = trail.Plan, "draft", args.FileText
			rec.Add(s) // writing a plan does not approve it
			return s, false
		}
	case "exit_plan_mode":
		draft, _ := rec.Find("draft")
		s.Kind, s.Text, s.Files = trail.Plan, cmp.Or(draft.Text, args.Summary), slices.Clone(draft.Files)
	case "apply_patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(args.Input, dir)
	case "sql":
		s.Kind, s.Todos = trail.Todos, todoChanges(rec, args.Query)
		return s, len(s.Todos) > 0
	case "update_todo":
		s.Kind, s.Todos = trail.Todos, trail.Checklist(args.Todos)
	case "task":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(args.Description, args.Prompt), args.Prompt
	case "ask_user":
		s.Ask(cmp.Or(args.Question, args.Message), args.choices()...)
	case "task_complete":
		s.Kind, s.Text = trail.Reply, args.Summary
	}
	return s, s.Kind != ""
}
