package claude_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
)

func TestClaudeGoals(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project)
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
	clienttest.CheckSteps(t, s.Path, "goal: make it fast", "reply: Profiling.", "goal: make it right")
	clienttest.CheckPieces(t, s)
}

func TestAGoalThatWasClearedIsNotOpen(t *testing.T) {
	s := start(t).User("<command-name>/goal</command-name><command-args>ship</command-args>").Edit("a.go")
	s.User("<command-name>/goal</command-name><command-args>clear</command-args>")
	s.User("<local-command-stdout>Goal cleared: ship</local-command-stdout>")
	clienttest.CheckSteps(t, s.Path, "goal: ship", "edit:", "stop:")
}
