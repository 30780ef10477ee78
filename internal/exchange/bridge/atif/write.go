package atif

import (
	"cmp"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// ATIF's own reader refuses members that it does not know, so baton's go in notes and extra.
type written struct {
	Notes   string            `json:"notes"`
	Version string            `json:"schema_version"`
	Session string            `json:"session_id"`
	Agent   map[string]string `json:"agent"`
	Steps   []writtenStep     `json:"steps"`
	Extra   extra             `json:"extra"`
}

type writtenStep struct {
	ID          int    `json:"step_id"`
	Time        string `json:"timestamp,omitempty"`
	Source      string `json:"source"`
	Message     string `json:"message"`
	Calls       []call `json:"tool_calls,omitempty"`
	Observation struct {
		Results []map[string]string `json:"results"`
	} `json:"observation,omitzero"`
}

func write(v bridge.View) (out bridge.Output, err error) {
	t := written{
		Notes:   chat.Mark,
		Version: "ATIF-v1.8",
		Session: cmp.Or(string(v.Task.ID), "project"),
		Agent:   map[string]string{"name": "baton", "version": "1"},
		Extra:   extra{Entries: chat.Entries(v, &out)},
	}
	for i, m := range append(chat.Messages(v, &out), chat.Brief(v)) {
		st := writtenStep{ID: i + 1, Time: chat.Stamp(m.Time), Source: sourceOf(m.Role), Message: m.Text}
		for j, c := range m.Calls {
			st.Calls = append(st.Calls, call(c))
			result := map[string]string{"source_call_id": c.ID, "content": m.Results[j].Output}
			st.Observation.Results = append(st.Observation.Results, result)
		}
		t.Steps = append(t.Steps, st)
	}
	return chat.File(out, t)
}

func wrote(head []byte) bool { return chat.Marked(head, `{"notes":`) }

func sourceOf(role chat.Role) string {
	switch role {
	case chat.Person:
		return "user"
	case chat.Agent:
		return "agent"
	}
	return "system"
}
