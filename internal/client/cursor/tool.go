package cursor

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// input is the arguments of the tools that baton follows. The editor has other names for some.
type input struct {
	Command     string `json:"command"`
	Directory   string `json:"working_directory"`
	Cwd         string `json:"cwd"`
	Description string `json:"description"`
	Purpose     string `json:"commandDescription"`

	Path      string `json:"path"`
	FilePath  string `json:"file_path"`
	Relative  string `json:"relativeWorkspacePath"` // which may be absolute
	Notebook  string `json:"target_notebook"`
	Contents  string `json:"contents"`
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
	Patch     string `json:"patch"`

	Prompt    string         `json:"prompt"`
	Plan      string         `json:"plan"`
	Server    string         `json:"server"`
	Namespace string         `json:"namespace"`
	ToolName  string         `json:"toolName"`
	Arguments jsontext.Value `json:"arguments"`
	Tools     []struct {
		Server     string `json:"serverName"`
		Name       string `json:"name"`
		Parameters string `json:"parameters"`
	} `json:"tools"`

	Merge     bool       `json:"merge"`
	Todos     []todo     `json:"todos"`
	Questions []question `json:"questions"`
}

type todo struct {
	ID      string `json:"id"`
	Content string `json:"content"`
	Status  string `json:"status"`
}

type question struct {
	ID      string `json:"id"`
	Prompt  string `json:"prompt"`
	Options []struct {
		trail.Choice
		ID string `json:"id"`
	} `json:"options"`
}

// inputOf merges the forms in which a call's arguments are written. A bare string is a patch.
func inputOf(forms ...jsontext.Value) (in input) {
	for _, form := range forms {
		if form.Kind() == '"' {
			jsonl.Decode(form, &in.Patch)
		}
		if form.Kind() == '{' {
			jsonl.Decode(form, &in)
		}
	}
	return in
}

// join returns a path of the client's as seen from dir.
func join(dir, path string) string { return shell.Join(dir, where.FromURLPath(path)) }

// step returns the step of a call in dir, with no result. It has no kind if baton does not follow the tool.
func (in input) step(tool, dir string) trail.Step {
	s := trail.Step{Dir: dir}
	path := cmp.Or(in.Path, in.FilePath, in.Relative, in.Notebook)
	switch tool {
	case "Shell", "run_terminal_cmd", "run_terminal_command_v2":
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, cmp.Or(in.Description, in.Purpose)
		s.Dir = join(dir, cmp.Or(in.Directory, in.Cwd))
	case "Write", "StrReplace", "Edit", "EditNotebook", "write", "search_replace", "edit_file", "edit_file_v2":
		change := shell.Change{Path: join(dir, path)}
		change.Replace(in.OldString, in.NewString)
		change.Write(in.Contents)
		s.Kind, s.Files = trail.Edit, []shell.Change{change}
	case "Delete", "delete_file":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: join(dir, path), Removed: true}}
	case "ApplyPatch", "apply_patch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(in.Patch, dir)
		for i, f := range s.Files {
			s.Files[i].Path = join(dir, f.Path)
		}
		return s
	case "TodoWrite":
		s.Kind = trail.Todos
		for _, t := range in.Todos {
			s.Todos = append(s.Todos, trail.Todo{ID: t.ID, Text: t.Content, Status: t.Status})
		}
	case "AskQuestion", "ask_question":
		for _, q := range in.Questions {
			var choices []trail.Choice
			for _, option := range q.Options {
				choices = append(choices, option.Choice)
			}
			s.Ask(q.Prompt, choices...)
		}
	case "CreatePlan", "create_plan":
		s.Kind, s.Key, s.Text = trail.Plan, "plan", in.Plan
	case "Task", "Subagent", "task_v2":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Description, in.Prompt), in.Prompt
	default:
		if mcp, outward := in.mcpCall(); outward {
			s.Kind, s.Text = mcp.Kind, mcp.Text
		}
	}
	if s.Kind == trail.Edit && path == "" { // the call ended before it named a file
		return trail.Step{}
	}
	return s
}

func (in input) mcpCall() (s trail.Step, outward bool) {
	if len(in.Tools) > 0 {
		return trail.ToolCall(in.Tools[0].Server, in.Tools[0].Name, in.Tools[0].Parameters)
	}
	return trail.ToolCall(cmp.Or(in.Server, in.Namespace), in.ToolName, jsonl.Compact(in.Arguments))
}
