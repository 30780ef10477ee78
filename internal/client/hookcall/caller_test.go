package hookcall_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/hookcall"
)

type object = agenttest.Object

// membersOf returns the members by which each client's input differs from the others'.
func membersOf(id string) map[string]object {
	const stamp = "2027-01-31T09:00:00Z"
	return map[string]object{
		"claude":  {"session_id": id, "hook_event_name": "Stop", "permission_mode": "default"},
		"codex":   {"session_id": id, "hook_event_name": "Stop", "turn_id": "1", "model": "m"},
		"gemini":  {"session_id": id, "hook_event_name": "AfterAgent", "timestamp": stamp},
		"copilot": {"session_id": id, "timestamp": 1800000000000},
		"vscode":  {"session_id": id, "hook_event_name": "Stop", "timestamp": stamp},
		"cursor":  {"conversation_id": id, "hook_event_name": "stop", "cursor_version": "2.4.0"},
		"unknown": {"sent_at": stamp, "trace": object{"id": 1}},
	}
}

func TestMoreMembersDoNotChangeTheCaller(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	for name, s := range map[string]*agenttest.Transcript{
		"claude":  agenttest.Claude(t, home, dir),
		"codex":   agenttest.Codex(t, home, dir, nil),
		"gemini":  agenttest.Gemini(t, home, dir),
		"copilot": agenttest.Copilot(t, home, dir),
		"vscode":  agenttest.VSCode(t, home, dir),
		"cursor":  agenttest.Cursor(t, home, dir),
	} {
		s.User("go")
		client, _ := agent.Named(name)
		type evidence struct {
			what, path string
			env        agent.Env
		}
		const outer = "CLAUDECODE=1"
		all := []evidence{
			{"its path", s.Path, agent.Env{outer, "COPILOT_CLI=1"}},
			{"a path with no file yet", strings.Replace(s.Path, home, dir, 1), nil},
			{"its stored session", "", agent.Env{"HOME=" + home, outer}},
		}
		if client.SessionVar != "" {
			all = append(all, evidence{"its variable", "", agent.Env{client.SessionVar + "=" + s.ID, "COPILOT_CLI=1"}})
		}
		for _, e := range all {
			if name == "copilot" {
				e.env = append(e.env, "COPILOT_CLI=1")
			}
			for other, input := range membersOf(s.ID) {
				maps.Copy(input, membersOf(s.ID)[name])
				input["transcript_path"] = e.path
				data, _ := json.Marshal(input)
				in, err := hookcall.ReadInput(strings.NewReader(string(data)))
				if err != nil {
					t.Fatal(err)
				}
				for _, named := range append([]string{name}, client.Hooks.AlsoRuns...) {
					if got := hookcall.New(named, "Stop", in, e.env.Get); got.Client != name || got.Session != s.ID {
						t.Errorf("%s, known by %s, is taken for %s in a hook for %s with the members of %s",
							name, e.what, got.Client, named, other)
					}
				}
			}
		}
	}
}
