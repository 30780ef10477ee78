// Package cursor finds and reads the transcripts of Cursor's agent.
package cursor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent/where"
	"github.com/baton/baton/internal/core/trail"
)

// Format is Cursor's: JSON Lines, one file a session, in a folder for each
// workspace. It has no times, no results and no token counts.
type Format struct{}

const folder = "agent-transcripts"

func projects(home string) []string {
	return where.Glob(filepath.Join(home, ".cursor", "projects"), "*")
}

// sessionsOf lists a project's transcripts. Early versions gave them no folders.
func sessionsOf(project string) []string {
	return slices.Concat(where.Glob(project, folder+"/*/*.jsonl"), where.Glob(project, folder+"/*.jsonl"))
}

// Transcripts returns the files that may be sessions in root or below it.
func (Format) Transcripts(home string, _ func(string) string, root string) []string {
	var paths []string
	for _, project := range projects(home) {
		if strings.HasPrefix(slug(filepath.Base(project)), slug(root)) {
			paths = append(paths, sessionsOf(project)...)
		}
	}
	return paths
}

// Locate returns the files that may be the session whose id starts with id.
func (Format) Locate(home string, _ func(string) string, id string) []string {
	var paths []string
	for _, project := range projects(home) {
		paths = append(paths, where.Named(sessionsOf(project), id)...)
	}
	return paths
}

// Helpers returns the transcripts of a session's subagents.
func (Format) Helpers(s trail.Session) []string {
	if dir := filepath.Dir(s.Path); filepath.Base(dir) == s.ID {
		return where.Glob(dir, "subagents/*.jsonl")
	}
	return nil
}

// RanIn is for a workspace that cannot be found from its name alone.
func (Format) RanIn(s trail.Session, dir string) bool { return workspaceOf(s.Path) == slug(dir) }

// identify fills in a session from the path of its file, since no record names it.
func identify(s *trail.Session) {
	name := strings.TrimSuffix(filepath.Base(s.Path), ".jsonl")
	workspace := workspaceOf(s.Path)
	if workspace != "" || len(name) == 36 && strings.Count(name, "-") == 4 {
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
	words := strings.FieldsFunc(strings.ToLower(dir), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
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
