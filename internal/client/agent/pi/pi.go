// Package pi finds and reads the transcripts of the pi coding agent.
package pi

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/agent/where"
	"github.com/baton/baton/internal/core/trail"
)

// Format is pi's: JSON Lines, one file a session, in a folder for each working directory.
type Format struct{}

// sessions returns the transcripts in the folders whose name starts with prefix.
func sessions(home string, getenv func(string) string, prefix string) []string {
	setting := func(name string) string {
		if rest, ok := strings.CutPrefix(getenv(name), "~"); ok {
			return home + rest
		}
		return getenv(name)
	}
	var paths []string
	if dir := setting("PI_CODING_AGENT_SESSION_DIR"); dir != "" {
		paths = where.Glob(dir, "*.jsonl")
	}
	for _, folder := range where.Glob(cmp.Or(setting("PI_CODING_AGENT_DIR"), filepath.Join(home, ".pi", "agent")), "sessions/*") {
		if strings.HasPrefix(filepath.Base(folder), prefix) {
			paths = append(paths, where.Glob(folder, "*.jsonl")...)
		}
	}
	return paths
}

// Transcripts returns the files that may be sessions in root or below it.
func (Format) Transcripts(home string, getenv func(string) string, root string) []string {
	return sessions(home, getenv, "--"+strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(root, "/")))
}

// Locate returns the files that may be the session whose id starts with id.
func (Format) Locate(home string, getenv func(string) string, id string) []string {
	return where.Named(sessions(home, getenv, ""), "_"+id)
}

// Helpers returns nothing: pi has no subagents.
func (Format) Helpers(trail.Session) []string { return nil }
