package install_test

import (
	"os"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/clienttest"
)

func TestCheckFiles(t *testing.T) {
	w := clienttest.NewWorld(t, "home/.claude/", "")
	if got := w.Expect("shop", "claude", "neither"); !got.Found || got.Wired {
		t.Errorf("%+v", got)
	}
	w.Init("claude")
	w.Expect("shop", "claude")
	w.Expect("shop", "copilot")

	const settings = "shop/.claude/settings.json"
	w.Write(settings, strings.Replace(w.Read(settings), `"timeout": 10`, `"timeout": 1`, 1))
	w.Expect("shop", "claude", "out of date; run: baton init claude")
	w.Write(settings, "{")
	w.Expect("shop", "claude", "not valid JSON", "hooks are missing")
	w.Write(settings, "{}")
	w.Init("claude", "--user")
	w.Expect("shop", "claude")

	w.Write("shop/.mcp.json", "{}", "home/.claude.json", "{}")
	w.Must(os.Remove(w.Path("bin/baton")))
	w.Expect("shop", "claude", "MCP entry is missing; run: baton init --user claude", "not on the PATH")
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
		w := clienttest.NewWorld(t, c.file, c.text)
		w.Init(c.client)
		w.Expect("shop", c.client, c.want)
	}
	w := clienttest.NewWorld(t, "home/.claude/settings.json", `{"disableAllHooks": true}`, "shop/.claude/settings.local.json", `{"disableAllHooks": false}`)
	w.Init("claude")
	w.Expect("shop", "claude")
}
