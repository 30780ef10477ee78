package pi

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is pi's: JSON Lines, one file a session, in a folder for each working directory.
type format struct{}

// sessions returns the transcripts in the folders whose name starts with prefix.
func sessions(env userdirs.Env, prefix string) []string {
	setting := func(name string) string {
		if rest, ok := strings.CutPrefix(env(name), "~"); ok {
			return userdirs.Home(env) + rest
		}
		return env(name)
	}
	var paths []string
	if dir := setting("PI_CODING_AGENT_SESSION_DIR"); dir != "" {
		paths = where.Glob(dir, "*.jsonl")
	}
	top := cmp.Or(setting("PI_CODING_AGENT_DIR"), filepath.Join(userdirs.Home(env), ".pi", "agent"))
	for _, folder := range where.Glob(top, "sessions/*") {
		if strings.HasPrefix(filepath.Base(folder), prefix) {
			paths = append(paths, where.Glob(folder, "*.jsonl")...)
		}
	}
	return paths
}

// Transcripts returns the files that may be sessions in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	return sessions(env, "--"+slug(root))
}

// RanIn reports whether a session is filed under dir.
func (format) RanIn(s trail.Session, dir string) bool {
	return filepath.Base(filepath.Dir(s.Path)) == "--"+slug(dir)+"--"
}

// slug names a folder as the client does.
func slug(dir string) string {
	return strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimPrefix(dir, "/"))
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return where.Named(sessions(env, ""), "_"+id)
}

// SubagentFiles returns nothing: pi has no subagents.
func (format) SubagentFiles(trail.Session) []string { return nil }
