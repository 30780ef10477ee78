package cursor

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A record is one line, as far as baton reads it.
type record struct {
	Role    string `json:"role"`
	Message struct {
		Content jsonl.Content[block] `json:"content"`
	} `json:"message"`

	Type   string `json:"type"`
	Status string `json:"status"`
	Error  string `json:"error"`
}

type block struct {
	Type  string         `json:"type"`
	Text  string         `json:"text"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

// input is the arguments of the tools that baton follows.
type input struct {
	Command     string         `json:"command"`
	Directory   string         `json:"working_directory"`
	Description string         `json:"description"`
	Path        string         `json:"path"`
	Notebook    string         `json:"target_notebook"`
	Contents    string         `json:"contents"`
	OldString   string         `json:"old_string"`
	NewString   string         `json:"new_string"`
	Patch       string         `json:"patch"`
	Prompt      string         `json:"prompt"`
	Plan        string         `json:"plan"`
	Server      string         `json:"server"`
	Namespace   string         `json:"namespace"`
	ToolName    string         `json:"toolName"`
	Arguments   jsontext.Value `json:"arguments"`
	Merge       bool           `json:"merge"`
	Todos       []struct {
		ID      string `json:"id"`
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
	Questions []struct {
		Prompt  string         `json:"prompt"`
		Options []trail.Choice `json:"options"`
	} `json:"questions"`
}

// Recognizes reports whether line is a message of a Cursor transcript.
func (format) Recognizes(line []byte) bool {
	var r record
	if !jsonl.Decode(line, &r) {
		return false
	}
	return r.Type == "" && (r.Role == "user" || r.Role == "assistant") && r.Message.Content != nil
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	var r record
	if !jsonl.Decode(line, &r) {
		return false
	}
	if rec.Session.ID == "" && !rec.Helper {
		identify(rec.Session)
	}
	if r.Type == "turn_ended" {
		ended(rec, r)
	}
	if r.Role == "user" {
		user(rec, r.Message.Content)
	}
	for _, b := range r.Message.Content {
		switch {
		case r.Role != "assistant":
		case b.Type == "text": // the mark stands for the model's reasoning
			rec.Add(trail.Step{Kind: trail.Reply, Text: strings.TrimSuffix(strings.TrimSpace(b.Text), "[REDACTED]")})
		case b.Type == "tool_use":
			rec.Working()
			call(rec, b)
		}
	}
	return true
}

func ended(rec *trail.Recorder, r record) {
	switch {
	case r.Status == "aborted", strings.Contains(strings.ToLower(r.Error), "aborted"):
		rec.AddOnce(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case r.Status == "error":
		rec.AddOnce(trail.Failure("", r.Error))
	}
}

// call records a call as ended in an unknown way, since no result will follow.
func call(rec *trail.Recorder, b block) {
	var in input
	jsonl.Decode(b.Input, &in)
	if b.Input.Kind() == '"' {
		jsonl.Decode(b.Input, &in.Patch)
	}
	s := trail.Step{Dir: rec.Session.Dir, Outcome: trail.Unknown}
	switch b.Name {
	case "Shell":
		s.Kind, s.Text, s.Prompt = trail.Command, in.Command, in.Description
		s.Dir = shell.Join(s.Dir, in.Directory)
	case "Write", "StrReplace", "Edit", "EditNotebook", "Delete":
		path := shell.Join(s.Dir, cmp.Or(in.Path, in.Notebook))
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: path, Removed: b.Name == "Delete"}}
		s.Files[0].Replace(in.OldString, in.NewString)
		s.Files[0].Write(in.Contents)
	case "ApplyPatch":
		s.Kind, s.Files = trail.Edit, shell.PatchChanges(in.Patch, s.Dir)
	case "TodoWrite":
		if rec.Helper {
			return // a subagent's list is its own
		}
		if !in.Merge {
			rec.Add(trail.Step{Kind: trail.Todos})
		}
		for _, t := range in.Todos {
			s.Kind = trail.Todos
			s.Todos = append(s.Todos, trail.Todo{ID: t.ID, Text: t.Content, Status: t.Status})
		}
	case "AskQuestion": // its answer is not written, so it waits until something follows
		s.Outcome = ""
		for _, q := range in.Questions {
			s.Ask(q.Prompt, q.Options...)
		}
	case "CreatePlan":
		s.Kind, s.Key, s.Text, s.Outcome = trail.Plan, "plan", in.Plan, ""
	case "Task", "Subagent":
		s.Kind, s.Text, s.Prompt = trail.Subagent, cmp.Or(in.Description, in.Prompt), in.Prompt
	case "CallMcpTool", "CallDynamicTool":
		mcp, outward := trail.ToolCall(cmp.Or(in.Server, in.Namespace), in.ToolName, jsonl.Compact(in.Arguments))
		if outward {
			s.Kind, s.Text = mcp.Kind, mcp.Text
		}
	}
	if s.Kind != "" {
		rec.Add(s)
	}
}
