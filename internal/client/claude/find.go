package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Claude Code's transcript format: JSON Lines, one file a session, in
// a folder for each working directory.
type format struct{}

func projects(env userdirs.Env) string {
	return filepath.Join(home.Path(env), "projects")
}

// Transcripts returns the files that may be sessions in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	// A long folder name is cut and given a hash, and different paths can have
	// one name, so this is only a first sieve.
	prefix := where.Slug(root)
	prefix = strings.ToLower(prefix[:min(len(prefix), 200)])
	return where.InProjects(projects(env),
		func(folder string) bool { return strings.HasPrefix(strings.ToLower(folder), prefix) },
		func(file string) bool { return !strings.HasPrefix(file, "agent-") })
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return where.InProjects(projects(env),
		func(string) bool { return true },
		func(file string) bool { return strings.HasPrefix(file, id) })
}

// RanIn reports whether a session is filed under dir. The client moves it when it enters a worktree.
func (format) RanIn(s trail.Session, dir string) bool {
	return filepath.Base(filepath.Dir(s.Path)) == where.Slug(dir)
}

// bookkeeping lists the types of the records that the client writes without a conversation.
var bookkeeping = []string{
	"agent-color", "agent-name", "agent-setting", "ai-title", "attachment", "attribution-snapshot", "bridge-session",
	"custom-title", "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "progress",
	"queue-operation", "relocated", "summary", "system", "tag", "worktree-state",
}

// IsBookkeeping reports whether line is such a record. The client often adds a type, so one that
// only notes a value or two for a session counts as well.
func (format) IsBookkeeping(line []byte) bool {
	var r map[string]any
	jsonl.Decode(line, &r)
	kind, _ := r["type"].(string)
	isNote := r["sessionId"] != nil && len(r) <= 4 && r["message"] == nil && r["content"] == nil && r["text"] == nil
	return slices.Contains(bookkeeping, kind) || kind != "" && isNote
}
