package kimi

import "github.com/baton/baton/internal/client/install"

var setup = install.Setup{
	Programs: []string{"kimi"},
	Folder:   home.StrictPath,
	Layout:   layout,
	Asks: "asks you to trust the folder, and before it calls a baton tool. " +
		"It runs no hooks of a project's, so run baton init --user kimi for those.",
	AsksUser: "asks before it calls a baton tool.",
}

var hooks = install.TOMLHooks{
	Client: "kimi",
	// It ignores what a hook says at SessionStart.
	Events: []string{
		"UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop", "StopFailure", "SessionEnd",
	},
	Matcher: "^(Bash|Edit|Write)$",
}

func layout(s *install.Site, folder string) install.Layout {
	if s.User {
		return install.Layout{
			Hooks:  s.At(hooks, folder, "config.toml"),
			Server: s.At(install.CommonServer, folder, "mcp.json"),
			Block:  s.At(install.Block{}, folder, "AGENTS.md"),
		}
	}
	return install.Layout{
		Server: s.At(install.CommonServer, ".kimi-code/mcp.json"),
		Block:  s.At(install.Block{}, "AGENTS.md"),
	}
}
