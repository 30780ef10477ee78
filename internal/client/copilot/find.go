package copilot

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Copilot CLI's: a folder for each session, with its events in JSON Lines.
type format struct{}

// Transcripts returns all sessions: only a file's content says where it ran.
func (f format) Transcripts(env userdirs.Env, _ string) []string {
	return f.Locate(env, "")
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	entries := where.Glob(filepath.Join(home.Path(env), "session-state"), "*")
	paths := slices.DeleteFunc(entries, func(path string) bool { return !strings.HasPrefix(filepath.Base(path), id) })
	for i, path := range paths {
		if filepath.Ext(path) != ".jsonl" { // early versions had no folders
			paths[i] = filepath.Join(path, "events.jsonl")
		}
	}
	return paths
}

// SubagentFiles returns nothing: a subagent's events are among the session's own.
func (format) SubagentFiles(trail.Session) []string { return nil }

// Recognizes reports whether line opens a session of Copilot CLI.
func (format) Recognizes(line []byte) bool {
	opens, inEditor := Opens(line)
	return opens && !inEditor
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	return Dialect{Tool: tool}.Read(rec, line)
}
