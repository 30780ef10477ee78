package kilo

import (
	"path/filepath"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/client/opencode"
	"github.com/baton/baton/internal/sys/userdirs"
)

var setup = install.Setup{
	Programs: []string{"kilo", "kilocode"},
	Folder:   func(env userdirs.Env) string { return filepath.Join(userdirs.XDGConfig.StrictPath(env), "kilo") },
	Layout:   layout,
	Asks:     "asks nothing.",
	AsksUser: "asks nothing.",
}

// layout allows for Kilo reading Claude Code's instructions only while it has none of its own.
func layout(s *install.Site, folder string) install.Layout {
	plugin := opencode.PluginFor("kilo")
	server := opencode.Server("https://app.kilo.ai/config.json")
	if s.User {
		own := filepath.Join(folder, "AGENTS.md")
		return install.Layout{
			Hooks:  s.At(plugin, folder, "plugins/baton.ts"),
			Server: s.AnyOf(server, filepath.Join(folder, "kilo.json"), filepath.Join(folder, "kilo.jsonc")),
			Block:  s.FirstOf(install.Block{}, own, ".claude/CLAUDE.md", own),
		}
	}
	return install.Layout{
		Hooks:  s.At(plugin, ".kilo/plugins/baton.ts"),
		Server: s.AnyOf(server, "kilo.json", "kilo.jsonc", ".kilo/kilo.json", ".kilo/kilo.jsonc"),
		Block:  s.FirstOf(install.Block{}, "AGENTS.md", "CLAUDE.md", "AGENTS.md"),
	}
}
