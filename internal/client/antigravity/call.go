package antigravity

import (
	"cmp"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

type call struct {
	Name string         `json:"name"`
	Args jsontext.Value `json:"args"`
}

// input is the arguments of the tools that baton follows.
type input struct {
	replacement
	Chunks []replacement `json:"ReplacementChunks"`
	assignment
	Subagents []assignment `json:"Subagents"`

	Command   string         `json:"CommandLine"`
	Cwd       string         `json:"Cwd"`
	Summary   string         `json:"toolSummary"`
	File      string         `json:"TargetFile"`
	Content   string         `json:"CodeContent"`
	Server    string         `json:"ServerName"`
	Tool      string         `json:"ToolName"`
	Arguments jsontext.Value `json:"Arguments"`
}

type replacement struct {
	Old string `json:"TargetContent"`
	New string `json:"ReplacementContent"`
}

type assignment struct {
	Role   string `json:"Role"`
	Prompt string `json:"Prompt"`
}

// input returns a call's arguments. They may be JSON in a string: all together, or in the shorter log each by itself.
func (c call) input() (in input) {
	if text := jsonl.String(c.Args); text != "" {
		c.Args = jsontext.Value(text)
	}
	jsonl.Decode(c.Args, &in)
	texts := []*string{&in.Command, &in.Cwd, &in.Summary, &in.File, &in.Role, &in.Prompt, &in.Server, &in.Tool}
	for _, arg := range texts {
		unquote(arg)
	}
	if in.File != "" && strings.Contains(string(c.Args), `"TargetFile":"\"`) { // else quotes belong to the file's text
		unquote(&in.Content)
		unquote(&in.Old)
		unquote(&in.New)
	}
	return in
}

func unquote(arg *string) {
	var inner string
	if strings.HasPrefix(*arg, `"`) && jsonl.Decode([]byte(*arg), &inner) {
		*arg = inner
	}
}

// The agent keeps its plan and its todos in these files of the conversation's folder.
const (
	planFile = "implementation_plan.md"
	todoFile = "task.md"
	planKey  = "plan"
)

// record records a call whose result will have the given index.
func (c call) record(rec *trail.Recorder, index int) {
	rec.Working()
	in := c.input()
	cwd := where.FromURLPath(in.Cwd)
	if rec.Session.Dir == "" && !rec.Helper && shell.IsAbs(cwd) {
		rec.Session.Dir = cwd
	}
	s := trail.Step{Key: key(rec, index), Dir: rec.Session.Dir}
	switch c.Name {
	case "run_command":
		s.Kind, s.Text, s.Prompt, s.Dir = trail.Command, in.Command, in.Summary, shell.Join(s.Dir, cwd)
	case "write_to_file", "replace_file_content", "multi_replace_file_content":
		if in.File == "" { // the shorter log may leave it out
			return
		}
		change := in.change(s.Dir)
		if isArtifact(change.Path) {
			in.artifact(rec, path.Base(change.Path))
			return
		}
		s.Kind, s.Files = trail.Edit, []shell.Change{change}
	case "invoke_subagent":
		in.delegate(rec)
		return
	case "call_mcp_tool":
		mcp, outward := trail.ToolCall(in.Server, in.Tool, jsonl.Compact(in.Arguments))
		if !outward {
			return
		}
		s.Kind, s.Text = mcp.Kind, mcp.Text
	default:
		return
	}
	rec.Add(s)
	finishEarly(rec, index)
}

func (in input) change(dir string) shell.Change {
	change := shell.Change{Path: shell.Join(dir, where.FromURLPath(in.File))}
	for _, edit := range append(in.Chunks, in.replacement) {
		change.Replace(edit.Old, edit.New)
	}
	change.Write(in.Content)
	return change
}

func isArtifact(file string) bool {
	return strings.Contains(file, "/.gemini/antigravity") && path.Base(path.Dir(path.Dir(file))) == "brain"
}

// artifact records a change to a file that the agent keeps for itself.
func (in input) artifact(rec *trail.Recorder, name string) {
	if name == planFile && in.Content != "" {
		rec.Add(trail.Step{Kind: trail.Plan, Key: planKey, Text: in.Content})
	}
	if name != todoFile || rec.Helper {
		return
	}
	if in.Content != "" {
		rec.Add(trail.Step{Kind: trail.Todos})
	}
	// An edit shows only some items, so each goes by its words.
	items := map[string]bool{}
	change := trail.Step{Kind: trail.Todos}
	add := func(list, status string) {
		for _, todo := range trail.Checklist(list) {
			todo.Text, _, _ = strings.Cut(todo.Text, " <!--")
			todo.ID, todo.Status = trail.Fingerprint(todo.Text), cmp.Or(status, todo.Status)
			if !items[todo.ID] {
				change.Todos = append(change.Todos, todo)
			}
			items[todo.ID] = true
		}
	}
	add(in.Content, "")
	for _, edit := range append(in.Chunks, in.replacement) {
		add(edit.New, "")
		add(edit.Old, "deleted")
	}
	if len(change.Todos) > 0 {
		rec.Add(change)
	}
}

// delegate records the start of subagents. They report in messages that name no call.
func (in input) delegate(rec *trail.Recorder) {
	for _, a := range append(in.Subagents, in.assignment) {
		if a.Prompt != "" {
			name := cmp.Or(a.Role, a.Prompt)
			rec.Add(trail.Step{Kind: trail.Subagent, Text: name, Prompt: a.Prompt, Outcome: trail.Unknown})
		}
	}
}
