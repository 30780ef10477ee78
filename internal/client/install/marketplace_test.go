//go:build unix

package install_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/clienttest"
)

const listed = `{"enabledPlugins": {"baton@baton": true}}`

// pluginFiles are those that each client's own commands leave.
var pluginFiles = map[string][]string{
	"claude": {
		"home/.claude/settings.json", listed,
		"home/.claude/plugins/installed_plugins.json", `{"plugins": {"baton@baton": [{"scope": "user"}]}}`,
	},
	"codex":   {"home/.codex/config.toml", "[plugins.\"baton@baton\"]\nenabled = true\n"},
	"copilot": {"home/.copilot/settings.json", listed},
	"gemini":  {"home/.gemini/extensions/baton/gemini-extension.json", `{"mcpServers": {"baton": {}}}`},
}

func TestInitLeavesOutAClientWithThePlugin(t *testing.T) {
	for client, files := range pluginFiles {
		for _, scope := range []string{"--project", "--user"} {
			w := clienttest.NewWorld(t, files...)
			r := w.Init(scope)
			if len(r.Clients)+len(r.Changes) > 0 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "needs nothing more") {
				t.Errorf("%s %s: %+v", client, scope, r)
			}
			if r := w.Init(scope, client); !slices.Equal(r.Clients, []string{client}) || len(r.Changes) == 0 {
				t.Errorf("%s %s, by name: %+v", client, scope, r)
			}
			if r := w.Init(scope, "--remove"); !strings.Contains(strings.Join(r.Notes, "\n"), "still has baton's plugin") {
				t.Errorf("%s %s, on removal: %+v", client, scope, r)
			}
		}
	}
}

func TestAClientWithThePluginIsWired(t *testing.T) {
	for client, files := range pluginFiles {
		var problems []string
		if client == "codex" {
			problems = []string{"hooks of baton's plugin that are unapproved"}
		}
		if got := clienttest.NewWorld(t, files...).Expect("shop", client, problems...); !got.Plugin || !got.Wired {
			t.Errorf("%+v", got)
		}
	}
}

func TestCodexNamesOnlyThePluginsUnapprovedHooks(t *testing.T) {
	const approval = "[hooks.state.\"baton@baton:hooks/codex.json:%s:0:0\"]\ntrusted_hash = \"sha256:1\"\nenabled = %v\n"
	files := pluginFiles["codex"]
	w := clienttest.NewWorld(t, files[0], files[1]+fmt.Sprintf(approval, "session_start", true)+fmt.Sprintf(approval, "stop", false))
	w.Init("codex") // in a project that it does not trust
	text := w.Expect("shop", "codex", "unapproved").Problems[0].Text
	if strings.Contains(text, "SessionStart") || !strings.Contains(text, "Stop") {
		t.Error(text)
	}
}

func TestAPluginThatIsSwitchedOffDoesNotCount(t *testing.T) {
	const enablement = "home/.gemini/extensions/extension-enablement.json"
	for _, c := range []struct {
		client, file, text string
		want               bool
	}{
		{"claude", "shop/.claude/settings.local.json", `{"enabledPlugins": {"baton@baton": false}}`, false},
		{"claude", "home/.claude/plugins/installed_plugins.json", `{"plugins": {}}`, false},
		{"claude", "home/.claude/settings.json", `{"enabledPlugins": {"baton@another": true}}`, false},
		{"codex", "home/.codex/config.toml", "[plugins.\"baton@baton\"]\nenabled = false\n", false},
		{"codex", "home/.codex/config.toml", "features.plugins = false\n[plugins.\"baton@baton\"]\nenabled = true\n", false},
		{"copilot", "home/.copilot/settings.json", `{"enabledPlugins": {"baton@baton": false}}`, false},
		{"gemini", enablement, `{"baton": {"overrides": ["!/*"]}}`, false},
		{"gemini", enablement, `{"baton": {"overrides": ["!/*", "SHOP/*"]}}`, true},
		{"gemini", enablement, `{"baton": {"overrides": ["!SHOP-two/*"]}}`, true},
	} {
		w := clienttest.NewWorld(t, pluginFiles[c.client]...)
		w.Write(c.file, strings.ReplaceAll(c.text, "SHOP", w.Path("shop")))
		if leftOut := !slices.Contains(w.Init().Clients, c.client); leftOut != c.want {
			t.Errorf("%+v: the plugin counts: %v", c, leftOut)
		}
	}
}

func TestGeminiGetsNoSecondServer(t *testing.T) {
	w := clienttest.NewWorld(t, pluginFiles["gemini"]...)
	w.Init("gemini")
	if got := w.Expect("shop", "gemini"); len(got.Doubles) > 0 || strings.Contains(w.Read("shop/.gemini/settings.json"), "mcpServers") {
		t.Errorf("with the plugin first: %+v", got)
	}

	w = clienttest.NewWorld(t)
	w.Init("gemini")
	w.Write(pluginFiles["gemini"]...)
	if got := w.Expect("shop", "gemini"); len(got.Doubles) != 1 || !strings.HasSuffix(got.Doubles[0].Fix, "baton init gemini --remove") {
		t.Errorf("with init first: %+v", got)
	}
	w.Init("gemini", "--remove")
	if got := w.Expect("shop", "gemini"); len(got.Doubles) > 0 {
		t.Errorf("after the fix: %+v", got)
	}
}
