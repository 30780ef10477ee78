// Package config reads the settings: the user's, and over them the project's.
// No setting changes the state of a ledger, which is a function of its events.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/sys/userdirs"
)

// ProjectFile is at the top of the worktree, and is meant to be tracked.
const ProjectFile = ".baton.toml"

// Settings are described in docs/hooks.md.
type Settings struct {
	// Sync is "", or says that the ledger is shared: [SyncManual] or [SyncAuto].
	Sync string `toml:"sync"`
	// Server is the address of the project on a server. All it does is keep a clone that
	// has not joined one from acting alone.
	Server string `toml:"server"`
	Hooks  struct {
		Budget      int  `toml:"budget"`
		AskAtStop   bool `toml:"ask_at_stop"`
		HoldEffects bool `toml:"hold_effects"`
	} `toml:"hooks"`
	Rotation struct {
		Context float64 `toml:"context_percent"`
		Plan    float64 `toml:"plan_percent"`
	} `toml:"rotation"`
	Curate struct {
		TodoDays  int `toml:"todo_days"`
		TrailDays int `toml:"trail_days"`
	} `toml:"curate"`
	History struct {
		// Exclude is the folders whose sessions are neither searched nor recalled. In what [Load] returns
		// they are absolute, and are those of both files.
		Exclude []string `toml:"exclude"`
	} `toml:"history"`
	// MCP is false in what [Load] returns, since it matters which file says it: see [ReviewInClient].
	MCP struct {
		Review bool `toml:"review"`
	} `toml:"mcp"`
}

// The values of Sync.
const (
	SyncManual = "manual"
	SyncAuto   = "auto"
)

// Shared reports whether the settings say that the project shares its ledger.
func (s Settings) Shared() bool { return s.Sync != "" || s.Server != "" }

func defaults() (s Settings) {
	s.Hooks.Budget = 2000
	s.Hooks.HoldEffects = true
	s.Rotation.Context = 80
	s.Rotation.Plan = 90
	s.Curate.TodoDays = 30
	s.Curate.TrailDays = 90
	return s
}

// UserFile returns the path of the user's settings, or "" if there is no home.
func UserFile(env userdirs.Env) string {
	dir := userdirs.Config(env)
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "config.toml")
}

// files returns the paths of the settings, each before those that override it.
func files(root string, env userdirs.Env) []string {
	return []string{UserFile(env), filepath.Join(root, ProjectFile)}
}

// Load returns the settings of the worktree at root. A file with a fault is left
// out whole, so the settings can be used whatever the error.
func Load(root string, env userdirs.Env) (Settings, error) { return load(files(root, env), root, env) }

// LoadUser is [Load] for the user's own settings alone. A relative folder in them counts from the home folder.
func LoadUser(env userdirs.Env) (Settings, error) {
	return load([]string{UserFile(env)}, userdirs.Home(env), env)
}

func load(paths []string, root string, env userdirs.Env) (Settings, error) {
	s := defaults()
	var faults []error
	for _, path := range paths {
		next := s
		next.History.Exclude = nil
		if err := next.read(path); err != nil {
			faults = append(faults, fmt.Errorf("the settings in %s are not used: %w", path, err))
			continue
		}
		next.History.Exclude = append(absolute(next.History.Exclude, root, env), s.History.Exclude...)
		s = next
	}
	s.MCP.Review = false
	return s, errors.Join(faults...)
}

// absolute returns folders with "~" as the home folder, variables filled in, and those that are relative below root.
func absolute(folders []string, root string, env userdirs.Env) (list []string) {
	for _, folder := range folders {
		folder = os.Expand(folder, func(name string) string { return cmp.Or(env(name), "$"+name) })
		folder = filepath.FromSlash(strings.TrimSpace(folder))
		switch first, rest, _ := strings.Cut(folder, string(filepath.Separator)); {
		case first == "~":
			folder = filepath.Join(userdirs.Home(env), rest)
		case !filepath.IsAbs(folder):
			folder = filepath.Join(root, folder)
		}
		list = append(list, filepath.Clean(folder))
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && resolved != folder {
			list = append(list, resolved)
		}
	}
	return list
}

// Excludes reports whether dir is in a folder whose sessions are neither searched nor recalled.
func (s Settings) Excludes(dir string) bool {
	return slices.ContainsFunc(s.History.Exclude, func(folder string) bool {
		rel, err := filepath.Rel(folder, filepath.FromSlash(dir))
		return err == nil && filepath.IsLocal(rel)
	})
}

// read lays a file over s, if there is one. After an error s must be dropped.
func (s *Settings) read(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 64<<10:
		return errors.New("it is not a file of at most 64 KiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := decoder(data).Decode(s); err != nil {
		return explain(err)
	}
	return s.check()
}

func decoder(data []byte) *toml.Decoder { return toml.NewDecoder(text.Decoded(bytes.NewReader(data))) }

// explain words an error of the decoder for the person who wrote the file.
func explain(err error) error {
	e, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := e.Position()
	if strings.Contains(err.Error(), "cannot decode") { // which goes on in Go's terms
		return fmt.Errorf("line %d: the value has the wrong type; "+
			"write words in quotes, and numbers, true and false without", line)
	}
	return fmt.Errorf("line %d: %w", line, err)
}

func (s *Settings) check() error {
	percent := func(v float64) bool { return v == 0 || v >= 1 && v <= 100 }
	switch {
	case s.Sync != "" && s.Sync != SyncManual && s.Sync != SyncAuto:
		return errors.New(`sync is "manual" or "auto"`)
	case !percent(s.Rotation.Context) || !percent(s.Rotation.Plan):
		return errors.New("a percentage is from 1 to 100, or 0 for never")
	case slices.Contains(s.History.Exclude, ""):
		return errors.New("a folder to exclude has no name")
	case s.Hooks.Budget < 1 || s.Curate.TodoDays < 1 || s.Curate.TrailDays < 1:
		return errors.New("a budget or a number of days is at least 1")
	}
	return nil
}

// Unknown returns the keys of the worktree's settings that this baton does not
// know. They are no fault, since a teammate's baton may be newer.
func Unknown(root string, env userdirs.Env) (keys []string) {
	for _, path := range files(root, env) {
		s := defaults()
		if err := s.read(path); err != nil {
			continue // Load reports it
		}
		data, _ := os.ReadFile(path) // it may be missing
		err := decoder(data).DisallowUnknownFields().Decode(&s)
		if e, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			for _, missing := range e.Errors {
				keys = append(keys, strings.Join(missing.Key(), ".")+" in "+path)
			}
		}
	}
	return keys
}
