package claude

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/sys/userdirs"
)

var setup = install.Setup{
	Programs:  []string{"claude"},
	Folder:    home.StrictPath,
	Layout:    layout,
	Obstacles: obstacles,
	Asks: "asks you to trust the folder, then to use the MCP server baton (both default to no), " +
		"and before it calls a baton tool. Start it in the project's top folder, or it loads no hooks.",
	AsksUser: "asks before it calls a baton tool.",

	Marketplace: &marketplace,
}

var hooks = install.Hooks{
	Client: "claude",
	Events: []string{
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure",
		"PreCompact", "Stop", "StopFailure", "SubagentStart", "SessionEnd",
	},
	Grouped: true,
	Matcher: "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
	Handler: func(call string) string {
		command := install.Quote(install.ShCommand(call)) // on Windows it uses Git Bash
		return fmt.Sprintf(`{"type":"command","command":%s,"timeout":%d}`, command, install.HookTimeout)
	},
}

func layout(s *install.Site, folder string) install.Layout {
	if s.User {
		// This one file is beside the usual folder, but inside one that has been moved.
		state := userdirs.Folder{Variable: home.Variable}.StrictPath(s.Env)
		return install.Layout{
			Hooks:  s.At(hooks, folder, "settings.json"),
			Server: s.At(install.CommonServer, state, ".claude.json"),
			Block:  s.At(install.Block{}, folder, "CLAUDE.md"),
		}
	}
	// It reads AGENTS.md only while there is no CLAUDE.md, so none is ever created.
	instructions := s.FirstOf(install.Block{}, "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
	importsAgentsFile := regexp.MustCompile(`(?m)(^|\s)@(\.\.?/)?AGENTS\.md\b`)
	if importsAgentsFile.MatchString(s.Text(instructions.Path)) {
		instructions.Path = s.Abs("AGENTS.md")
	}
	return install.Layout{
		Hooks:  s.At(hooks, ".claude/settings.json"),
		Server: s.At(install.CommonServer, ".mcp.json"),
		Block:  instructions,
	}
}

func settingsFiles(v install.View) []string {
	return []string{filepath.Join(v.Folder, "settings.json"), ".claude/settings.json", ".claude/settings.local.json"}
}

func obstacles(v install.View) []install.Problem {
	files := settingsFiles(v)
	problems := v.HooksOff(files, install.IsTrue, "disableAllHooks")
	if v.Plugin { // its server then takes the place of the project's
		return problems
	}
	return append(problems, v.ServerOff(files, install.ListsBaton, "disabledMcpjsonServers")...)
}
