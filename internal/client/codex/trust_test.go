package codex

import "testing"

// The hash is the one that Codex 0.177.3 lists for the hook. If this fails because
// a command changed, every user of Codex will have to approve the hooks again.
func TestCodexHashOfAHook(t *testing.T) {
	if got := hookHash("pre_tool_use", "baton hook codex PreToolUse"); got != "sha256:7a01bb19daf4c67881c58ba759ef6f0693cd3096ce1ec37c2a8b576734937c7b" {
		t.Error(got)
	}
}
