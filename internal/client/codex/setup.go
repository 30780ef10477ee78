package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/client/install"
)

const asksForReview = `shows "Hooks need review". Until you approve them there or in /hooks, ` +
	"it skips them without a word."

var setup = install.Setup{
	Programs:  []string{"codex"},
	Folder:    home.StrictPath,
	Layout:    layout,
	Obstacles: obstacles,
	Asks:      "asks you to trust the project, then " + asksForReview,
	AsksUser:  asksForReview,

	Marketplace: &marketplace,
}

var hooks = install.Hooks{
	Client: "codex",
	Events: []string{
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop", "SubagentStart",
		"PostModelRequest",
	},
	Grouped: true,
	Handler: func(call string) string {
		return fmt.Sprintf(`{"type":"command","command":%s,"commandWindows":%s,"timeout":%d}`,
			install.Quote(install.ShCommand(call)), install.Quote(install.WindowsCommand(call)), install.HookTimeout)
	},
}

func layout(s *install.Site, folder string) install.Layout {
	top := folder
	if !s.User {
		top, folder = s.Base, ".codex"
	}
	return install.Layout{
		Hooks:  s.At(hooks, folder, "hooks.json"),
		Server: s.At(install.TOMLServer{}, folder, "config.toml"),
		Block:  s.FirstOf(install.Block{}, filepath.Join(top, "AGENTS.override.md"), filepath.Join(top, "AGENTS.md")),
	}
}

func obstacles(v install.View) []install.Problem {
	config := filepath.Join(v.Folder, "config.toml")
	files := []string{config, ".codex/config.toml"}
	return slices.Concat(
		v.HooksOff(files, install.IsFalse, "features", "hooks"),
		v.HooksOff(files, install.IsFalse, "features", "codex_hooks"),
		v.ServerOff(files, install.IsFalse, "mcp_servers", "baton", "enabled"),
		missingApprovals(v, config),
	)
}
