package copilot

import "github.com/baton/baton/internal/client/install"

const pluginRoot = "${PLUGIN_ROOT}"

var marketplace = install.Marketplace{
	Manifest:  install.PluginFolder + "/.plugin/plugin.json",
	HooksFile: install.PluginFolder + "/hooks/copilot.json",
	Hooks:     Hooks,
	Root:      pluginRoot,
	Members: func(string) map[string]any {
		server := install.PathServer(pluginRoot)
		server["cwd"] = "." // the session's folder; by default it is the plugin's
		return map[string]any{"hooks": "./hooks/copilot.json", "mcpServers": map[string]any{"baton": server}}
	},
	Install: []string{
		"copilot plugin marketplace add " + install.Repository + ".git",
		"copilot plugin install " + install.PluginID,
	},
	Uninstall: "copilot plugin uninstall " + install.PluginID,
	Enabled:   func(v install.View) bool { return v.ListsPlugin(settingsFiles(v)) },
}
