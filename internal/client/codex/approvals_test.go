package codex_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/codex"
)

func TestCheckCodexApprovals(t *testing.T) {
	w := clienttest.NewWorld(t, "shop/.codex/hooks.json", `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"lint"}]}]}}`)
	w.Init("codex")
	w.Expect("shop", "codex", "does not trust", "SessionStart")

	config := fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", w.Path("shop"))
	for i, key := range []string{"session_start:0", "user_prompt_submit:0", "pre_tool_use:0", "post_tool_use:0", "pre_compact:0", "stop:1", "subagent_start:0", "post_model_request:0"} {
		event, _, _ := strings.Cut(key, ":")
		config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", w.Path("shop/.codex/hooks.json")+":"+key+":0", codex.HookHash(event, "baton hook codex "+codex.HookEvents[i]))
	}
	w.Write("home/.codex/config.toml", config)
	w.Expect("shop", "codex")

	w.Write("linked/.git", "gitdir: "+w.Path("shop/.git/worktrees/linked")+"\n")
	w.Must(os.CopyFS(w.Path("linked/.codex"), os.DirFS(w.Path("shop/.codex"))))
	w.Expect("linked", "codex")

	w.Write("home/.codex/config.toml", strings.Replace(config, "sha256:", "sha256:0", 1)+"enabled = false\n[features]\nhooks = false\n")
	w.Expect("shop", "codex", "features.hooks", ": SessionStart, PostModelRequest;")

	w.Init("--remove")
	w.Write("home/.codex/config.toml", config)
	w.Expect("linked", "codex", "main checkout")
}
