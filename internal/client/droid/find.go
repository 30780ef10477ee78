package droid

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Droid's: JSON Lines, one file a session, in a folder for each working directory.
type format struct{}

// letters keeps of a path what is sure to be in the name of its folder, on every system.
func letters(path string) string {
	return strings.ToLower(strings.ReplaceAll(where.Slug(path), "-", ""))
}

// Transcripts returns the files that may be sessions in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	prefix := letters(root)
	return where.InProjects(sessionsFolder(env),
		func(folder string) bool { return strings.HasPrefix(letters(folder), prefix) },
		func(string) bool { return true })
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return where.InProjects(sessionsFolder(env),
		func(string) bool { return true },
		func(file string) bool { return strings.HasPrefix(file, id) })
}

// RanIn reports whether a session is filed under dir.
func (format) RanIn(s trail.Session, dir string) bool {
	name := "-" + strings.NewReplacer("/", "-", ":", "").Replace(strings.TrimPrefix(filepath.ToSlash(dir), "/"))
	return filepath.Base(filepath.Dir(s.Path)) == name
}

// settings is what the client keeps of a session beside its transcript.
type settings struct {
	Tags []struct {
		Name string `json:"name"`
	} `json:"tags"`
	LastRequest struct {
		Input     int `json:"inputTokens"`
		CacheRead int `json:"cacheReadTokens"`
	} `json:"lastCallTokenUsage"`
	Subagents map[string]struct{} `json:"childInclusiveTokenUsageBySessionId"`
}

func settingsOf(transcript string) (s settings) {
	where.ReadJSON(strings.TrimSuffix(transcript, ".jsonl")+".settings.json", &s)
	return s
}

// SubagentFiles returns the transcripts of a session's subagents, which are sessions beside it.
func (format) SubagentFiles(s trail.Session) (paths []string) {
	for _, id := range slices.Sorted(maps.Keys(settingsOf(s.Path).Subagents)) {
		if where.IsUUID(id) && filepath.Base(id) == id {
			paths = append(paths, where.Glob(filepath.Dir(s.Path), id+".jsonl")...)
		}
	}
	return paths
}
