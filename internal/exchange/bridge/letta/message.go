package letta

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

type message struct {
	Role    string       `json:"role"`
	Content chat.Content `json:"content"`
	Time    string       `json:"created_at"`
	Sender  string       `json:"sender_id"`
	Calls   []call       `json:"tool_calls"`
	CallID  string       `json:"tool_call_id"`
	Returns []toolReturn `json:"tool_returns"`
}

type call struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name string         `json:"name"`
	Args jsontext.Value `json:"arguments"`
}

type toolReturn struct {
	CallID   string         `json:"tool_call_id"`
	Status   string         `json:"status"`
	Response jsontext.Value `json:"func_response"`
}

// A wrapper is the JSON in which Letta gives the model an event, a user's words or a result.
type wrapper struct {
	Type    string         `json:"type"`
	Status  string         `json:"status"`
	Time    string         `json:"time"`
	Message jsontext.Value `json:"message"`
}

// unwrap returns a zero wrapper and the text itself, if that is in none.
func unwrap(text string, state *bridge.State) (w wrapper, inner string) {
	if jsonl.TooDeep([]byte(text)) || !jsonl.Decode([]byte(text), &w) || w.Time == "" || w.Type+w.Status == "" {
		return wrapper{}, text
	}
	return w, chat.Output(w.Message, &state.Omitted)
}

// neutral returns what a message says. spoken holds the ids of the calls that were replies.
func (m message) neutral(a agent, spoken map[string]bool, state *bridge.State) []chat.Message {
	out := chat.Message{Time: state.Time(m.Time), Text: m.Content.Text(&state.Omitted)}
	switch strings.ToLower(strings.TrimSpace(m.Role)) {
	case "system":
		out.Role = chat.System
	case "summary":
		out.Role = chat.Summary
		_, out.Text = unwrap(out.Text, state)
	case "user":
		out.Role, out.Text = m.given(out.Text, state)
	case "assistant", "approval": // a call that needs permission has the second role
		return m.said(out, a, spoken, state)
	case "tool":
		out.Results = m.results(out.Text, spoken, state)
		out.Text = ""
	default:
		state.Omit(1, chat.Named("messages with the role", m.Role))
		return nil
	}
	return []chat.Message{out}
}

// given tells a person's words from the rest of what has the role "user".
func (m message) given(text string, state *bridge.State) (chat.Role, string) {
	w, text := unwrap(text, state)
	switch {
	case w.Type == "system_alert" && strings.Contains(text, "is a summary of"):
		return chat.Summary, text
	case w.Type == "system_alert", w.Type == "heartbeat", w.Type == "login":
		return chat.System, ""
	case w.Type != "" && w.Type != "user_message",
		strings.HasPrefix(m.Sender, "agent-"),
		strings.HasPrefix(text, "[Incoming message from"):
		return chat.Other, text
	}
	return chat.Person, text
}

// said takes send_message for what it is, the agent's reply. The text of an agent that
// speaks that way is its inner monologue.
func (m message) said(work chat.Message, a agent, spoken map[string]bool, state *bridge.State) []chat.Message {
	var replies []chat.Message
	for _, given := range m.Calls {
		c := chat.Call{ID: given.ID, Name: given.Function.Name, Args: given.Function.Args}
		spoken[c.ID] = c.Name == "send_message"
		if spoken[c.ID] {
			replies = append(replies, chat.Message{Text: c.Arg("message")})
		} else {
			work.Calls = append(work.Calls, c)
		}
	}
	isMonologue := replies != nil || work.Calls != nil && strings.HasPrefix(a.Type, "memgpt")
	if isMonologue && work.Text != "" {
		work.Text = ""
		state.Omit(1, chat.Reasoning)
	}
	return append([]chat.Message{work}, replies...)
}

func (m message) results(text string, spoken map[string]bool, state *bridge.State) (list []chat.Result) {
	returns := m.Returns
	if len(returns) == 0 {
		returns = []toolReturn{{}}
	}
	for _, r := range returns {
		output := text
		if r.CallID == "" { // older files have the id and the text on the message
			r.CallID = m.CallID
		} else if r.Response.Kind() == '"' || r.Response.Kind() == '[' {
			output = chat.Output(r.Response, &state.Omitted)
		}
		w, output := unwrap(output, state)
		failed := strings.EqualFold(r.Status, "error") || w.Status == "Failed"
		result := chat.Result{ID: r.CallID, Output: output, Outcome: chat.FailedIf(failed)}
		if failed && strings.Contains(output, "request to call tool denied") {
			result.Outcome = trail.Rejected
		}
		if !spoken[r.CallID] {
			list = append(list, result)
		}
	}
	return list
}
