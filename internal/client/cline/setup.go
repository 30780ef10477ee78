package cline

import (
	_ "embed" // for the plugin
	"path/filepath"

	"github.com/baton/baton/internal/client/install"
)

//go:embed baton.ts
var pluginSource string

var setup = install.Setup{
	Programs: []string{"cline"},
	Folder:   home.StrictPath,
	Layout:   layout,
	Asks:     "asks nothing. It has no MCP servers of a project's, so run baton init --user cline for that.",
	AsksUser: "asks nothing.",
}

func layout(s *install.Site, folder string) install.Layout {
	plugin := install.Plugin{Source: pluginSource}
	if s.User {
		data := filepath.Join(folder, "data")
		if moved := s.Env(dataVariable); filepath.IsAbs(moved) {
			data = moved
		}
		return install.Layout{
			Hooks:  s.At(plugin, folder, "plugins/baton.ts"),
			Server: s.At(install.CommonServer, data, "settings/cline_mcp_settings.json"),
			Block:  s.At(install.Block{}, folder, "rules/baton.md"),
		}
	}
	return install.Layout{Hooks: s.At(plugin, ".cline/plugins/baton.ts"), Block: s.At(install.Block{}, "AGENTS.md")}
}
