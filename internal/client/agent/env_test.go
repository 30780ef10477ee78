package agent_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent"
)

func TestAClientThatImitatesAnotherIsNotTakenForIt(t *testing.T) {
	for want, env := range map[string]agent.Env{
		"copilot": {"CLAUDECODE=1", "GEMINI_CLI=1", "COPILOT_CLI=1"},
		"cursor":  {"CLAUDECODE=1", "CODEX_SANDBOX=1", "CURSOR_AGENT=1"},
		"codex":   {"CLAUDECODE=1", "CODEX_THREAD_ID=t"},
		"claude":  {"AI_AGENT=1", "CLAUDECODE=1"},
		"agent":   {"AI_AGENT=1"},
		"":        {"CLAUDECODE=1", "CLAUDECODE="},
	} {
		if got, _ := env.Caller(); got != want {
			t.Errorf("%v is taken for %q, want %q", env, got, want)
		}
	}
}
