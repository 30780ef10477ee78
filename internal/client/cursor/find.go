package cursor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Cursor's: JSON Lines, one file a session, in a folder for each
// workspace. It has no times, no results and no token counts. The editor also
// keeps its chats in a database, which has those.
type format struct{}

const folder = "agent-transcripts"

// Stores returns where the editor's database may be.
func (format) Stores(env userdirs.Env) []string {
	return []string{filepath.Join(userdirs.Apps().Path(env), "Cursor", "User", "globalStorage", "state.vscdb")}
}

func projects(env userdirs.Env) []string {
	return where.Glob(filepath.Join(home.Path(env), "projects"), "*")
}

// sessionsOf lists a project's transcripts. Early versions gave them no folders.
func sessionsOf(project string) []string {
	return slices.Concat(where.Glob(project, folder+"/*/*.jsonl"), where.Glob(project, folder+"/*.jsonl"))
}

// Transcripts returns the files that may be sessions in root or below it.
func (f format) Transcripts(env userdirs.Env, root string) []string {
	paths := f.Stores(env)
	for _, project := range projects(env) {
		if strings.HasPrefix(slug(filepath.Base(project)), slug(root)) {
			paths = append(paths, sessionsOf(project)...)
		}
	}
	return paths
}

// Locate returns the files that may be the session whose id starts with id.
func (f format) Locate(env userdirs.Env, id string) []string {
	paths := f.Stores(env)
	for _, project := range projects(env) {
		paths = append(paths, where.Named(sessionsOf(project), id)...)
	}
	return paths
}

// SubagentFiles returns the transcripts of a session's subagents.
func (format) SubagentFiles(s trail.Session) []string {
	if dir := filepath.Dir(s.Path); filepath.Base(dir) == s.ID {
		return where.Glob(dir, "subagents/*.jsonl")
	}
	return nil
}

// RanIn is for a workspace that cannot be found from its name alone.
func (format) RanIn(s trail.Session, dir string) bool {
	workspace := workspaceOf(s.Path)
	return workspace != "" && workspace == slug(dir)
}

// identify fills in a session from the path of its file, since no record names it.
func identify(s *trail.Session) {
	name := strings.TrimSuffix(filepath.Base(s.Path), ".jsonl")
	workspace := workspaceOf(s.Path)
	if workspace != "" || where.IsUUID(name) {
		s.ID = name
	}
	if dir := filepath.Dir(s.Path); filepath.Base(dir) == "subagents" {
		s.Role, s.Parent = trail.Delegated, filepath.Base(filepath.Dir(dir))
	}
	if workspace == "" {
		return
	}
	top := string(filepath.Separator)
	if drive, rest, _ := strings.Cut(workspace, "-"); filepath.VolumeName(s.Path) != "" {
		top, workspace = strings.ToUpper(drive)+":"+top, rest
	}
	s.Dir = resolve(top, workspace)
}

// workspaceOf returns the slug of the workspace that a transcript is filed under, or "".
func workspaceOf(transcript string) string {
	project, _, ok := strings.Cut(filepath.ToSlash(transcript), "/"+folder+"/")
	if !ok {
		return ""
	}
	return slug(filepath.Base(project))
}

// slug names a folder as the client does, but in lower case.
func slug(dir string) string {
	separates := func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') }
	words := strings.FieldsFunc(strings.ToLower(dir), separates)
	return strings.Join(words, "-")
}

// resolve returns a folder below dir with the given slug, or "". A slug does not
// show where one name ends and the next begins, so only the disk can tell.
func resolve(dir, rest string) string {
	entries, _ := os.ReadDir(dir)
	for _, e := range slices.Backward(entries) { // "shop-v2" before "shop", and that before ".shop"
		name, path := slug(e.Name()), filepath.Join(dir, e.Name())
		if name == "" || e.Type().IsRegular() {
			continue
		}
		if name == rest {
			return path
		}
		if below, ok := strings.CutPrefix(rest, name+"-"); ok {
			if found := resolve(path, below); found != "" {
				return found
			}
		}
	}
	return ""
}
