package autogen

import (
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// ownSource is the source of the messages that are neither the user's nor the agent's.
const ownSource = "baton"

// written is an AssistantAgentState, whose reader passes over the members that it does not know.
type written struct {
	Mark    string               `json:"baton"`
	Type    string               `json:"type"`
	Version string               `json:"version"`
	Context map[string][]message `json:"llm_context"`
	Entries []string             `json:"baton_entries"`
}

func wrote(head []byte) bool { return chat.Marked(head, `{"baton":`) }

func write(v bridge.View) (out bridge.Output, err error) {
	var list []message
	for _, m := range append(chat.Messages(v, &out), chat.Brief(v)) {
		switch {
		case m.Role == chat.Person:
			list = append(list, message{Type: "UserMessage", Source: "user", Content: chat.JSON(m.Text)})
		case m.Role != chat.Agent: // some models take a system message only at the start
			list = append(list, message{Type: "UserMessage", Source: ownSource, Content: chat.JSON(m.Text)})
		case m.Calls == nil:
			list = append(list, message{Type: "AssistantMessage", Source: "assistant", Content: chat.JSON(m.Text)})
		default:
			list = append(list, work(m)...)
		}
	}
	state := written{
		Mark:    chat.Mark,
		Type:    "AssistantAgentState",
		Version: "1.0.0",
		Context: map[string][]message{"messages": list},
		Entries: chat.Entries(v, &out),
	}
	return chat.File(out, state)
}

// work returns the two messages of an agent's calls and their results.
func work(m chat.Message) []message {
	var calls []call
	var results []result
	for i, c := range m.Calls {
		r := m.Results[i]
		calls = append(calls, call{ID: c.ID, Name: c.Name, Args: chat.JSON(string(c.Args))})
		results = append(results, result{ID: c.ID, Name: c.Name, Content: r.Output, IsError: r.Outcome != ""})
	}
	return []message{
		{Type: "AssistantMessage", Source: "assistant", Content: chat.JSON(calls), Thought: m.Text},
		{Type: "FunctionExecutionResultMessage", Content: chat.JSON(results)},
	}
}
