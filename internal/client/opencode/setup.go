package opencode

import (
	_ "embed" // for the plugin
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/sys/userdirs"
)

//go:embed baton.ts
var pluginSource string

var setup = install.Setup{
	Programs: []string{"opencode"},
	Folder:   folder,
	Layout:   layout,
	Asks:     "asks nothing.",
	AsksUser: "asks nothing.",
	Caveat:   caveat,
}

// Server returns baton's MCP entry for settings with the given schema, which the client adds if it is missing.
func Server(schema string) install.JSONServer {
	return install.JSONServer{
		Section: "mcp",
		Entry:   `{"type":"local","command":["baton","mcp"]}`,
		Heading: install.Heading{Name: "$schema", Value: install.Quote(schema)},
	}
}

// PluginFor returns the plugin through which a fork calls baton's hooks by its own name.
func PluginFor(fork string) install.Plugin {
	names := strings.NewReplacer(`"hook", "opencode"`, `"hook", "`+fork+`"`, "hook opencode ", "hook "+fork+" ")
	return install.Plugin{Source: names.Replace(pluginSource)}
}

func folder(env userdirs.Env) string {
	return filepath.Join(userdirs.XDGConfig.StrictPath(env), "opencode")
}

// layout allows for opencode reading Claude Code's instructions only while it has none of its own.
func layout(s *install.Site, folder string) install.Layout {
	plugin := install.Plugin{Source: pluginSource}
	server := Server("https://opencode.ai/config.json")
	if s.User {
		own := filepath.Join(folder, "AGENTS.md")
		return install.Layout{
			Hooks:  s.At(plugin, folder, "plugins/baton.ts"),
			Server: s.AnyOf(server, filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc")),
			Block:  s.FirstOf(install.Block{}, own, ".claude/CLAUDE.md", own),
		}
	}
	configs := []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
	return install.Layout{
		Hooks:  s.At(plugin, ".opencode/plugins/baton.ts"),
		Server: s.AnyOf(server, configs...),
		Block:  s.FirstOf(install.Block{}, "AGENTS.md", "CLAUDE.md", "AGENTS.md"),
	}
}

// caveat warns when another client's setup creates the file that hides the user's instructions.
func caveat(s *install.Site) string {
	if s.User || !s.Creates("AGENTS.md") || !s.Existed("CLAUDE.md") {
		return ""
	}
	return "opencode reads the new AGENTS.md in place of CLAUDE.md. " +
		`To keep both, list CLAUDE.md under "instructions" in opencode.json.`
}
