package cursor

import (
	"fmt"

	"github.com/baton/baton/internal/client/install"
)

var setup = install.Setup{
	Programs: []string{"cursor", "cursor-agent"},
	Folder:   home.StrictPath,
	Layout:   layout,
	Asks:     "asks you to trust the workspace, to enable the MCP server baton, and before it calls a baton tool.",
	AsksUser: "asks before it calls a baton tool.",
}

var hooks = install.Hooks{
	Client:  "cursor",
	Heading: install.Heading{Name: "version", Value: "1"},
	Events:  []string{"sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "preCompact", "stop"},
	Handler: func(call string) string {
		command := install.Quote(install.LocalCommand(call))
		return fmt.Sprintf(`{"command":%s,"timeout":%d}`, command, install.HookTimeout)
	},
}

func layout(s *install.Site, _ string) install.Layout {
	l := install.Layout{
		Hooks:  s.At(hooks, ".cursor/hooks.json"),
		Server: s.At(install.JSONServer{Section: "mcpServers", Entry: install.StdioEntry}, ".cursor/mcp.json"),
	}
	if !s.User { // a user's rules are not in a file
		l.Block = s.AnyOf(install.Block{}, "AGENTS.md", "CLAUDE.md")
	}
	return l
}
