// Package atif reads and writes trajectories in the Agent Trajectory Interchange Format.
package atif

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// Format is ATIF's, in its versions 1.x.
var Format = bridge.Format{Name: "atif", Looks: looks, Read: read, Write: write, Wrote: wrote}

func looks(_ context.Context, s *bridge.Source) bool {
	head := strings.ToLower(s.Head())
	return s.Has("schema_version") && strings.Contains(head, `"atif-v`) ||
		s.Has("steps") && strings.Contains(head, `"step_id"`)
}

type trajectory struct {
	Version   string           `json:"schema_version"`
	Session   string           `json:"session_id"`
	ID        string           `json:"trajectory_id"`
	Steps     []step           `json:"steps"`
	Continued string           `json:"continued_trajectory_ref"`
	Subagents []jsontext.Value `json:"subagent_trajectories"`
	Extra     extra            `json:"extra"`
}

type extra struct {
	Entries []string `json:"baton_entries"`
}

type step struct {
	Source      string       `json:"source"`
	Time        string       `json:"timestamp"`
	Message     chat.Content `json:"message"`
	Reasoning   string       `json:"reasoning_content"`
	Copied      bool         `json:"is_copied_context"`
	Calls       []call       `json:"tool_calls"`
	Observation struct {
		Results []struct {
			Call      string           `json:"source_call_id"`
			Content   chat.Content     `json:"content"`
			Subagents []jsontext.Value `json:"subagent_trajectory_ref"`
		} `json:"results"`
	} `json:"observation"`
	Extra struct {
		Context struct {
			Type string `json:"type"`
		} `json:"context_management"`
	} `json:"extra"`
}

type call struct {
	ID   string         `json:"tool_call_id"`
	Name string         `json:"function_name"`
	Args jsontext.Value `json:"arguments"`
}

// roles are by the source of a step.
var roles = map[string]chat.Role{"user": chat.Person, "agent": chat.Agent, "system": chat.System}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	var t trajectory
	if err := s.JSON(&t); err != nil {
		return err
	}
	if !strings.HasPrefix(strings.ToLower(t.Version), "atif-v1.") {
		return s.Invalidf("%s; this baton reads ATIF-v1.x", chat.Named("its schema_version is", t.Version))
	}
	if t.Steps == nil {
		return s.Invalidf("it has no steps")
	}
	log := chat.New(state, cmp.Or(t.ID, t.Session))
	for i, st := range t.Steps {
		role, ok := roles[strings.ToLower(st.Source)]
		switch {
		case !ok:
			return s.Invalidf("the source of step %d is not user, agent or system", i+1)
		case st.Copied:
			state.Omit(1, "steps copied from an earlier trajectory")
		default:
			log.Add(st.message(role, state))
		}
	}
	chat.AddOnlyEntries(state, t.Extra.Entries)
	state.Omit(len(t.Subagents), "subagents' trajectories")
	state.OmitIf(t.Continued != "", "continuations in another file")
	return nil
}

func (st step) message(role chat.Role, state *bridge.State) chat.Message {
	m := chat.Message{Role: role, Time: state.Time(st.Time), Text: st.Message.Text(&state.Omitted)}
	state.OmitIf(st.Reasoning != "", chat.Reasoning)
	for _, c := range st.Calls {
		m.Calls = append(m.Calls, chat.Call(c))
	}
	var said []string
	for i, r := range st.Observation.Results {
		state.Omit(len(r.Subagents), "references to subagents' trajectories")
		output := r.Content.Text(&state.Omitted)
		switch {
		case r.Call != "": // it names its call
		case len(st.Calls) == len(st.Observation.Results):
			r.Call = st.Calls[i].ID
		case len(st.Calls) > 0: // one screen for several commands tells at most how the last ended
			r.Call = st.Calls[len(st.Calls)-1].ID
		default:
			said = append(said, output)
			continue
		}
		m.Results = append(m.Results, chat.Result{ID: r.Call, Output: output})
	}
	if role == chat.System && strings.EqualFold(st.Extra.Context.Type, "compaction") {
		m.Role = chat.Summary
		m.Text = cmp.Or(strings.Join(said, "\n"), m.Text)
	} else {
		state.Omit(len(said), "observations that answer no call")
	}
	return m
}
