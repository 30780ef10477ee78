package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Qwen Code's: JSON Lines, one file a session, in a folder for each working directory.
type format struct{}

// chats returns the transcripts whose name starts with id, in the projects whose name starts with prefix.
// On Windows the client writes those in lower case.
func chats(env userdirs.Env, prefix, id string) (paths []string) {
	top := filepath.Join(cmp.Or(env("QWEN_RUNTIME_DIR"), home.Path(env)), "projects")
	projects, _ := os.ReadDir(top)
	keep := func(file string) bool { return strings.HasPrefix(file, id) && strings.Count(file, ".") == 1 }
	for _, project := range projects {
		if strings.HasPrefix(strings.ToLower(project.Name()), strings.ToLower(prefix)) {
			paths = append(paths, where.TranscriptsIn(filepath.Join(top, project.Name(), "chats"), keep)...)
		}
	}
	return paths
}

// Transcripts returns the files that may be sessions in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	return chats(env, where.Slug(root), "")
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string { return chats(env, "", id) }

func projectOf(s trail.Session) string { return filepath.Dir(filepath.Dir(s.Path)) }

// RanIn reports whether a session is filed under dir.
func (format) RanIn(s trail.Session, dir string) bool {
	return strings.EqualFold(filepath.Base(projectOf(s)), where.Slug(dir))
}

// SubagentFiles returns the transcripts of a session's subagents.
func (format) SubagentFiles(s trail.Session) []string {
	if !where.IsUUID(s.ID) || !filepath.IsLocal(s.ID) {
		return nil
	}
	return where.Glob(filepath.Join(projectOf(s), "subagents", s.ID), "agent-*.jsonl")
}
