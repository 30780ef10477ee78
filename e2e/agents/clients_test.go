//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
)

const dummyKey = "dummy-key"

// setUpClients points every client at the world's model, keeps it offline and
// answers its first-run questions, so that it needs no arguments.
func setUpClients(w *world) {
	setUpClaude(w)
	setUpCodex(w)
	setUpCopilot(w)
	setUpGemini(w)
	setUpOpencode(w)
}

func setUpClaude(w *world) {
	w.setenv("ANTHROPIC_BASE_URL="+w.model.url, "ANTHROPIC_API_KEY="+dummyKey, "CLAUDE_CODE_MAX_RETRIES=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1")
	w.write(filepath.Join(w.home, ".claude.json"), encode(object{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  object{"approved": []string{dummyKey}},
		"projects":               object{w.repo: object{"hasTrustDialogAccepted": true}},
	}))
	w.write(filepath.Join(w.home, ".claude/settings.json"), encode(object{
		"model":       "sonnet",
		"permissions": object{"allow": []string{"Bash", "Edit"}},
	}))
}

func setUpCodex(w *world) {
	w.t.Cleanup(func() { stopCodexDaemon(w) })
	w.setenv("SCRIPTED_MODEL_KEY=" + dummyKey)
	w.write(filepath.Join(w.home, ".codex/config.toml"), fmt.Sprintf(`
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_updates = false }

[model_providers.scripted]
name = "scripted"
base_url = %q
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"
`, w.model.url+"/v1", w.repo))
}

func setUpCopilot(w *world) {
	w.setenv("COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL="+w.model.url,
		"COPILOT_PROVIDER_API_KEY="+dummyKey, "COPILOT_MODEL=claude-sonnet-4.5",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false")
	w.write(filepath.Join(w.home, ".copilot/config.json"), encode(object{"trustedFolders": []string{w.repo}}))
}

func setUpGemini(w *world) {
	w.setenv("GOOGLE_GEMINI_BASE_URL="+w.model.url, "GEMINI_API_KEY="+dummyKey, "GEMINI_MODEL=gemini-2.5-pro",
		"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	w.write(filepath.Join(w.home, ".gemini/settings.json"), encode(object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false},
		"general":  object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
	}))
}

func setUpOpencode(w *world) {
	w.setenv("OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1")
	dir := filepath.Join(w.home, ".config/opencode")
	w.write(filepath.Join(dir, "opencode.json"), encode(opencodeSettings(w)))
	seedOpencode(w, dir)
}

func opencodeSettings(w *world) object {
	return object{
		"model":             "scripted/model",
		"share":             "disabled",
		"enabled_providers": []string{"scripted"},
		"provider": object{"scripted": object{
			"npm":     "@ai-sdk/anthropic",
			"options": object{"baseURL": w.model.url + "/v1", "apiKey": dummyKey},
			"models":  object{"model": object{"limit": object{"context": 200000, "output": 8000}}},
		}},
	}
}

// seedOpencode makes the plugin SDK look installed in a folder of settings, or
// opencode and Kilo would download it at start-up.
func seedOpencode(w *world, dir string) {
	manifest := object{"dependencies": object{"@opencode-ai/plugin": "*", "@kilocode/plugin": "*"}}
	w.write(filepath.Join(dir, "package.json"), encode(manifest))
	w.write(filepath.Join(dir, "package-lock.json"), encode(object{"packages": object{"": manifest}}))
	w.write(filepath.Join(dir, "node_modules/.keep"), "")
}
