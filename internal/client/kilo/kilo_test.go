package kilo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
)

type object = agenttest.Object

func TestItIsNotTakenForOpencode(t *testing.T) {
	if client, _ := (agent.Env{"AGENT=1", "OPENCODE=1", "KILO=1"}).Caller(); client != "kilo" {
		t.Errorf("its commands are taken for those of %q", client)
	}
	wantClient := func(path, want string) {
		t.Helper()
		if s, err := agent.Identify(path); err != nil || s.Client != want {
			t.Errorf("%s is taken for %q's, not %q's; error %v", path, s.Client, want, err)
		}
	}
	s := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User("go")
	wantClient(s.Path, "opencode")
	wantClient(s.Exec(`CREATE TABLE kilo_board (id text)`).Path, "kilo")

	for version, client := range map[string]string{"1.19.5": "opencode", "7.7.9": "kilo"} {
		path := filepath.Join(t.TempDir(), "export.json")
		export := fmt.Sprintf(`{"info":{"id":"ses_1","directory":"/shop","version":%q},"messages":[]}`, version)
		if err := os.WriteFile(path, []byte(export), 0o600); err != nil {
			t.Fatal(err)
		}
		wantClient(path, client)
	}
}

func TestWhatItWritesInOthersNames(t *testing.T) {
	const plan = "Plan file: p.md\nRead this file first and treat it as the plan."
	s := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User(plan)
	s.User("You are Kilo Code, an expert code reviewer.\n\n## User Input\n\nstaged\n\n---\n\n## Interpreting it")
	s.Message("user", nil).Part(object{"type": "text", "text": "/goal green", "ignored": true})
	s.Message("assistant", object{"time": object{"completed": 1}}).Part(object{"type": "text", "text": "Goal active. It goes on."})
	s.Part(object{"type": "tool", "tool": "background_process", "state": object{
		"status": "completed", "input": object{"action": "start", "command": "npm start"},
	}})
	clienttest.CheckSteps(t, s.Path, "turn: "+plan+" (the agent's plan, which the user approved)",
		"turn: /review staged", "goal: green", "command: npm start")
}
