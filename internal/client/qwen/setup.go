package qwen

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/client/install"
)

var setup = install.Setup{
	Programs:  []string{"qwen"},
	Folder:    home.StrictPath,
	Layout:    layout,
	Obstacles: obstacles,
	Asks: "asks you to approve the MCP server baton, and before it calls a baton tool. " +
		"Start it in the project's top folder, or it loads no hooks.",
	AsksUser: "asks before it calls a baton tool.",
}

var hooks = install.Hooks{
	Client: "qwen",
	// Text from SessionStart is not saved with the session, so one that is resumed would lose its brief.
	Events: []string{
		"UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure",
		"PreCompact", "Stop", "StopFailure", "SessionEnd",
	},
	Grouped: true,
	Matcher: "^(run_shell_command|edit|write_file|notebook_edit)$",
	Handler: func(call string) string {
		// Older versions take only milliseconds, and newer ones know them by their size.
		const milliseconds = install.HookTimeout * 1000
		command := install.Quote(install.LocalCommand(call))
		return fmt.Sprintf(`{"name":"baton","type":"command","command":%s,"timeout":%d}`, command, milliseconds)
	},
}

func layout(s *install.Site, folder string) install.Layout {
	instructions := s.At(install.Block{}, folder, "QWEN.md")
	if !s.User {
		folder, instructions = ".qwen", s.AnyOf(install.Block{}, "AGENTS.md", "QWEN.md")
	}
	return install.Layout{
		Hooks:  s.At(hooks, folder, "settings.json"),
		Server: s.At(install.CommonServer, folder, "settings.json"),
		Block:  instructions,
	}
}

func obstacles(v install.View) []install.Problem {
	files := []string{filepath.Join(v.Folder, "settings.json"), ".qwen/settings.json"}
	return slices.Concat(
		v.HooksOff(files, install.IsTrue, "disableAllHooks"),
		v.ServerOff(files, install.ListsBaton, "mcp", "excluded"),
	)
}
