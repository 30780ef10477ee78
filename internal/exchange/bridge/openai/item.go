package openai

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// An item is Python's or JavaScript's. Names match with or without their underscores, so
// call_id is callId too.
type item struct {
	Type      string         `json:"type"`
	Role      string         `json:"role"`
	Content   chat.Content   `json:"content"`
	ID        string         `json:"id"`
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Server    string         `json:"server_label"`
	Status    string         `json:"status"`
	Arguments jsontext.Value `json:"arguments"`
	Action    jsontext.Value `json:"action"`
	Output    jsontext.Value `json:"output"`
	Error     any            `json:"error"`
	Operation struct {
		Type string `json:"type"`
		Path string `json:"path"`
	} `json:"operation"`
	Encrypted any `json:"__enc__"`
}

func (it item) message(left *bridge.Omitted) (m chat.Message) {
	id := cmp.Or(it.CallID, it.ID)
	switch kind := strings.ToLower(it.Type); kind {
	case "", "message":
		return it.words(left)
	case "function_call":
		m.Calls = []chat.Call{{ID: id, Name: it.Name, Args: it.Arguments}}
	case "shell_call", "local_shell_call":
		m.Calls = []chat.Call{{ID: id, Name: "shell", Args: it.Action}}
	case "apply_patch_call":
		args := chat.JSON(map[string]string{"path": it.Operation.Path})
		m.Calls = []chat.Call{{ID: id, Name: it.Operation.Type, Args: args}}
	case "mcp_call": // the model's server made it, so it comes with its result
		m.Calls = []chat.Call{{ID: id, Name: it.Server + "__" + it.Name, Args: it.Arguments}}
		if it.Error != nil || it.Output.Kind() == '"' {
			m.Results = []chat.Result{it.result(id, left)}
		}
	case "function_call_output", "function_call_result", "local_shell_call_output", "apply_patch_call_output":
		m.Results = []chat.Result{it.result(id, left)}
	case "shell_call_output":
		m.Results = []chat.Result{it.shellResult(id)}
	case "reasoning":
		left.Omit(1, chat.Reasoning)
	default:
		left.Omit(1, chat.Named("items of the type", it.Type))
		m.Working = strings.HasSuffix(kind, "_call")
	}
	return m
}

func (it item) words(left *bridge.Omitted) chat.Message {
	said := it.Content.Text(left)
	switch role := strings.ToLower(it.Role); {
	case role == "system", role == "developer":
		return chat.Message{Role: chat.System}
	case role == "user":
		return chat.Message{Role: chat.Person, Text: said}
	case role != "assistant":
		left.Omit(1, chat.Named("messages with the role", it.Role))
		return chat.Message{}
	case strings.Contains(said, "<CONVERSATION HISTORY>"): // what a handoff makes of earlier items
		return chat.Message{Role: chat.Summary, Text: said}
	}
	return chat.Message{Text: said}
}

// result knows the SDK's own words for a tool that raised an error, or was refused.
func (it item) result(id string, left *bridge.Omitted) chat.Result {
	r := chat.Result{ID: id, Output: chat.Output(it.Output, left)}
	raised := strings.HasPrefix(r.Output, "An error occurred while running the tool")
	r.Outcome = chat.FailedIf(raised || it.Error != nil || it.Status == "failed")
	if strings.HasPrefix(r.Output, "Tool execution was not approved") {
		r.Outcome = trail.Rejected
	}
	return r
}

// shellResult has the status of the first command that failed.
func (it item) shellResult(id string) chat.Result {
	var runs []struct {
		Stdout  string `json:"stdout"`
		Stderr  string `json:"stderr"`
		Outcome struct {
			Type   string `json:"type"`
			Python *int   `json:"exit_code"`
			JS     *int   `json:"exitCode"`
		} `json:"outcome"`
	}
	jsonl.Decode(it.Output, &runs)
	r := chat.Result{ID: id}
	for _, run := range runs {
		exit := cmp.Or(run.Outcome.Python, run.Outcome.JS, new(trail.ExitUnknown))
		if run.Outcome.Type == "timeout" {
			exit = new(124) // as timeout(1) reports it
		}
		r.Output += run.Stdout + "\n" + run.Stderr + "\n"
		if r.Exit == nil || *r.Exit == 0 {
			r.Exit = exit
		}
	}
	return r
}
