// Package autogen reads the state that AutoGen's agents and teams save, and writes an agent's.
package autogen

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// Format is that of save_state in AutoGen AgentChat 0.4 and later, as JSON.
var Format = bridge.Format{Name: "autogen", Looks: looks, Read: read, Write: write, Wrote: wrote}

// repr matches a state that was printed as a Python value, and not saved as JSON.
var repr = pattern.Lazy(`(?s)\A\s*\{\s*'(.*')?(agent_states|llm_context|inner_team_state)'\s*:`)

func looks(_ context.Context, s *bridge.Source) bool {
	for _, name := range s.Names() {
		switch name {
		case "agent_states", "agent_state", "llm_context", "message_thread", "inner_team_state":
			return true
		}
	}
	return repr().MatchString(s.Head())
}

// saved is any of the states. Its members tell which.
type saved struct {
	Type    string           `json:"type"`
	Members map[string]saved `json:"agent_states"`
	Agent   *saved           `json:"agent_state"`
	Inner   *saved           `json:"inner_team_state"`
	Context *struct {
		Messages []message `json:"messages"`
	} `json:"llm_context"`
	Thread  []message `json:"message_thread"`
	Task    string    `json:"task"`
	Facts   string    `json:"facts"`
	Plan    string    `json:"plan"`
	Entries []string  `json:"baton_entries"`
}

// A message is one of a model's context or of a team's thread.
type message struct {
	Type    string         `json:"type"`
	Source  string         `json:"source,omitempty"`
	Content jsontext.Value `json:"content"`
	Thought string         `json:"thought,omitempty"`
	Time    string         `json:"created_at,omitempty"`
}

type call struct {
	ID   string         `json:"id"`
	Name string         `json:"name"`
	Args jsontext.Value `json:"arguments"`
}

type result struct {
	ID      string `json:"call_id"`
	Name    string `json:"name"`
	Content string `json:"content"`
	IsError bool   `json:"is_error"`
}

type reader struct {
	source *bridge.Source
	*bridge.State
	asked string // the member that last asked its person for input
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	if repr().MatchString(s.Head()) {
		return s.Invalidf("it is a Python repr, as str() and print() give, and not JSON; " +
			"save it with json.dump(await team.save_state(), file, default=str)")
	}
	var top saved
	if err := s.JSON(&top); err != nil {
		return err
	}
	chat.AddOnlyEntries(state, top.Entries)
	return (&reader{source: s, State: state}).state(top)
}

func (r *reader) state(s saved) error {
	switch inner := cmp.Or(s.Agent, s.Inner); {
	case inner != nil:
		return r.state(*inner)
	case s.Context != nil:
		return r.messages(s.Context.Messages)
	case s.Thread != nil:
		r.ledger(s)
		return r.messages(s.Thread)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Members)) {
		if manager := s.Members[name]; manager.Thread != nil {
			r.Omit(len(s.Members)-1, "members' own states, beside the team's thread")
			return r.state(manager)
		}
	}
	return r.source.Invalidf("it has no llm_context, and no manager with a message_thread; " +
		"save the state of a team or an AssistantAgent")
}

// ledger adds what a planning orchestrator keeps beside its thread.
func (r *reader) ledger(s saved) {
	entries := []ledger.Entry{
		{Kind: ledger.Goal, Text: s.Task},
		{Kind: ledger.Note, Text: s.Facts},
		{Kind: ledger.Todo, Text: s.Plan},
	}
	for _, e := range entries {
		if e.Text != "" {
			r.Add(bridge.Item{Entry: e, InTask: true})
		}
	}
}

func (r *reader) messages(list []message) error {
	log := chat.New(r.State, "")
	for i, m := range list {
		neutral, err := r.message(m)
		if err != nil {
			return r.source.Invalidf("the content of message %d is not what its type holds", i+1)
		}
		neutral.Time = r.Time(m.Time)
		log.Add(neutral)
	}
	return nil
}

func (r *reader) message(m message) (out chat.Message, err error) {
	r.OmitIf(m.Thought != "", chat.Reasoning)
	switch kind := strings.ToLower(m.Type); {
	case kind == "toolcallrequestevent", kind == "assistantmessage" && m.Content.Kind() == '[':
		var calls []call
		err = r.source.Decode(string(m.Content), 1, &calls)
		for _, c := range calls {
			out.Calls = append(out.Calls, chat.Call(c))
		}
	case kind == "toolcallexecutionevent", kind == "functionexecutionresultmessage":
		var results []result
		err = r.source.Decode(string(m.Content), 1, &results)
		for _, res := range results {
			outcome := chat.FailedIf(res.IsError)
			out.Results = append(out.Results, chat.Result{ID: res.ID, Output: res.Content, Outcome: outcome})
		}
	case kind == "thoughtevent":
		r.Omit(1, chat.Reasoning)
	case kind == "userinputrequestedevent":
		r.asked = m.Source
	case strings.HasPrefix(kind, "structuredmessage"):
		return r.words(m, jsonl.Compact(m.Content)), nil
	case strings.HasSuffix(kind, "message"):
		var content chat.Content
		err = r.source.Decode(string(m.Content), 1, &content)
		return r.words(m, content.Text(&r.Omitted)), err
	default:
		r.Omit(1, chat.Named("events of the type", m.Type))
	}
	return out, err
}

// words returns a message of text. Its source tells whose it is: its type does not, since an agent
// is given its teammates' words as a user's.
func (r *reader) words(m message, said string) chat.Message {
	switch kind := strings.ToLower(m.Type); {
	case kind == "systemmessage":
		return chat.Message{Role: chat.System}
	case kind == "assistantmessage", said == "":
		return chat.Message{Text: said}
	case chat.IsUser(m.Source), m.Source != "" && m.Source == r.asked:
		return chat.Message{Role: chat.Person, Text: said}
	case m.Source != ownSource && m.Source != "":
		said = m.Source + ": " + said
	}
	if strings.EqualFold(m.Type, "UserMessage") {
		return chat.Message{Role: chat.Other, Text: said}
	}
	return chat.Message{Text: said}
}
