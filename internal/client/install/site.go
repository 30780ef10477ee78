package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/userdirs"
)

// A Site is where baton is set up: a project, or the user's home. It holds the
// files as they will be, so that a plan sees its own changes and writes nothing.
type Site struct {
	Env  userdirs.Env
	Base string // the project's top folder, or the home
	User bool

	files  []*file
	record record
}

// ProjectSite returns the site of the project at root.
func ProjectSite(env userdirs.Env, root string) *Site { return newSite(env, root, false) }

func userSite(env userdirs.Env) *Site { return newSite(env, userdirs.Home(env), true) }

func newSite(env userdirs.Env, base string, user bool) *Site {
	if resolved, err := resolve(base); err == nil {
		base = resolved
	}
	return &Site{Env: env, Base: base, User: user, record: record{Files: map[string]memo{}}}
}

// Abs takes a relative path to start at the base.
func (s *Site) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Base, path)
}

// name returns a path from the base if it is below it, and else whole.
func (s *Site) name(path string) string {
	if rel, err := filepath.Rel(s.Base, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// Show returns a path as a person would type it.
func (s *Site) Show(path string) string {
	name := s.name(path)
	if s.User && name != path {
		return "~/" + name
	}
	return name
}

// open returns the file that a path leads to. Links to one file give the same one.
func (s *Site) open(path string) *file {
	target, err := s.target(path)
	if err != nil {
		target = path
	}
	if i := slices.IndexFunc(s.files, func(f *file) bool { return f.path == target }); i >= 0 {
		return s.files[i]
	}
	f := &file{path: target, err: err}
	s.files = append(s.files, f)
	if err != nil {
		_, statErr := os.Lstat(path)
		f.existed = statErr == nil
		f.exists = f.existed
		return f
	}
	f.read()
	return f
}

// target follows the links in a path. In a project they must stay among its files, since
// a repository must not be able to make init write elsewhere.
func (s *Site) target(path string) (string, error) {
	target, err := resolve(path)
	if err != nil || s.User {
		return target, err
	}
	name := s.name(target)
	top, _, _ := strings.Cut(name, "/")
	if name == target || strings.EqualFold(top, ".git") {
		return "", errOutside
	}
	return target, nil
}

// Text returns a file's content as planned so far. It is "" if the file cannot be read.
func (s *Site) Text(path string) string { return s.open(s.Abs(path)).text }

// Existed reports whether a file was there before the plan.
func (s *Site) Existed(path string) bool { return s.open(s.Abs(path)).existed }

// Creates reports whether the plan makes a file that was not there.
func (s *Site) Creates(path string) bool { return s.open(s.Abs(path)).exists && !s.Existed(path) }

func (s *Site) layout(c Client) Layout { return c.Layout(s, c.Folder(s.Env)) }

// At returns the spot of a part that has one place.
func (s *Site) At(p Part, path ...string) Spot {
	return Spot{Part: p, Path: s.Abs(filepath.Join(path...))}
}

// FirstOf is for a client that reads only the first of some files that exists.
// With none, the last is created.
func (s *Site) FirstOf(p Part, paths ...string) Spot {
	found := Spot{Part: p}
	for _, path := range paths {
		found.Also = append(found.Also, s.Abs(path))
	}
	i := slices.IndexFunc(found.Also, func(path string) bool { return s.open(path).exists })
	if i < 0 {
		i = len(paths) - 1
	}
	found.Path = found.Also[i]
	return found
}

// AnyOf is for a client that reads them all. It takes the one that holds the
// part, or else the first that exists. With none, the first is created.
func (s *Site) AnyOf(p Part, paths ...string) Spot {
	found := s.FirstOf(p, slices.Concat(paths, paths[:1])...)
	for _, path := range found.Also {
		if s.Holds(Spot{Part: p, Path: path}) {
			found.Path = path
			break
		}
	}
	return found
}

// Holds reports whether a spot's file has its part, in any version.
func (s *Site) Holds(at Spot) bool {
	if at.Part == nil {
		return false
	}
	there, _ := at.Part.in(s.open(at.Path).text)
	return there
}

// wired reports whether the files look as if init had been run for a client.
func (s *Site) wired(c Client) bool {
	l := s.layout(c)
	if l.Hooks.Part == nil {
		return s.Holds(l.Server)
	}
	return s.Holds(l.Hooks) && (!c.SharesHooks || s.Holds(l.Server))
}

// installed is wired, corrected by the record.
func (s *Site) installed(c Client) bool {
	return s.wired(c) && !slices.Contains(s.record.Bystanders, c.Name)
}

// Setting returns a value from a JSON or TOML file, or nil.
func (s *Site) Setting(path string, keys ...string) any {
	text := s.Text(path)
	if filepath.Ext(path) == ".toml" {
		values, _ := parseTOML(text)
		return Lookup(values, keys...)
	}
	d, err := parseJSON(text, nil)
	if err != nil {
		return nil
	}
	return d.get(keys...)
}

func (s *Site) memo(f *file) memo {
	name := s.name(f.path)
	if s.record.Files[name] == nil {
		s.record.Files[name] = memo{}
	}
	return s.record.Files[name]
}

// add puts a part in its file. If that fails, the whole file is left alone.
func (s *Site) add(at Spot) {
	if at.Part == nil {
		return
	}
	f := s.open(at.Path)
	f.used = true
	if f.err != nil {
		return
	}
	m := s.memo(f)
	if !f.exists {
		clear(m)
	} else if blank(f.text) {
		m[blankKey] = f.text
	}
	text, err := at.Part.add(f.text, m)
	f.set(text, true, err)
}

// remove takes a part out of a file, and the file too if baton made it. A file
// that cannot be read, or does not mention baton, is none of its business.
func (s *Site) remove(p Part, f *file) {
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
