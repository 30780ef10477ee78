// Package config reads the settings: the user's, and over them the project's.
// No setting changes the state of a ledger, which is a function of its events.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/baton/baton/internal/core/text"
)

// ProjectFile is at the top of the worktree, and is meant to be tracked.
const ProjectFile = ".baton.toml"

// Settings are described in docs/hooks.md.
type Settings struct {
	// Sync is "", or says that the ledger is shared: [SyncManual] or [SyncAuto].
	Sync string `toml:"sync"`
	// Server is the address of the project on a server. It only keeps a clone that has not joined one from acting alone.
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
	s.Hooks.Budget, s.Hooks.HoldEffects = 2000, true
	s.Rotation.Context, s.Rotation.Plan = 80, 90
	s.Curate.TodoDays, s.Curate.TrailDays = 30, 90
	return s
}

// UserFile returns the path of the user's settings, or "" if there is no home.
func UserFile(getenv func(string) string) string {
	for _, dir := range [][2]string{{"XDG_CONFIG_HOME", ""}, {"APPDATA", ""}, {"HOME", ".config"}} {
		if base := getenv(dir[0]); filepath.IsAbs(base) {
			return filepath.Join(base, dir[1], "baton", "config.toml")
		}
	}
	return ""
}

// Load returns the settings of the worktree at root. A file with a fault is left
// out whole, so the settings can be used whatever the error.
func Load(root string, getenv func(string) string) (Settings, error) {
	s := defaults()
	var faults []error
	for _, path := range []string{UserFile(getenv), filepath.Join(root, ProjectFile)} {
		next := s
		if err := next.read(path); err != nil {
			faults = append(faults, fmt.Errorf("the settings in %s are not used: %w", path, err))
		} else {
			s = next
		}
	}
	s.MCP.Review = false
	return s, errors.Join(faults...)
}

func (s *Settings) read(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 1<<20:
		return errors.New("it is not a file of at most 1 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = toml.NewDecoder(text.Decoded(bytes.NewReader(data))).Decode(s)
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		if strings.Contains(err.Error(), "cannot decode") { // which goes on in Go's terms
			return fmt.Errorf("line %d: the value has the wrong type; write words in quotes, and numbers, true and false without", line)
		}
		return fmt.Errorf("line %d: %w", line, err)
	}
	percent := func(v float64) bool { return v == 0 || v >= 1 && v <= 100 }
	switch {
	case err != nil:
		return err
	case s.Sync != "" && s.Sync != SyncManual && s.Sync != SyncAuto:
		return errors.New(`sync is "manual" or "auto"`)
	case !percent(s.Rotation.Context) || !percent(s.Rotation.Plan):
		return errors.New("a percentage is from 1 to 100, or 0 for never")
	case s.Hooks.Budget < 1 || s.Curate.TodoDays < 1 || s.Curate.TrailDays < 1:
		return errors.New("a budget or a number of days is at least 1")
	}
	return nil
}

// Unknown returns the keys of the worktree's settings that this baton does not
// know. They are no fault, since a teammate's baton may be newer.
func Unknown(root string, getenv func(string) string) (keys []string) {
	for _, path := range []string{UserFile(getenv), filepath.Join(root, ProjectFile)} {
		var s Settings
		if s = defaults(); s.read(path) != nil {
			continue
		}
		data, _ := os.ReadFile(path)
		if e, ok := errors.AsType[*toml.StrictMissingError](toml.NewDecoder(text.Decoded(bytes.NewReader(data))).DisallowUnknownFields().Decode(&s)); ok {
			for _, missing := range e.Errors {
				keys = append(keys, strings.Join(missing.Key(), ".")+" in "+path)
			}
		}
	}
	return keys
}
