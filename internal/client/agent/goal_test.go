package agent_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

func TestClaudeGoals(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project)
	command := func(name, args, output string) {
		s.User("<command-name>/" + name + "</command-name>\n<command-args>" + args + "</command-args>")
		s.User("<local-command-stdout>" + output + "</local-command-stdout>")
	}
	status := object{"type": "attachment", "attachment": object{"type": "goal_status", "condition": "make it fast"}}
	systemRecord := func(objective string) {
		s.Record(object{
			"type": "system", "subtype": "local_command", "commandRun": object{"command": "goal", "args": objective},
			"content": "<local-command-stdout>Goal set: " + objective + "</local-command-stdout>",
		})
	}
	command("goal", "make it fast", "Goal set: make it fast")
	systemRecord("make it fast")
	command("model", "", "Set model")
	s.Record(status).Say("Profiling.").Record(status)
	command("goal", "", "Goal active: make it fast")
	command("goal", "clear", "Goal cleared: make it fast")
	command("goal", "one that is too long", "Goal condition is limited to 4000 characters")
	systemRecord("make it right")
	checkSteps(t, s.Path, "goal: make it fast", "reply: Profiling.", "goal: make it right")
	checkPieces(t, s)
}

func TestCodexGoals(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), project, nil)
	update := func(objective, status string) *transcript {
		return s.Event(object{"type": "thread_goal_updated", "goal": object{"objective": objective, "status": status}})
	}
	update("make it fast", "active")
	s.Item(asUser(`<codex_internal_context source="goal">Go on.</codex_internal_context>`))
	update("make it fast", "active").Say("Profiling.")
	update("make it fast", "paused")
	update("make it fast", "active")
	update("make it fast", "complete")
	update("make it fast", "complete")
	update("make it fast", "active").User("make it fast").User("/goal clear").User("/goal make it right")
	update("make it right", "active")
	s.Call("c", "create_goal", object{"objective": "the agent's own"})
	update("the agent's own", "active")
	update("the agent's own", "active")
	checkSteps(t, s.Path, "goal: make it fast", "reply: Profiling.", "goal: make it fast", "goal: make it right")
	checkPieces(t, s)
}
