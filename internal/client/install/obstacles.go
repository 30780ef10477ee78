package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// switchedOff returns a problem if off accepts the value that a setting ends up
// with. files is the user's, by absolute path, and then the project's; the last
// one with the setting decides.
func (v view) switchedOff(what string, files []string, off func(any) bool, keys ...string) []Problem {
	for _, path := range slices.Backward(files) {
		s := v.project
		if filepath.IsAbs(path) {
			s = v.user
		}
		switch value := s.setting(path, keys...); {
		case value == nil:
		case off(value):
			name, file := strings.Join(keys, "."), s.show(s.abs(path))
			return []Problem{{fmt.Sprintf("%s switched off by %s in %s", what, name, file), fmt.Sprintf("change or delete %s in %s", name, file)}}
		default:
			return nil
		}
	}
	return nil
}

const (
	hooksAre = "hooks are"
	serverIs = "the MCP server is"
)

func isTrue(value any) bool     { return value == true }
func isFalse(value any) bool    { return value == false }
func listsBaton(value any) bool { return slices.Contains(texts(value), "baton") }

func claudeObstacles(v view) []Problem {
	files := []string{filepath.Join(v.folder, "settings.json"), ".claude/settings.json", ".claude/settings.local.json"}
	return slices.Concat(v.switchedOff(hooksAre, files, isTrue, "disableAllHooks"), v.switchedOff(serverIs, files, listsBaton, "disabledMcpjsonServers"))
}

func geminiObstacles(v view) []Problem {
	files := []string{filepath.Join(v.folder, "settings.json"), ".gemini/settings.json"}
	return slices.Concat(
		v.switchedOff(hooksAre, files, isFalse, "hooksConfig", "enabled"),
		v.switchedOff(hooksAre, files, listsBaton, "hooksConfig", "disabled"),
		v.switchedOff(serverIs, files, listsBaton, "mcp", "excluded"),
	)
}

func copilotObstacles(v view) []Problem {
	files := []string{filepath.Join(v.folder, "settings.json"), ".github/copilot/settings.json", ".github/copilot/settings.local.json"}
	return v.switchedOff(hooksAre, files, isTrue, "disableAllHooks")
}

func vscodeObstacles(v view) []Problem {
	return v.switchedOff(hooksAre, []string{filepath.Join(v.folder, "settings.json"), ".vscode/settings.json"}, isFalse, "chat.useHooks")
}

func codexObstacles(v view) []Problem {
	files := []string{filepath.Join(v.folder, "config.toml"), ".codex/config.toml"}
	return slices.Concat(
		v.switchedOff(hooksAre, files, isFalse, "features", "hooks"),
		v.switchedOff(hooksAre, files, isFalse, "features", "codex_hooks"),
		v.switchedOff(serverIs, files, isFalse, "mcp_servers", "baton", "enabled"),
		codexTrust(v, files[0]),
	)
}
