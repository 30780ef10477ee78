// Package copilot finds and reads the transcripts of Copilot CLI.
package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent/where"
	"github.com/baton/baton/internal/core/trail"
)

// Format is Copilot CLI's: a folder for each session, with its events in JSON Lines.
type Format struct{}

// Transcripts returns all sessions: only a file's content says where it ran.
func (f Format) Transcripts(home string, getenv func(string) string, _ string) []string {
	return f.Locate(home, getenv, "")
}

// Locate returns the files that may be the session whose id starts with id.
func (Format) Locate(home string, getenv func(string) string, id string) []string {
	state := filepath.Join(cmp.Or(getenv("COPILOT_HOME"), filepath.Join(home, ".copilot")), "session-state")
	paths := slices.DeleteFunc(where.Glob(state, "*"), func(path string) bool { return !strings.HasPrefix(filepath.Base(path), id) })
	for i, path := range paths {
		if filepath.Ext(path) != ".jsonl" { // early versions had no folders
			paths[i] = filepath.Join(path, "events.jsonl")
		}
	}
	return paths
}

// Helpers returns nothing: a subagent's events are among the session's own.
func (Format) Helpers(trail.Session) []string { return nil }

// Recognizes reports whether line opens a session of Copilot CLI.
func (Format) Recognizes(line []byte) bool {
	opens, inEditor := Opens(line)
	return opens && !inEditor
}

// Read records what one line says.
func (Format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	return Dialect{Tool: tool}.Read(rec, line)
}
