package gemini

import (
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/install"
)

// It calls a plugin an extension, and takes one only from the top of a repository.
const (
	extensionManifest = "gemini-extension.json"
	pluginRoot        = "${extensionPath}/" + install.PluginFolder
)

var marketplace = install.Marketplace{
	Manifest:  extensionManifest,
	HooksFile: "hooks/hooks.json",
	Hooks:     hooks,
	Root:      pluginRoot,
	Members: func(string) map[string]any {
		server := install.ShServer(`exec sh "` + pluginRoot + "/" + install.StandInFolder + `/baton"`)
		return map[string]any{
			"version":    "1.0.0", // it needs one, but updates by the commit
			"mcpServers": map[string]any{"baton": server},
		}
	},
	NeedsSh:           true,
	StartsBothServers: true,

	Install:   []string{"gemini extensions install " + install.Repository},
	Uninstall: "gemini extensions uninstall baton",
	Enabled:   hasPlugin,
}

// hasPlugin follows the rules by which it switches an extension on and off. Each names a folder,
// with "*" for all below it too, and with "!" in front for off. The last that matches decides.
func hasPlugin(v install.View) bool {
	extensions := filepath.Join(v.Folder, "extensions")
	if v.User.Setting(filepath.Join(extensions, "baton", extensionManifest), "mcpServers", "baton") == nil {
		return false
	}
	here := "/" + strings.Trim(filepath.ToSlash(v.Project.Base), "/") + "/"
	rules := v.User.Setting(filepath.Join(extensions, "extension-enablement.json"), "baton", "overrides")
	enabled := true
	for _, rule := range install.Strings(rules) {
		rule, off := strings.CutPrefix(rule, "!")
		folder, below := strings.CutSuffix(rule, "*")
		if here == folder || below && strings.HasPrefix(here, folder) {
			enabled = !off
		}
	}
	return enabled
}
