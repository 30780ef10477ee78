// Package install connects the agents' clients to baton, and disconnects them:
// an MCP entry, hooks, and a marked block in an instruction file.
//
// The files are the user's. Edits keep all else in them as it is, can be undone
// byte for byte, and grant no permission. A file that cannot be understood is
// left alone. No client is ever run.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
)

// A Request says what [Run] is to do.
type Request struct {
	Machine
	// Root is the project's top folder. Store is its ledger's, which an install creates.
	Root, Store string
	// Clients may be empty: those that are found or set up already.
	Clients              []string
	User, Remove, DryRun bool
}

// A Result is what a run did, or would do.
type Result struct {
	Clients []string
	Changes []Change
	Notes   []string
}

// A Change is a file that is written, or that is left alone because of Err.
type Change struct {
	Path            string // from the project's top, or from "~"
	Before, After   string
	Existed, Exists bool
	Err             error
}

// Run sets clients up, or removes baton from them. Each file is replaced whole or
// not at all, and one that fails does not stop the others. With an error, nothing
// was changed.
func Run(r Request) (Result, error) {
	s, err := r.site()
	if err != nil {
		return Result{}, err
	}
	recordPath, err := resolve(s.recordPath(r.Store))
	if err != nil {
		return Result{}, fmt.Errorf("cannot reach %s: %w", s.recordPath(r.Store), err)
	}
	s.load(recordPath)
	chosen, err := r.choose(s)
	if err != nil {
		return Result{}, err
	}

	var result Result
	installed := slices.DeleteFunc(clients(), func(c client) bool { return !s.installed(c) })
	if r.Remove {
		result = s.planRemoval(chosen, installed)
		installed = slices.DeleteFunc(installed, func(c client) bool { return among(chosen, c) })
	} else {
		result = s.planInstall(chosen, installed)
		installed = append(installed, chosen...)
	}
	s.record.Bystanders = nil
	for _, c := range clients() {
		if c.sharesHooks && s.wired(c) && !among(installed, c) {
			s.record.Bystanders = append(s.record.Bystanders, c.name)
		}
	}
	if !r.DryRun {
		if err := s.apply(recordPath, r.Remove); err != nil {
			return Result{}, err
		}
	}
	for _, f := range s.files {
		if f.used && (f.changed() || f.err != nil) {
			result.Changes = append(result.Changes, Change{s.show(f.path), f.was, f.text, f.existed, f.exists, f.err})
		}
	}
	slices.SortFunc(result.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return result, nil
}

func (r Request) site() (*site, error) {
	project, home := newSite(r.Machine, r.Root, false), newSite(r.Machine, r.Home, true)
	switch {
	case r.User && !filepath.IsAbs(r.Home):
		return nil, errors.New("cannot find your home folder; set HOME")
	case r.User:
		return home, nil
	case filepath.IsAbs(r.Home) && project.base == home.base:
		return nil, ledger.Refusedf("the project here would be your home folder, whose settings apply everywhere; run this in a project, or add --user")
	}
	return project, nil
}

func (r Request) choose(s *site) ([]client, error) {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	for _, name := range r.Clients {
		if !slices.Contains(names, strings.ToLower(name)) {
			return nil, ledger.Invalidf("baton cannot set up %q; the agents are %s", name, strings.Join(names, ", "))
		}
	}
	chosen := slices.DeleteFunc(clients(), func(c client) bool {
		if len(r.Clients) > 0 {
			return !slices.ContainsFunc(r.Clients, func(name string) bool { return strings.EqualFold(name, c.name) })
		}
		return !r.Remove && !s.has(c) && !s.installed(c)
	})
	if len(chosen) == 0 {
		return nil, ledger.NotFoundf("found no agent on the PATH or in your home folder; name one, as in: baton init claude (the agents are %s)", strings.Join(names, ", "))
	}
	return chosen, nil
}

func among(list []client, c client) bool {
	return slices.ContainsFunc(list, func(other client) bool { return other.name == c.name })
}

func (s *site) planInstall(chosen, installed []client) (r Result) {
	s.attributeServers(installed)
	for _, c := range chosen {
		l := s.layout(c)
		f, had := s.open(l.server.path), s.holds(l.server)
		s.add(l.hooks)
		s.add(l.server)
		s.add(l.block)
		if !had && s.holds(l.server) {
			s.memo(f)[serverKey] = ours
		} else if had && s.memo(f)[serverKey] != ours {
			s.memo(f)[serverKey] = theirs
			r.note("%s already has an MCP server called baton, which was left as it is.", s.show(f.path))
		}
		r.Clients = append(r.Clients, c.name)
	}
	for _, c := range chosen {
		asks := c.asks
		if s.user {
			asks = c.asksUser
		}
		r.note("%s %s", agent.Title(c.name), asks)
		if own := s.open(s.abs("AGENTS.md")); c.name == "opencode" && !s.user && own.exists && !own.existed && s.open(s.abs("CLAUDE.md")).existed {
			r.note("opencode reads the new AGENTS.md in place of CLAUDE.md. To keep both, list CLAUDE.md under \"instructions\" in opencode.json.")
		}
	}
	r.note("init grants no permission. Do not allow all of baton in an agent's shell: baton run can run anything.")
	if !s.onPath("baton") {
		r.note("baton is not on the PATH. Until it is, the hooks do nothing and the MCP server cannot start.")
	}
	return r
}

// attributeServers settles who wrote the MCP entries that the record does not
// know, as in a teammate's clone: baton, if the client's hooks are there too.
func (s *site) attributeServers(installed []client) {
	for _, c := range installed {
		if at := s.layout(c).server; s.holds(at) {
			if m := s.memo(s.open(at.path)); m[serverKey] == "" {
				m[serverKey] = ours
			}
		}
	}
}

// A use is a kind of part in a file, which several clients may share.
type use struct {
	kind reflect.Type
	file *file
}

func (s *site) planRemoval(chosen, installed []client) (r Result) {
	s.attributeServers(installed)
	needed := map[use]string{}
	for _, c := range installed {
		if among(chosen, c) {
			r.Clients = append(r.Clients, c.name)
			continue
		}
		l := s.layout(c)
		for _, at := range []spot{l.hooks, l.server, l.block} {
			if at.part != nil {
				needed[use{reflect.TypeOf(at.part), s.open(at.path)}] = c.name
			}
		}
	}
	// unneeded returns the files of a spot that no other client needs it in.
	unneeded := func(at spot) (files []*file) {
		if at.part == nil {
			return nil
		}
		for _, path := range append(at.also, at.path) {
			f := s.open(path)
			if other := needed[use{reflect.TypeOf(at.part), f}]; other == "" {
				files = append(files, f)
			} else if path == at.path && s.holds(at) {
				r.note("%s keeps baton's entry, which %s uses too.", s.show(f.path), agent.Title(other))
			}
		}
		return files
	}
	// Which files a client uses depends on which exist, so ask before any goes.
	var layouts []layout
	for _, c := range chosen {
		layouts = append(layouts, s.layout(c))
	}
	for _, l := range layouts {
		for _, f := range unneeded(l.server) {
			s.removeServer(l.server.part, f, &r)
		}
		for _, at := range []spot{l.hooks, l.block} {
			for _, f := range unneeded(at) {
				s.remove(at.part, f)
			}
		}
	}
	return r
}

func (s *site) removeServer(p part, f *file, r *Result) {
	if _, err := p.in(f.text); err == nil && s.memo(f)[serverKey] != ours {
		return
	}
	if s.remove(p, f); f.err != nil {
		return
	}
	if s.holds(spot{part: p, path: f.path}) {
		r.note("%s keeps its MCP server baton, which is not as baton writes it.", s.show(f.path))
	}
	delete(s.memo(f), serverKey)
}

func (r *Result) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// apply writes the plan. The record is saved before an install and after a
// removal, so that it covers whatever a crash leaves.
func (s *site) apply(recordPath string, removing bool) error {
	changed := slices.DeleteFunc(slices.Clone(s.files), func(f *file) bool { return !f.changed() })
	if !removing {
		s.noteFolder(recordPath)
		for _, f := range changed {
			s.noteFolder(f.path)
		}
		if err := s.save(recordPath); err != nil {
			return err
		}
	}
	for _, f := range changed {
		if err := f.write(s.user); err != nil {
			f.set("", false, err)
		} else if !f.exists {
			s.prune(f.path)
		}
	}
	// What follows is tidying: an outdated record does no harm.
	switch {
	case !removing, slices.ContainsFunc(s.files, func(f *file) bool { return f.used && f.err != nil }):
	case s.remains():
		_ = s.save(recordPath)
	case !errors.Is(os.Remove(recordPath), fs.ErrNotExist):
		s.prune(recordPath)
	}
	return nil
}

// remains reports whether any client still has something that baton wrote.
func (s *site) remains() bool {
	return slices.ContainsFunc(clients(), func(c client) bool {
		l := s.layout(c)
		return s.holds(l.hooks) || s.holds(l.server) && s.memo(s.open(l.server.path))[serverKey] == ours
	})
}
