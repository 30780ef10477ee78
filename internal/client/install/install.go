// Package install connects the agents' clients to baton, and disconnects them:
// an MCP entry, hooks, and a marked block in an instruction file.
//
// The files are the user's. Edits keep all else in them as it is, can be undone
// byte for byte, and grant no permission. A file that cannot be understood is
// left alone. No client is ever run.
//
// The package knows no client. Each describes its files in a [Setup].
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Request says what [Run] is to do.
type Request struct {
	Known Clients // all that can be set up
	Env   userdirs.Env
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
	installed := r.Known.filter(s.installed)
	if r.Remove {
		result = s.planRemoval(chosen, installed)
		installed = installed.filter(func(c Client) bool { return !chosen.has(c) })
	} else {
		needy := r.withoutPluginUsers(s, chosen)
		result = s.planInstall(needy, installed)
		installed = append(installed, needy...)
	}
	r.notePlugin(s, chosen, &result)
	bystanders := r.Known.filter(func(c Client) bool { return c.SharesHooks && s.wired(c) && !installed.has(c) })
	s.record.Bystanders = bystanders.Names()
	if !r.DryRun {
		if err := s.apply(recordPath, r); err != nil {
			return Result{}, err
		}
	}
	result.Changes = s.changes()
	return result, nil
}

// changes lists the files that the plan changes or must leave alone, by path.
func (s *Site) changes() (changes []Change) {
	for _, f := range s.files {
		if f.used && (f.changed() || f.err != nil) {
			changes = append(changes, Change{
				Path:    s.Show(f.path),
				Before:  f.was,
				After:   f.text,
				Existed: f.existed,
				Exists:  f.exists,
				Err:     f.err,
			})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func (r Request) site() (*Site, error) {
	project, home := ProjectSite(r.Env, r.Root), userSite(r.Env)
	hasHome := filepath.IsAbs(userdirs.Home(r.Env))
	switch {
	case r.User && !hasHome:
		return nil, errors.New("cannot find your home folder; set HOME")
	case r.User:
		return home, nil
	case hasHome && project.Base == home.Base:
		return nil, ledger.Refusedf("the project here would be your home folder, whose settings apply everywhere; " +
			"run this in a project, or add --user")
	}
	return project, nil
}

func (r Request) choose(s *Site) (Clients, error) {
	names := r.Known.Names()
	list := strings.Join(names, ", ")
	for _, name := range r.Clients {
		if !slices.Contains(names, strings.ToLower(name)) {
			return nil, ledger.Invalidf("baton cannot set up %q; the agents are %s", name, list)
		}
	}
	chosen := r.Known.filter(func(c Client) bool {
		if len(r.Clients) > 0 {
			return slices.ContainsFunc(r.Clients, func(name string) bool { return strings.EqualFold(name, c.Name) })
		}
		return r.Remove || c.found(r.Env) || s.installed(c)
	})
	if len(chosen) == 0 {
		return nil, ledger.NotFoundf("found no agent on the PATH or in your home folder; "+
			"name one, as in: baton init %s (the agents are %s)", names[0], list)
	}
	return chosen, nil
}

func (r *Result) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// apply writes the plan. The record is saved before an install and after a
// removal, so that it covers whatever a crash leaves.
func (s *Site) apply(recordPath string, r Request) error {
	changed := slices.DeleteFunc(slices.Clone(s.files), func(f *file) bool { return !f.changed() })
	if !r.Remove {
		s.noteFolder(recordPath)
		for _, f := range changed {
			s.noteFolder(f.path)
		}
		if err := s.save(recordPath); err != nil {
			return err
		}
	}
	for _, f := range changed {
		if err := f.write(s.User); err != nil {
			f.set("", false, err)
		} else if !f.exists {
			s.prune(f.path)
		}
	}
	if r.Remove {
		s.tidyRecord(recordPath, r.Known)
	}
	return nil
}

// tidyRecord updates the record after a removal, or deletes it if nothing of baton's is
// left. It keeps it whole for another try if a file failed. An outdated record does no
// harm, so errors do not matter.
func (s *Site) tidyRecord(path string, known Clients) {
	if slices.ContainsFunc(s.files, func(f *file) bool { return f.used && f.err != nil }) {
		return
	}
	if slices.ContainsFunc(known, s.remains) {
		_ = s.save(path)
		return
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		s.prune(path)
	}
}

// remains reports whether a client still has something that baton wrote.
func (s *Site) remains(c Client) bool {
	l := s.layout(c)
	return s.Holds(l.Hooks) || s.Holds(l.Server) && s.memo(s.open(l.Server.Path))[serverKey] == ours
}
