package claude

import "github.com/baton/baton/internal/client/install"

const pluginRoot = "${CLAUDE_PLUGIN_ROOT}"

var marketplace = install.Marketplace{
	Manifest:  install.PluginFolder + "/.claude-plugin/plugin.json",
	HooksFile: install.PluginFolder + "/hooks/claude.json",
	Hooks:     hooks,
	Root:      pluginRoot,
	Members: func(string) map[string]any {
		return map[string]any{
			"hooks":      "./hooks/claude.json",
			"mcpServers": map[string]any{"baton": install.PathServer(pluginRoot)},
		}
	},
	Install: []string{
		"claude plugin marketplace add " + install.Repository + ".git",
		"claude plugin install " + install.PluginID,
	},
	Uninstall: "claude plugin uninstall " + install.PluginID,
	Enabled:   hasPlugin,
}

// hasPlugin also asks whether it is installed, since a project's settings may list it for the whole team.
func hasPlugin(v install.View) bool {
	installed := v.User.Setting(v.Folder+"/plugins/installed_plugins.json", "plugins", install.PluginID)
	return installed != nil && v.ListsPlugin(settingsFiles(v))
}
