package codex

import (
	"path/filepath"

	"github.com/baton/baton/internal/client/install"
)

const pluginHooks = "hooks/codex.json" // in the plugin's folder

var marketplace = install.Marketplace{
	Manifest:  install.PluginFolder + "/.codex-plugin/plugin.json",
	HooksFile: install.PluginFolder + "/" + pluginHooks,
	Hooks:     hooks,
	Root:      "${PLUGIN_ROOT}",
	Members: func(standIn string) map[string]any {
		// It does not tell a server where the plugin is, so the entry holds the stand-in itself.
		server := install.ShServer(standIn)
		return map[string]any{"hooks": "./" + pluginHooks, "mcpServers": map[string]any{"baton": server}}
	},
	NeedsSh: true,

	Install: []string{
		"codex plugin marketplace add " + install.Repository + ".git",
		"codex plugin add " + install.PluginID,
	},
	Uninstall: "codex plugin remove " + install.PluginID,
	Enabled:   hasPlugin,
}

func hasPlugin(v install.View) bool {
	config := filepath.Join(v.Folder, "config.toml")
	plugin := v.User.Setting(config, "plugins", install.PluginID)
	switchedOff := install.IsFalse(install.Lookup(plugin, "enabled")) ||
		install.IsFalse(v.User.Setting(config, "features", "plugins"))
	return plugin != nil && !switchedOff
}
