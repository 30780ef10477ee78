package opencode

import (
	"path/filepath"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Format is opencode's, or a fork's: one SQLite database for all sessions, and the JSON
// document that `opencode export` makes of one, or `opencode session export` in version 2.
type Format struct {
	Name     string // of the folder of data, and of the database in it
	Variable string // names another database
}

// Transcripts returns the databases. Each release channel has its own.
func (f Format) Transcripts(env userdirs.Env, _ string) []string {
	data := filepath.Join(userdirs.XDGData.Path(env), f.Name)
	switch chosen := env(f.Variable); {
	case filepath.IsAbs(chosen):
		return []string{chosen}
	case chosen != "":
		return []string{filepath.Join(data, chosen)}
	}
	return where.Glob(data, f.Name+"*.db")
}

// Locate returns the databases.
func (f Format) Locate(env userdirs.Env, _ string) []string {
	return f.Transcripts(env, "")
}

// SubagentFiles returns nothing: an export leaves its subagents' sessions out.
func (Format) SubagentFiles(trail.Session) []string { return nil }
