package droid

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/sys/userdirs"
)

var setup = install.Setup{
	Programs:  []string{"droid"},
	Folder:    func(env userdirs.Env) string { return filepath.Join(home.StrictPath(env), ".factory") },
	Layout:    layout,
	Obstacles: obstacles,
	Asks:      "asks before it calls a baton tool.",
	AsksUser:  "asks before it calls a baton tool.",
}

var hooks = install.Hooks{
	Client: "droid",
	Events: []string{
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop", "SessionEnd",
	},
	Grouped: true,
	Matcher: "Execute|Edit|MultiEdit|Create|ApplyPatch",
	Handler: func(call string) string {
		command := install.Quote(install.LocalCommand(call))
		return fmt.Sprintf(`{"type":"command","command":%s,"timeout":%d}`, command, install.HookTimeout)
	},
}

func layout(s *install.Site, folder string) install.Layout {
	instructions := s.At(install.Block{}, folder, "AGENTS.md")
	if !s.User {
		folder, instructions = ".factory", s.At(install.Block{}, "AGENTS.md")
	}
	return install.Layout{
		Hooks:  s.At(hooks, folder, "settings.json"),
		Server: s.At(install.JSONServer{Section: "mcpServers", Entry: install.StdioEntry}, folder, "mcp.json"),
		Block:  instructions,
	}
}

func obstacles(v install.View) []install.Problem {
	files := []string{
		filepath.Join(v.Folder, "settings.json"), ".factory/settings.json", ".factory/settings.local.json",
	}
	return slices.Concat(
		v.HooksOff(files, install.IsTrue, "hooksDisabled"),
		hiddenHooks(v.User, v.Folder),
		hiddenHooks(v.Project, ".factory"),
	)
}

// hiddenHooks allows for hooks.json, each of whose events takes the place of that event in the settings beside it.
func hiddenHooks(s *install.Site, folder string) (problems []install.Problem) {
	own, settings := filepath.Join(folder, "hooks.json"), filepath.Join(folder, "settings.json")
	for _, hook := range hooks.FoundIn(s.Text(settings)) {
		isHidden := s.Setting(own, hook.Event) != nil
		if isHidden && !strings.Contains(s.Text(own), hooks.Call(hook.Event)) {
			from, to := s.Show(s.Abs(own)), s.Show(s.Abs(settings))
			problems = append(problems, install.Problem{
				Text: fmt.Sprintf("%s in %s hides baton's hook", hook.Event, from),
				Fix:  fmt.Sprintf("move that event's hooks from %s to those in %s", from, to),
			})
		}
	}
	return problems
}
