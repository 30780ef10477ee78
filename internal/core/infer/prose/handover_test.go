package prose_test

import (
	"testing"

	"github.com/baton/baton/internal/core/infer/prose"
)

func TestOnlyPasses(t *testing.T) {
	for want, turns := range map[bool][]string{
		true: {
			"/baton:pass", "/baton:pass codex", "$baton:pass claude code", "/mcp__baton__pass gemini", "/pass --agent=codex",
			"Hand this off to Codex.", "ok, hand over to claude code please", "pass this session to another agent",
		},
		false: {
			"pass", "/password reset", "pass it to render", "hand the buffer to codex()", "make the tests pass",
			"/baton:pass codex and never touch payments", "Hand this off to Codex, and keep the index",
		},
	} {
		for _, turn := range turns {
			if prose.OnlyPasses(turn) != want {
				t.Errorf("%q: want %v", turn, want)
			}
		}
	}
}

func TestPullingIsAGoAhead(t *testing.T) {
	for want, turns := range map[bool][]string{
		true:  {"/baton:pull", "$baton:pull claude", "Pick up where Codex stopped.", "take over from claude code"},
		false: {"pull main", "/pull-request 12", "pick up where Codex stopped, but skip the docs", "continue from line 12"},
	} {
		for _, turn := range turns {
			if prose.IsGoAhead(turn) != want {
				t.Errorf("%q: want %v", turn, want)
			}
		}
	}
}
