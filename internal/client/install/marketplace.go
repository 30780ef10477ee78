package install

import (
	"runtime"
	"slices"
	"strings"
)

// This file is about baton's plugin, which a client installs by its own commands from baton's repository.
// make manual writes the plugin's files from what is described here. init and doctor only look for it.

const (
	// PluginID is the plugin's name, and that of its marketplace.
	PluginID = "baton@baton"
	// PluginFolder is where the repository has the plugin.
	PluginFolder = "plugin"
	// StandInFolder is where the plugin has a stand-in for the program, which serves MCP with no tools.
	StandInFolder = "missing"
	// Repository is the marketplace's address.
	Repository = "https://github.com/baton/baton"
)

// A Marketplace says how a client gets baton's plugin, and what it reads of it.
type Marketplace struct {
	// Manifest and HooksFile are paths from the top of the repository.
	Manifest, HooksFile string
	Hooks               Hooks
	// Root is how the client's hooks name the plugin's folder.
	Root string
	// Members returns those of the manifest that are the client's own, given the stand-in's script.
	Members func(standIn string) map[string]any
	// NeedsSh says that the plugin does not work in the client on Windows, so init does not count on it there.
	NeedsSh bool
	// StartsBothServers says that the client starts the plugin's MCP server even if its settings have one
	// of that name. The others start only one.
	StartsBothServers bool

	// Install lists the client's commands that install the plugin, and Uninstall is the one that removes it.
	Install   []string
	Uninstall string
	// Enabled reports whether the plugin is installed, and switched on in a view's project.
	Enabled func(View) bool
}

// PathServer returns the plugin's entry of the MCP server, for a client that expands ${PATH} and root in it.
// The command is the one that init writes, by which a client tells that the two are one server.
//
// The stand-in comes after all of the user's PATH, so it runs only if there is no baton. Windows takes
// all from the user's last folder to the semicolon for one name, and so needs the PATH once more.
func PathServer(root string) map[string]any {
	path := "${PATH}:" + root + "/" + StandInFolder + ":/;${PATH}"
	return map[string]any{"command": "baton", "args": []string{"mcp"}, "env": map[string]string{"PATH": path}}
}

// ShServer is [PathServer] for a client that lets no entry set the PATH. It runs orElse if there is no baton.
func ShServer(orElse string) map[string]any {
	script := "command -v baton >/dev/null && exec baton mcp\n" + orElse
	return map[string]any{"command": "sh", "args": []string{"-c", script}}
}

// ListsPlugin reports whether the plugin is switched on by enabledPlugins, in files as for [View.HooksOff].
func (v View) ListsPlugin(files []string) bool {
	value, _ := v.lastSetting(files, "enabledPlugins", PluginID)
	return IsTrue(value)
}

// PluginText returns the plugin's file of hooks. The hook of the first event runs orElse if there is no baton.
func (h Hooks) PluginText(orElse string) (string, error) {
	text, err := h.add("", memo{})
	usual := ShCommand(h.Call(h.Events[0]))
	telling := strings.TrimSuffix(usual, "true") + orElse + " || true"
	return strings.Replace(text, Quote(usual), Quote(telling), 1), err
}

// hasPlugin reports whether a client has the plugin at a site. For the user's site, that is in all projects.
func (s *Site) hasPlugin(c Client) bool {
	if c.Marketplace == nil || c.Marketplace.NeedsSh && runtime.GOOS == "windows" {
		return false
	}
	return c.Marketplace.Enabled(View{Project: s, User: userSite(s.Env), Folder: c.Folder(s.Env)})
}

// wouldDoubleServer reports whether an MCP entry of init's would give a client a second server.
func (s *Site) wouldDoubleServer(c Client) bool {
	return s.hasPlugin(c) && c.Marketplace.StartsBothServers
}

// doubledServers returns the entries of init's that give a client a second server in a project.
func doubledServers(c Client, project *Site, sites []*Site) (doubles []Problem) {
	for _, s := range sites {
		at := s.layout(c).Server
		if project.wouldDoubleServer(c) && s.Holds(at) {
			doubles = append(doubles, Problem{
				Text: "it starts baton's MCP server twice: for the plugin, and for " + s.Show(at.Path),
				Fix:  "unless others need that file's entries, run: " + s.initCommand(c) + " --remove",
			})
		}
	}
	return doubles
}

// withoutPluginUsers leaves out the clients that the plugin serves, unless they are named or set up already.
// A project's files are also for teammates, who may not have the plugin.
func (r Request) withoutPluginUsers(s *Site, chosen Clients) Clients {
	if len(r.Clients) > 0 {
		return chosen
	}
	return chosen.filter(func(c Client) bool { return !s.hasPlugin(c) || s.installed(c) })
}

// notePlugin tells how the plugin bears on what was done for each of some clients.
func (r Request) notePlugin(s *Site, chosen Clients, result *Result) {
	for _, c := range chosen.filter(s.hasPlugin) {
		wasSetUp := slices.Contains(result.Clients, c.Name)
		switch {
		case r.Remove:
			result.note("%s still has baton's plugin; %s removes it.", c.Title, c.Marketplace.Uninstall)
		case wasSetUp && s.wouldDoubleServer(c):
			result.note("%s also has baton's plugin. It gets each message once. "+
				"init adds no MCP server for it, since it would start both.", c.Title)
		case wasSetUp:
			result.note("%s also has baton's plugin. It gets each message once, and one MCP server.", c.Title)
		case s.User:
			result.note("%s has baton's plugin, and needs nothing more.", c.Title)
		default:
			result.note("%s has baton's plugin, and needs nothing more. For teammates without it, run: %s",
				c.Title, s.initCommand(c))
		}
	}
}
