package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// A node is any of the objects in the three formats.
type node struct {
	Type, ID, Name, Cwd, Text, Status string
	IsMeta, IsSidechain               bool
	IsAPIErrorMessage                 bool
	CallID                            string `json:"call_id"`
	ToolUseID                         string `json:"tool_use_id"`

	Message, Content, Input, Arguments, Args, Output, Error, Result json.RawMessage
	Payload, FunctionResponse, Response                             *node
	ToolCalls, Messages                                             []node
}

// as decodes what fits of data: a field's type differs between versions.
func as[T any](data []byte) (v T) {
	_ = json.Unmarshal(data, &v)
	return v
}

// words returns the text of a string or of a list of parts.
func words(data json.RawMessage) string {
	parts := []string{as[string](data)}
	for _, p := range as[[]node](data) {
		parts = append(parts, p.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// Read returns the conversation in a file of Claude Code, Codex or Gemini CLI,
// with paths made relative where the file names its folder. It returns nothing
// for any other file.
func Read(data []byte) []Event {
	r := reader{calls: map[string]int{}}
	records := as[node](data).Messages
	if records == nil {
		for line := range bytes.Lines(data) {
			records = append(records, as[node](line))
		}
	}
	for _, n := range records {
		switch {
		case n.Payload != nil:
			r.codex(n.Type, *n.Payload)
		case n.Message != nil:
			r.claude(n)
		default:
			r.gemini(n)
		}
	}
	for i, e := range r.events {
		if r.dir != "" && e.Kind != User {
			r.events[i].Text = strings.ReplaceAll(e.Text, r.dir+"/", "")
		}
	}
	return r.events
}

type reader struct {
	events []Event
	calls  map[string]int // the index of each call's event
	dir    string
}

func (r *reader) say(kind Kind, text string) {
	if text != "" && text != claudeInterrupt {
		r.events = append(r.events, Event{Kind: kind, Text: text})
	}
}

func (r *reader) claude(n node) {
	if n.IsMeta || n.IsSidechain || n.Type != "user" && n.Type != "assistant" {
		return
	}
	r.dir = cmp.Or(r.dir, n.Cwd)
	content := as[node](n.Message).Content
	kind := Agent
	if n.Type == "user" {
		kind = User
	} else if n.IsAPIErrorMessage {
		kind = Limit
	}
	r.say(kind, words(content))
	for _, block := range as[[]node](content) {
		switch block.Type {
		case "tool_use":
			r.call(block.ID, block.Name, block.Input)
		case "tool_result":
			r.result(block.ToolUseID, words(block.Content))
		}
	}
}

func (r *reader) codex(record string, p node) {
	r.dir = cmp.Or(r.dir, p.Cwd)
	switch record + " " + p.Type {
	case "event_msg user_message":
		r.say(User, words(p.Message))
	case "event_msg agent_message":
		r.say(Agent, words(p.Message))
	case "event_msg error":
		r.say(Limit, words(p.Message))
	case "response_item function_call":
		r.call(p.CallID, p.Name, []byte(as[string](p.Arguments)))
	case "response_item custom_tool_call":
		r.call(p.CallID, p.Name, p.Input)
	case "response_item function_call_output", "response_item custom_tool_call_output":
		r.result(p.CallID, words(p.Output))
	}
}

// geminiKinds gives the kind of each type of Gemini CLI's messages.
var geminiKinds = map[string]Kind{"user": User, "gemini": Agent, "error": Limit}

func (r *reader) gemini(n node) {
	kind, known := geminiKinds[n.Type]
	if _, again := r.calls[n.ID]; known && !again && words(n.Content) != "" {
		r.calls[n.ID] = len(r.events)
		r.say(kind, words(n.Content))
	}
	for _, c := range n.ToolCalls {
		r.call(c.ID, c.Name, c.Args)
		for _, part := range as[[]node](c.Result) {
			if f := part.FunctionResponse; f != nil && f.Response != nil {
				r.result(c.ID, cmp.Or(words(f.Response.Output), words(f.Response.Error)))
			}
		}
	}
}

var (
	patched = regexp.MustCompile(`(?m)^\*\*\* (?:Add|Update) File: (.+)$`)
	status  = regexp.MustCompile(`(?im)^(?:exit code:?|process exited with code) (\d+)$\n?`)
	framing = regexp.MustCompile(`(?m)^(?:(?:Wall time|Chunk ID|Original token count|Process Group PGID): .*\n?|` +
		`Output:\s)`)
)

func (r *reader) call(id, tool string, input []byte) {
	if _, again := r.calls[id]; again {
		return
	}
	type step struct{ Content, Step, Description, Status string }
	args := as[struct {
		Command, Cmd string
		FilePath     string `json:"file_path"`
		Todos, Plan  []step
	}](input)
	e := Event{Kind: Tool, Text: tool + " " + cmp.Or(args.FilePath, as[string](input), string(input)), Pending: true}
	var list []string
	switch tool {
	case "Bash", "exec_command", "shell_command", "run_shell_command":
		e.Kind, e.Text = Command, cmp.Or(args.Command, args.Cmd)
	case "Edit", "MultiEdit", "Write", "replace", "write_file":
		e.Kind, e.Text = Edit, args.FilePath
	case "apply_patch":
		for _, m := range patched.FindAllStringSubmatch(as[string](input), -1) {
			list = append(list, m[1])
		}
		e.Kind, e.Text = Edit, strings.Join(list, ", ")
	case "TodoWrite", "update_plan", "write_todos":
		for _, s := range append(args.Todos, args.Plan...) {
			if s.Status != "completed" {
				list = append(list, cmp.Or(s.Content, s.Step, s.Description))
			}
		}
		e.Kind, e.Text = Todos, strings.Join(list, "\n")
	}
	r.calls[id] = len(r.events)
	r.events = append(r.events, e)
}

func (r *reader) result(id, output string) {
	i, ok := r.calls[id]
	if !ok {
		return
	}
	e := &r.events[i]
	e.Pending = false
	if isRefusal(output) {
		e.Refused = true
		_, reason, _ := strings.Cut(output, claudeReason)
		r.say(User, reason)
		return
	}
	if m := status.FindStringSubmatch(output); m != nil {
		e.Exit, _ = strconv.Atoi(m[1])
		output = strings.Replace(output, m[0], "", 1)
	}
	e.Output = strings.TrimSpace(framing.ReplaceAllString(output, ""))
}
