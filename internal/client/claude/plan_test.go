package claude_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

const earlier = "0b0e7a52-1c3d-4e5f-8a9b-0c1d2e3f4a5b"

func start(t *testing.T) *transcript { return agenttest.Claude(t, t.TempDir(), clienttest.Project) }

func planPrompt(plan, path string) string {
	return "Implement the following plan:\n\n" + plan +
		"\n\nIf you need specific details from before exiting plan mode, read the full transcript at: " + path +
		"\n\nIf this plan can be split, use a team."
}

func TestAPlanWithAClearContext(t *testing.T) {
	const plan = "Add an index.\nUser feedback on this plan: none yet"
	marked := object{"origin": object{"kind": "auto-continuation"}, "planContent": plan}
	approved := []string{
		"plan: " + plan, "turn: Implement the following plan:\n\n" + plan + " (" + trail.ApprovedPlan + ")",
	}
	for _, folder := range []string{"/home/a b/.claude/projects/-shop/", `C:\Users\A B\.claude\projects\C--shop\`} {
		s := start(t).Message("user", planPrompt(plan, folder+earlier+".jsonl"), marked)
		clienttest.CheckOrigin(t, s.Path, "", earlier)
		clienttest.CheckSteps(t, s.Path, approved...)
	}

	t.Run("feedback in the text", func(t *testing.T) {
		s := start(t).Message("user", planPrompt(plan, "")+"\n\nUser feedback on this plan: keep the old one", marked)
		clienttest.CheckSteps(t, s.Path, append(approved, "turn: keep the old one")...)
	})
	t.Run("feedback in the record", func(t *testing.T) {
		s := start(t).Message("user", planPrompt(plan, ""), object{"planContent": plan, "planFeedback": "be quick"})
		clienttest.CheckSteps(t, s.Path, append(approved, "turn: be quick")...)
	})
	t.Run("after the last records of the planning", func(t *testing.T) {
		s := start(t).Result("a", rejection, true, nil).User("[Request interrupted by user for tool use]")
		s.User(planPrompt("# Index", "/p/"+earlier+".jsonl"))
		clienttest.CheckOrigin(t, s.Path, "", earlier)
	})
	t.Run("a session does not follow itself", func(t *testing.T) {
		s := start(t)
		clienttest.CheckOrigin(t, s.Message("user", planPrompt(plan, s.Path), marked).Path, "", "")
	})
}

func TestAForkNamesItsParent(t *testing.T) {
	s := start(t).Message("user", "go", object{"forkedFrom": object{"sessionId": earlier}}).Say("Done.").User("more")
	clienttest.CheckOrigin(t, s.Path, earlier, "")
}
