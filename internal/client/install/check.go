package install

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/sys/userdirs"
)

// Wiring is how one client is connected to baton.
type Wiring struct {
	Client   string
	Found    bool // the agent is installed here
	Wired    bool // it has the plugin, or entries of its own in the project or for the user
	Plugin   bool // it has the plugin
	Problems []Problem
	Doubles  []Problem // what it has twice, which does no harm
}

// A Problem is something that keeps a client from working with baton, and what to do.
type Problem struct{ Text, Fix string }

// Check returns the wiring of every client for the project at root. One that is
// neither found nor set up has no problems. It writes nothing and runs nothing.
func Check(clients Clients, env userdirs.Env, root string) []Wiring {
	project, user := ProjectSite(env, root), userSite(env)
	sites := []*Site{project}
	if filepath.IsAbs(userdirs.Home(env)) {
		sites = append(sites, user)
	}
	var all []Wiring
	for _, c := range clients {
		w := Wiring{Client: c.Name, Found: c.found(env), Plugin: project.hasPlugin(c)}
		w.Wired = w.Plugin || slices.ContainsFunc(sites, func(s *Site) bool { return s.wired(c) })
		w.Doubles = doubledServers(c, project, sites)
		if w.Found || w.Wired {
			w.Problems = checkFiles(c, sites, w.Plugin)
		}
		if w.Wired && c.Obstacles != nil {
			w.Problems = append(w.Problems, c.Obstacles(View{project, user, c.Folder(env), w.Plugin})...)
		}
		if p, found := missingProgram(env); found && w.Wired {
			w.Problems = append(w.Problems, p)
		}
		all = append(all, w)
	}
	return all
}

// checkFiles compares a client's files with what init would make of them. With the plugin, it needs none.
func checkFiles(c Client, sites []*Site, hasPlugin bool) (problems []Problem) {
	var hooked, served *Site
	for _, s := range slices.Backward(sites) {
		l := s.layout(c)
		for _, at := range []Spot{l.Hooks, l.Server} {
			if p, found := s.checkSpot(c, at); found && !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
		}
		if s.Holds(l.Hooks) {
			hooked = s
		}
		if s.Holds(l.Server) {
			served = s
		}
	}
	missing := func(text string, s *Site) []Problem {
		return append(problems, Problem{Text: text, Fix: "run: " + s.initCommand(c)})
	}
	switch {
	case hasPlugin:
		return problems
	case hooked == nil && served == nil:
		return missing("it has neither baton's hooks nor its MCP entry", sites[0])
	case hooked == nil && served.layout(c).Hooks.Part == nil: // a project can have none
		return missing("baton's hooks are missing", sites[len(sites)-1])
	case hooked == nil:
		return missing("baton's hooks are missing", served)
	case served == nil && hooked.layout(c).Server.Part == nil:
		return missing("baton's MCP entry is missing", sites[len(sites)-1])
	case served == nil:
		return missing("baton's MCP entry is missing", hooked)
	}
	return problems
}

// checkSpot returns what is wrong with the file of one part, if anything is.
func (s *Site) checkSpot(c Client, at Spot) (_ Problem, found bool) {
	if at.Part == nil {
		return Problem{}, false
	}
	f := s.open(at.Path)
	text, err := at.Part.add(f.text, memo{})
	if f.err != nil {
		err = f.err
	}
	switch {
	case err != nil:
		return Problem{
			Text: fmt.Sprintf("cannot use %s: %v", s.Show(f.path), err),
			Fix:  "correct the file, then run: " + s.initCommand(c),
		}, true
	case s.Holds(at) && text != f.text:
		return Problem{
			Text: "baton's hooks in " + s.Show(f.path) + " are incomplete or out of date",
			Fix:  "run: " + s.initCommand(c),
		}, true
	}
	return Problem{}, false
}

func (s *Site) initCommand(c Client) string {
	if s.User {
		return "baton init --user " + c.Name
	}
	return "baton init " + c.Name
}
