package gemini

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/sys/userdirs"
)

var setup = install.Setup{
	Programs:  []string{"gemini"},
	Folder:    func(env userdirs.Env) string { return filepath.Join(home.StrictPath(env), ".gemini") },
	Lodger:    "antigravity",
	Layout:    layout,
	Obstacles: obstacles,
	Asks: "asks you to trust the folder, warns once of the new hooks, and asks before it calls a baton tool. " +
		"Start it in the project's top folder, or it loads no hooks.",
	AsksUser: "asks before it calls a baton tool.",

	Marketplace: &marketplace,
}

var hooks = install.Hooks{
	Client: "gemini",
	// Text from SessionStart makes a resumed session lose its first prompt, and
	// PreCompress fires before every request.
	Events:  []string{"BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"},
	Grouped: true,
	Matcher: "^(run_shell_command|replace|write_file)$",
	Handler: func(call string) string {
		const milliseconds = install.HookTimeout * 1000
		command := install.Quote(install.LocalCommand(call))
		return fmt.Sprintf(`{"name":"baton","type":"command","command":%s,"timeout":%d}`, command, milliseconds)
	},
}

func layout(s *install.Site, folder string) install.Layout {
	top := folder
	if !s.User {
		top, folder = s.Base, ".gemini"
	}
	settings := s.Abs(filepath.Join(folder, "settings.json"))
	return install.Layout{
		Hooks:  s.At(hooks, settings),
		Server: s.At(install.CommonServer, settings),
		Block:  instructions(s, top, settings),
	}
}

// instructions returns the place of baton's block: GEMINI.md in the folder top, unless
// the settings give the instruction files other names.
func instructions(s *install.Site, top, settings string) install.Spot {
	usual := filepath.Join(top, "GEMINI.md")
	var files []string
	for _, name := range install.Strings(s.Setting(settings, "context", "fileName")) {
		if filepath.IsLocal(name) && filepath.Ext(name) == ".md" {
			files = append(files, filepath.Join(top, name))
		}
	}
	if len(files) == 0 {
		return s.At(install.Block{}, usual)
	}
	spot := s.AnyOf(install.Block{}, files...)
	spot.Also = append(spot.Also, usual)
	return spot
}

func obstacles(v install.View) []install.Problem {
	files := []string{filepath.Join(v.Folder, "settings.json"), ".gemini/settings.json"}
	return slices.Concat(
		v.HooksOff(files, install.IsFalse, "hooksConfig", "enabled"),
		v.HooksOff(files, install.ListsBaton, "hooksConfig", "disabled"),
		v.ServerOff(files, install.ListsBaton, "mcp", "excluded"),
	)
}
