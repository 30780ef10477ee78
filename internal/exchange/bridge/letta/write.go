package letta

import (
	"fmt"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

const (
	system = "You go on with work that was handed over to you. " +
		"Your memory blocks hold the brief and the project's record."
	// inContext is about how many of the latest messages the agent starts with. It can search the rest.
	inContext = 40
)

type written struct {
	Metadata map[string]string `json:"metadata"`
	Agents   []writtenAgent    `json:"agents"`
	Blocks   []block           `json:"blocks"`
	// Letta needs these lists, if only empty.
	Groups  []string `json:"groups"`
	Files   []string `json:"files"`
	Sources []string `json:"sources"`
	Tools   []string `json:"tools"`
	Servers []string `json:"mcp_servers"`
	Created string   `json:"created_at,omitempty"`
}

type writtenAgent struct {
	ID        string           `json:"id"`
	Name      string           `json:"name"`
	Type      string           `json:"agent_type"`
	System    string           `json:"system"`
	Blocks    []string         `json:"block_ids"`
	Tools     []string         `json:"tool_ids"`
	InContext []string         `json:"in_context_message_ids"`
	Messages  []writtenMessage `json:"messages"`
}

type writtenMessage struct {
	ID      string              `json:"id"`
	Agent   string              `json:"agent_id"`
	Role    string              `json:"role"`
	Content []map[string]string `json:"content"`
	Time    string              `json:"created_at,omitempty"`
	Calls   []call              `json:"tool_calls,omitempty"`
	CallID  string              `json:"tool_call_id,omitempty"`
	Returns []toolReturn        `json:"tool_returns,omitempty"`
}

func wrote(head []byte) bool { return chat.Marked(head, `{"metadata":{"baton":`) }

// write names no model: whoever imports the file chooses one.
func write(v bridge.View) (out bridge.Output, err error) {
	a := writtenAgent{ID: "agent-0", Name: "baton", Type: "letta_v1_agent", System: system}
	a.add(writtenMessage{Role: "system"}, system)
	for _, m := range chat.Messages(v, &out) {
		a.addMessage(m)
	}
	a.InContext = a.startingContext()
	f := written{
		Metadata: map[string]string{"baton": chat.Mark},
		Blocks:   blocks(v, &out),
		Created:  chat.Stamp(v.Now),
	}
	for _, b := range f.Blocks {
		a.Blocks = append(a.Blocks, b.ID)
	}
	f.Agents = []writtenAgent{a}
	return chat.File(out, f)
}

// addMessage adds a message, and one more for each of its results.
func (a *writtenAgent) addMessage(m chat.Message) {
	said := writtenMessage{Role: "user", Time: chat.Stamp(m.Time)}
	if m.Role == chat.Agent {
		said.Role = "assistant"
	}
	for _, c := range m.Calls {
		f := function{Name: c.Name, Args: chat.JSON(string(c.Args))}
		said.Calls = append(said.Calls, call{ID: c.ID, Type: "function", Function: f})
	}
	a.add(said, m.Text)
	for _, r := range m.Results {
		returned := toolReturn{CallID: r.ID, Status: "success", Response: chat.JSON(r.Output)}
		if r.Outcome != "" {
			returned.Status = "error"
		}
		a.add(writtenMessage{Role: "tool", Time: said.Time, CallID: r.ID, Returns: []toolReturn{returned}}, r.Output)
	}
}

// startingContext returns the ids of the system message and of the latest messages.
func (a *writtenAgent) startingContext() []string {
	start := max(1, len(a.Messages)-inContext)
	for start > 1 && a.Messages[start].Role == "tool" { // a result needs its call
		start--
	}
	ids := []string{a.Messages[0].ID}
	for _, m := range a.Messages[start:] {
		ids = append(ids, m.ID)
	}
	return ids
}

func (a *writtenAgent) add(m writtenMessage, text string) {
	m.ID = fmt.Sprint("message-", len(a.Messages))
	m.Agent = a.ID
	if text != "" {
		m.Content = []map[string]string{{"type": "text", "text": text}}
	}
	a.Messages = append(a.Messages, m)
}
