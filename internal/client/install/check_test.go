package install

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// expect checks that a client has one problem for each phrase, in its text or its fix.
func (w world) expect(root, client string, phrases ...string) Wiring {
	w.Helper()
	all := Check(w.path("home"), w.getenv, w.path(root))
	got := all[slices.IndexFunc(all, func(each Wiring) bool { return each.Client == client })]
	if !slices.EqualFunc(got.Problems, phrases, func(p Problem, phrase string) bool { return p.Fix != "" && strings.Contains(p.Text+"; "+p.Fix, phrase) }) {
		w.Errorf("%s has %q, want %q", client, got.Problems, phrases)
	}
	return got
}

func TestCheckFiles(t *testing.T) {
	w := newWorld(t, "home/.claude/", "")
	if got := w.expect("shop", "claude", "neither"); !got.Found || got.Wired {
		t.Errorf("%+v", got)
	}
	w.run("claude")
	w.expect("shop", "claude")
	w.expect("shop", "copilot")

	const settings = "shop/.claude/settings.json"
	w.write(settings, strings.Replace(w.read(settings), `"timeout": 10`, `"timeout": 1`, 1))
	w.expect("shop", "claude", "out of date; run: baton init claude")
	w.write(settings, "{")
	w.expect("shop", "claude", "not valid JSON", "hooks are missing")
	w.write(settings, "{}")
	w.run("claude", "--user")
	w.expect("shop", "claude")

	w.write("shop/.mcp.json", "{}", "home/.claude.json", "{}")
	w.must(os.Remove(w.path("bin/baton")))
	w.expect("shop", "claude", "MCP entry is missing; run: baton init --user claude", "not on the PATH")
}

func TestCheckSwitches(t *testing.T) {
	for _, c := range []struct{ client, file, text, want string }{
		{"claude", "home/.claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks in ~/.claude/settings.json"},
		{"claude", "shop/.claude/settings.local.json", `{"disabledMcpjsonServers": ["baton"]}`, "MCP server is switched off"},
		{"gemini", "home/.gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{"gemini", "shop/.gemini/settings.json", `{"hooksConfig": {"disabled": ["baton"]}}`, "hooksConfig.disabled"},
		{"copilot", "home/.copilot/settings.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{"vscode", "shop/.vscode/settings.json", "{\"chat.useHooks\": false, // off\n}", "chat.useHooks"},
	} {
		w := newWorld(t, c.file, c.text)
		w.run(c.client)
		w.expect("shop", c.client, c.want)
	}
	w := newWorld(t, "home/.claude/settings.json", `{"disableAllHooks": true}`, "shop/.claude/settings.local.json", `{"disableAllHooks": false}`)
	w.run("claude")
	w.expect("shop", "claude")
}

func TestCheckCodexApprovals(t *testing.T) {
	w := newWorld(t, "shop/.codex/hooks.json", `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"lint"}]}]}}`)
	w.run("codex")
	w.expect("shop", "codex", "does not trust", "SessionStart")

	config := fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", w.path("shop"))
	for i, key := range []string{"session_start:0", "user_prompt_submit:0", "pre_tool_use:0", "post_tool_use:0", "pre_compact:0", "stop:1", "subagent_start:0"} {
		event, _, _ := strings.Cut(key, ":")
		config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", w.path("shop/.codex/hooks.json")+":"+key+":0", codexHash(event, "baton hook codex "+codexHooks().events[i]))
	}
	w.write("home/.codex/config.toml", config)
	w.expect("shop", "codex")

	w.write("linked/.git", "gitdir: "+w.path("shop/.git/worktrees/linked")+"\n")
	w.must(os.CopyFS(w.path("linked/.codex"), os.DirFS(w.path("shop/.codex"))))
	w.expect("linked", "codex")

	w.write("home/.codex/config.toml", strings.Replace(config, "sha256:", "sha256:0", 1)+"enabled = false\n[features]\nhooks = false\n")
	w.expect("shop", "codex", "features.hooks", ": SessionStart, SubagentStart;")

	w.run("--remove")
	w.write("home/.codex/config.toml", config)
	w.expect("linked", "codex", "main checkout")
}

// The hash is the one that Codex 0.177.3 lists for the hook. If this fails because
// a command changed, every user of Codex will have to approve the hooks again.
func TestCodexHashOfAHook(t *testing.T) {
	if got := codexHash("pre_tool_use", "baton hook codex PreToolUse"); got != "sha256:7a01bb19daf4c67881c58ba759ef6f0693cd3096ce1ec37c2a8b576734937c7b" {
		t.Error(got)
	}
}
