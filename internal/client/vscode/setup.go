package vscode

import (
	"path/filepath"

	"github.com/baton/baton/internal/client/copilot"
	"github.com/baton/baton/internal/client/install"
	"github.com/baton/baton/internal/sys/userdirs"
)

var setup = install.Setup{
	Programs:    []string{"code"},
	Folder:      folder,
	Layout:      layout,
	SharesHooks: true,
	Obstacles:   obstacles,
	Asks:        "asks you to trust the workspace and the MCP server baton, and before it calls a baton tool.",
	AsksUser:    "asks you to trust the MCP server baton, and before it calls a baton tool.",
}

func folder(env userdirs.Env) string {
	return filepath.Join(userdirs.Apps().StrictPath(env), "Code", "User")
}

func layout(s *install.Site, folder string) install.Layout {
	server := install.JSONServer{Section: "servers", Entry: install.StdioEntry}
	if s.User {
		return install.Layout{
			Hooks:  s.At(copilot.Hooks, ".copilot/hooks/baton.json"),
			Server: s.At(server, folder, "mcp.json"),
		}
	}
	l := copilot.ProjectLayout(s)
	l.Server = s.At(server, ".vscode/mcp.json")
	return l
}

func obstacles(v install.View) []install.Problem {
	files := []string{filepath.Join(v.Folder, "settings.json"), ".vscode/settings.json"}
	return v.HooksOff(files, install.IsFalse, "chat.useHooks")
}
