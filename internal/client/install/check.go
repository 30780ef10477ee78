package install

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Wiring is how one client is connected to baton.
type Wiring struct {
	Client   string
	Found    bool // the agent is installed here
	Wired    bool // it has entries of its own, in the project or for the user
	Problems []Problem
}

// A Problem is something that keeps a client from working with baton, and what to do.
type Problem struct{ Text, Fix string }

// A view is one client's settings, in the project and for the user.
type view struct {
	project, user *site
	folder        string // of the user's settings
}

// Check returns the wiring of every client for the project at root. One that is
// neither found nor set up has no problems. It writes nothing and runs nothing.
func Check(home string, getenv func(string) string, root string) []Wiring {
	m := Machine{home, getenv}
	project, user := newSite(m, root, false), newSite(m, home, true)
	sites := []*site{project, user}
	if !filepath.IsAbs(home) {
		sites = sites[:1]
	}
	var all []Wiring
	for _, c := range clients() {
		w := Wiring{Client: c.name, Found: m.has(c)}
		w.Wired = slices.ContainsFunc(sites, func(s *site) bool { return s.wired(c) })
		if w.Found || w.Wired {
			w.Problems = checkFiles(c, sites)
			if w.Wired && c.obstacles != nil {
				w.Problems = append(w.Problems, c.obstacles(view{project, user, c.folder(m)})...)
			}
			if w.Wired && !m.onPath("baton") {
				w.Problems = append(w.Problems, Problem{"baton is not on the PATH, so the hooks do nothing and the MCP server cannot start", "put baton in a folder on the PATH"})
			}
		}
		all = append(all, w)
	}
	return all
}

// checkFiles compares a client's files with what init would make of them.
func checkFiles(c client, sites []*site) (problems []Problem) {
	command := func(s *site) string {
		if s.user {
			return "baton init --user " + c.name
		}
		return "baton init " + c.name
	}
	var hooked, served *site
	for _, s := range slices.Backward(sites) {
		l := s.layout(c)
		for _, at := range []spot{l.hooks, l.server} {
			f := s.open(at.path)
			text, err := at.part.add(f.text, memo{})
			if f.err != nil {
				err = f.err
			}
			var p Problem
			switch {
			case err != nil:
				p = Problem{fmt.Sprintf("cannot use %s: %v", s.show(f.path), err), "correct the file, then run: " + command(s)}
			case s.holds(at) && text != f.text:
				p = Problem{"baton's hooks in " + s.show(f.path) + " are incomplete or out of date", "run: " + command(s)}
			}
			if p.Text != "" && !slices.Contains(problems, p) {
				problems = append(problems, p)
			}
		}
		if s.holds(l.hooks) {
			hooked = s
		}
		if s.holds(l.server) {
			served = s
		}
	}
	switch {
	case hooked == nil && served == nil:
		problems = append(problems, Problem{"it has neither baton's hooks nor its MCP entry", "run: " + command(sites[0])})
	case hooked == nil:
		problems = append(problems, Problem{"baton's hooks are missing", "run: " + command(served)})
	case served == nil:
		problems = append(problems, Problem{"baton's MCP entry is missing", "run: " + command(hooked)})
	}
	return problems
}
