package hooks_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/arrival"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/hooks"
)

func TestABriefThatWaitsGoesWithOnePrompt(t *testing.T) {
	for name, resumed := range map[string]bool{"a new session": false, "one that had a brief before": true} {
		t.Run(name, func(t *testing.T) {
			p := opstest.NewProject(t)
			kimi := opstest.HookedSession{Project: p, Transcript: agenttest.Kimi(t, p.Home, p.Dir), Client: "kimi"}
			if resumed {
				kimi.On(hooks.OnPrompt)
			}
			p.Claude().User("Make /orders fast, and leave payments/ alone").Limit()
			h := p.Pass(handoff.PassOptions{})
			opstest.Must(arrival.LeaveBrief(p.Person(), h.Ref, h.Text))

			kimi.Env = []string{"BATON_HANDOFF=" + h.Ref}
			told := kimi.On(hooks.OnPrompt)
			if !strings.Contains(told, h.Text) || strings.Count(told, "# Handoff") != 1 {
				t.Errorf("its first prompt comes with:\n%s", told)
			}
			p.Expect(kimi.On(hooks.OnPrompt), "!# Handoff")
		})
	}
}
