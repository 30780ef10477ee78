package opencode

import (
	"path/filepath"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is opencode's: one SQLite database for all sessions, and the JSON
// document that `opencode export` makes of one, or `opencode session export` in version 2.
type format struct{}

// Transcripts returns the databases. Each release channel has its own.
func (format) Transcripts(env userdirs.Env, _ string) []string {
	data := filepath.Join(userdirs.XDGData.Path(env), "opencode")
	switch chosen := env("OPENCODE_DB"); {
	case filepath.IsAbs(chosen):
		return []string{chosen}
	case chosen != "":
		return []string{filepath.Join(data, chosen)}
	}
	return where.Glob(data, "opencode*.db")
}

// Locate returns the databases.
func (f format) Locate(env userdirs.Env, _ string) []string {
	return f.Transcripts(env, "")
}

// SubagentFiles returns nothing: an export leaves its subagents' sessions out.
func (format) SubagentFiles(trail.Session) []string { return nil }
