// Package opencode finds and reads opencode's sessions.
package opencode

import (
	"cmp"
	"path/filepath"

	"github.com/baton/baton/internal/client/agent/where"
	"github.com/baton/baton/internal/core/trail"
)

// Format is opencode's: one SQLite database for all sessions, and the JSON
// document that `opencode export` makes of one.
type Format struct{}

// Transcripts returns the databases. Each release channel has its own.
func (Format) Transcripts(home string, getenv func(string) string, _ string) []string {
	data := filepath.Join(cmp.Or(getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "opencode")
	switch chosen := getenv("OPENCODE_DB"); {
	case filepath.IsAbs(chosen):
		return []string{chosen}
	case chosen != "":
		return []string{filepath.Join(data, chosen)}
	}
	return where.Glob(data, "opencode*.db")
}

// Locate returns the databases.
func (f Format) Locate(home string, getenv func(string) string, _ string) []string {
	return f.Transcripts(home, getenv, "")
}

// Helpers returns nothing: an export leaves its subagents' sessions out.
func (Format) Helpers(trail.Session) []string { return nil }
