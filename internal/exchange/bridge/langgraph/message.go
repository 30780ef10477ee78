package langgraph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// A message is one of LangChain's classes, or the plain object that may be given for one.
type message struct {
	Name    string         `json:"name"`
	Content jsontext.Value `json:"content"`
	Calls   []struct {
		ID       string         `json:"id"`
		Name     string         `json:"name"`
		Args     jsontext.Value `json:"args"`
		Function struct {
			Name string         `json:"name"`
			Args jsontext.Value `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
	Invalid []struct{} `json:"invalid_tool_calls"`
	CallID  string     `json:"tool_call_id"`
	Status  string     `json:"status"`
	More    struct {
		Source string `json:"lc_source"`
	} `json:"additional_kwargs"`
}

// fields returns the fields of a message, also if it is given as a text or as a role and a text.
func fields(v any) map[string]any {
	switch v := v.(type) {
	case map[string]any:
		return v
	case string:
		return map[string]any{"role": "user", "content": v}
	case []any:
		if len(v) == 2 {
			return map[string]any{"role": v[0], "content": v[1]}
		}
	}
	return nil
}

// role returns "human" for HumanMessage, HumanMessageChunk and "human" alike.
func role(m map[string]any) string {
	given, _ := m["role"].(string)
	class, _ := m["type"].(string)
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(cmp.Or(given, class)), "chunk"), "message")
}

func isSpeaker(role string) bool {
	return slices.Contains([]string{"human", "user", "ai", "assistant", "system"}, role)
}

// isMessages reports whether a channel's value is a conversation.
func isMessages(v any) bool {
	list, _ := v.([]any)
	return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool {
		m, _ := item.(map[string]any)
		return m["content"] == nil || !isSpeaker(role(m)) && role(m) != "tool"
	})
}

func (m message) neutral(role string, left *bridge.Omitted) (out chat.Message) {
	said := chat.Output(m.Content, left)
	switch role {
	case "human", "user":
		out = chat.Message{Role: chat.Person, Text: said}
		if m.More.Source == "summarization" {
			out.Role = chat.Summary
		} else if m.Name != "" && !chat.IsUser(m.Name) { // how one agent reports to another
			out = chat.Message{Role: chat.Other, Text: m.Name + ": " + said}
		}
	case "ai", "assistant":
		out = chat.Message{Text: said, Working: len(m.Invalid) > 0}
		left.Omit(len(m.Invalid), "calls that the model garbled")
		for _, c := range m.Calls {
			if c.Name == "" {
				c.Name, c.Args = c.Function.Name, c.Function.Args
			}
			out.Calls = append(out.Calls, chat.Call{ID: c.ID, Name: c.Name, Args: c.Args})
		}
	case "tool":
		out.Results = []chat.Result{{ID: m.CallID, Output: said, Outcome: chat.FailedIf(m.Status == "error")}}
	case "system", "developer":
		out.Role = chat.System
	default:
		left.Omit(1, chat.Named("messages with the role", role))
	}
	return out
}

const (
	overwrite = "__overwrite__"
	removeAll = "__remove_all__"
)

// A history is a channel of messages, to which writes are applied as LangGraph's own reducer does.
type history struct {
	list []any          // nil where one was removed
	at   map[string]int // places in list, by id
}

func (h *history) apply(write any) {
	if m, _ := write.(map[string]any); m != nil {
		if v, ok := m[overwrite]; ok {
			*h = history{}
			write = v
		} else if m["type"] == overwrite {
			*h = history{}
			write = m["value"]
		}
	}
	list, isList := write.([]any)
	if isPair(list) || !isList && write != nil {
		list = []any{write}
	}
	for _, v := range list {
		h.put(v)
	}
}

// isPair reports whether a list is Python's tuple of a role and a text.
func isPair(list []any) bool {
	if len(list) != 2 {
		return false
	}
	role, _ := list[0].(string)
	return isSpeaker(role)
}

func (h *history) put(v any) {
	id, _ := fields(v)["id"].(string)
	i, known := h.at[id]
	switch removes := role(fields(v)) == "remove"; {
	case removes && id == removeAll:
		*h = history{}
	case removes && known:
		h.list[i] = nil
		delete(h.at, id)
	case removes:
	case known:
		h.list[i] = v
	default:
		h.list = append(h.list, v)
		if h.at == nil {
			h.at = map[string]int{}
		}
		if id != "" {
			h.at[id] = len(h.list) - 1
		}
	}
}
