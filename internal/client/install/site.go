package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A site is where baton is set up: a project, or the user's home. It holds the
// files as they will be, so that a plan sees its own changes and writes nothing.
type site struct {
	Machine
	base   string // the project's top folder, or the home
	user   bool
	files  []*file
	record record
}

func newSite(m Machine, base string, user bool) *site {
	if resolved, err := resolve(base); err == nil {
		base = resolved
	}
	return &site{Machine: m, base: base, user: user, record: record{Files: map[string]memo{}}}
}

func (s *site) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.base, path)
}

// name returns a path from the base if it is below it, and else whole.
func (s *site) name(path string) string {
	if rel, err := filepath.Rel(s.base, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// show returns a path as a person would type it.
func (s *site) show(path string) string {
	name := s.name(path)
	if s.user && name != path {
		return "~/" + name
	}
	return name
}

// open returns the file that a path leads to. Links to one file give the same one.
func (s *site) open(path string) *file {
	target, err := resolve(path)
	if top, _, _ := strings.Cut(s.name(target), "/"); err == nil && !s.user && (s.name(target) == target || strings.EqualFold(top, ".git")) {
		err = errOutside
	}
	if err != nil {
		target = path
	}
	if i := slices.IndexFunc(s.files, func(f *file) bool { return f.path == target }); i >= 0 {
		return s.files[i]
	}
	f := &file{path: target, err: err}
	if err == nil {
		f.read()
	} else if _, err := os.Lstat(path); err == nil {
		f.existed, f.exists = true, true
	}
	s.files = append(s.files, f)
	return f
}

func (s *site) layout(c client) layout { return c.layout(s, c.folder(s.Machine)) }

// at returns the spot of a part that has one place.
func (s *site) at(p part, path ...string) spot {
	return spot{part: p, path: s.abs(filepath.Join(path...))}
}

// firstOf is for a client that reads only the first of some files that exists.
// With none, the last is created.
func (s *site) firstOf(p part, paths ...string) spot {
	found := spot{part: p}
	for _, path := range paths {
		found.also = append(found.also, s.abs(path))
	}
	i := slices.IndexFunc(found.also, func(path string) bool { return s.open(path).exists })
	if i < 0 {
		i = len(paths) - 1
	}
	found.path = found.also[i]
	return found
}

// anyOf is for a client that reads them all. It takes the one that holds the
// part, or else the first that exists. With none, the first is created.
func (s *site) anyOf(p part, paths ...string) spot {
	found := s.firstOf(p, slices.Concat(paths, paths[:1])...)
	if i := slices.IndexFunc(found.also, func(path string) bool { return s.holds(spot{part: p, path: path}) }); i >= 0 {
		found.path = found.also[i]
	}
	return found
}

func (s *site) holds(at spot) bool {
	if at.part == nil {
		return false
	}
	there, _ := at.part.in(s.open(at.path).text)
	return there
}

// wired reports whether the files look as if init had been run for a client.
func (s *site) wired(c client) bool {
	l := s.layout(c)
	return s.holds(l.hooks) && (!c.sharesHooks || s.holds(l.server))
}

// installed is wired, corrected by the record.
func (s *site) installed(c client) bool {
	return s.wired(c) && !slices.Contains(s.record.Bystanders, c.name)
}

// setting returns a value from a JSON or TOML file, or nil.
func (s *site) setting(path string, keys ...string) any {
	text := s.open(s.abs(path)).text
	if filepath.Ext(path) == ".toml" {
		values, _ := parseTOML(text)
		return lookup(values, keys...)
	}
	if d, err := parseJSON(text, nil); err == nil {
		return d.get(keys...)
	}
	return nil
}

func (s *site) memo(f *file) memo {
	name := s.name(f.path)
	if s.record.Files[name] == nil {
		s.record.Files[name] = memo{}
	}
	return s.record.Files[name]
}

// add puts a part in its file. If that fails, the whole file is left alone.
func (s *site) add(at spot) {
	if at.part == nil {
		return
	}
	f := s.open(at.path)
	if f.used = true; f.err != nil {
		return
	}
	m := s.memo(f)
	if !f.exists {
		clear(m)
	} else if blank(f.text) {
		m[blankKey] = f.text
	}
	text, err := at.part.add(f.text, m)
	f.set(text, true, err)
}

// remove takes a part out of a file, and the file too if baton made it. A file
// that cannot be read, or does not mention baton, is none of its business.
func (s *site) remove(p part, f *file) {
	if f.err != nil || !strings.Contains(f.text, "baton") {
		return
	}
	f.used = true
	m := s.memo(f)
	text, err := p.remove(f.text, m)
	space, had := m[blankKey]
	if text == "" {
		f.set(space, had, err)
	} else {
		f.set(text, true, err)
	}
}
