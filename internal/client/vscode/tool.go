package vscode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// arguments is what the tools that baton follows are given.
type arguments struct {
	Command      string      `json:"command"`
	Explanation  string      `json:"explanation"`
	IsBackground bool        `json:"isBackground"`
	Mode         string      `json:"mode"`
	FilePath     string      `json:"filePath"`
	Content      string      `json:"content"`
	OldString    string      `json:"oldString"`
	NewString    string      `json:"newString"`
	Replacements []arguments `json:"replacements"`
	Input        string      `json:"input"`
	Description  string      `json:"description"`
	Prompt       string      `json:"prompt"`
	TodoList     []struct {
		Title  string `json:"title"`
		Status string `json:"status"`
	} `json:"todoList"`
	Questions []struct {
		Question string         `json:"question"`
		Options  []trail.Choice `json:"options"`
	} `json:"questions"`
}

func tool(_ *trail.Recorder, name string, raw jsontext.Value, dir string) (trail.Step, bool) {
	var args arguments
	jsonl.Decode(raw, &args)
	s := trail.Step{Dir: dir}
	switch name {
	case "run_in_terminal":
		s.Kind, s.Text, s.Prompt = trail.Command, args.Command, args.Explanation
		s.Background = args.IsBackground || args.Mode == "async"
	case "create_file", "replace_string_in_file", "multi_replace_string_in_file",
		"insert_edit_into_file", "edit_notebook_file":
		s.Kind = trail.Edit
		for _, edit := range append(args.Replacements, args) {
			if edit.FilePath == "" {
				continue
			}
			path := shell.Join(dir, edit.FilePath)
			i := slices.IndexFunc(s.Files, func(c shell.Change) bool { return c.Path == path })
			if i < 0 {
				i = len(s.Files)
				s.Files = append(s.Files, shell.Change{Path: path, Created: name == "create_file"})
			}
			s.Files[i].Replace(edit.OldString, edit.NewString)
			s.Files[i].Write(edit.Content)
		}
	case "apply_patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(args.Input, dir)
	case "manage_todo_list":
		for _, t := range args.TodoList {
			status := strings.NewReplacer("not-started", "pending", "-", "_").Replace(t.Status)
			s.Kind = trail.Todos
			s.Todos = append(s.Todos, trail.Todo{Text: t.Title, Status: status})
		}
	case "vscode_askQuestions", "ask_questions":
		for _, q := range args.Questions {
			s.Ask(q.Question, q.Options...)
		}
	case "runSubagent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(args.Description, args.Prompt), args.Prompt
	default:
		if rest, isMCP := strings.CutPrefix(name, "mcp_"); isMCP {
			server, tool, _ := strings.Cut(rest, "_")
			return trail.ToolCall(server, tool, jsonl.Compact(raw))
		}
	}
	return s, s.Kind != ""
}
