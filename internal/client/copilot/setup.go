package copilot

import (
	"fmt"
	"path/filepath"

	"github.com/baton/baton/internal/client/install"
)

var setup = install.Setup{
	Programs:    []string{"copilot"},
	Folder:      home.StrictPath,
	Layout:      layout,
	SharesHooks: true,
	Obstacles:   obstacles,
	Asks: "asks you to trust the folder, and before it calls a baton tool. " +
		"In an untrusted folder it skips the hooks without a word.",
	AsksUser: "asks before it calls a baton tool.",

	Marketplace: &marketplace,
}

// Hooks is baton's hooks in Copilot CLI's format, which VS Code converts.
var Hooks = install.Hooks{
	Client:  "copilot",
	Heading: install.Heading{Name: "version", Value: "1"},
	Events: []string{
		"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "preCompact", "agentStop", "subagentStart",
		"errorOccurred",
	},
	Handler: func(call string) string {
		return fmt.Sprintf(`{"type":"command","bash":%s,"powershell":%s,"timeoutSec":%d}`,
			install.Quote(install.ShCommand(call)), install.Quote(install.WindowsCommand(call)), install.HookTimeout)
	},
}

// userServer lists the tools that the model sees, which approves none of them.
var userServer = install.JSONServer{
	Section: "mcpServers",
	Entry:   `{"type":"local","command":"baton","args":["mcp"],"tools":["*"]}`,
}

func layout(s *install.Site, folder string) install.Layout {
	if !s.User {
		return ProjectLayout(s)
	}
	return install.Layout{
		Hooks:  s.At(Hooks, folder, "hooks/baton.json"),
		Server: s.At(userServer, folder, "mcp-config.json"),
		Block:  s.At(install.Block{}, folder, "copilot-instructions.md"),
	}
}

// ProjectLayout returns where baton's parts go in a project.
func ProjectLayout(s *install.Site) install.Layout {
	return install.Layout{
		Hooks:  s.At(Hooks, ".github/hooks/baton.json"),
		Server: s.At(install.CommonServer, ".mcp.json"),
		Block:  s.AnyOf(install.Block{}, "AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"),
	}
}

func settingsFiles(v install.View) []string {
	return []string{
		filepath.Join(v.Folder, "settings.json"),
		".github/copilot/settings.json",
		".github/copilot/settings.local.json",
	}
}

func obstacles(v install.View) []install.Problem {
	return v.HooksOff(settingsFiles(v), install.IsTrue, "disableAllHooks")
}
