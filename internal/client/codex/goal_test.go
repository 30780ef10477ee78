package codex_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
)

func TestCodexGoals(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil)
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
	clienttest.CheckSteps(t, s.Path, "goal: make it fast", "reply: Profiling.", "goal: make it fast", "stop:",
		"goal: make it right")
	clienttest.CheckPieces(t, s)
}
