package claude

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// The reader's notes on where subagents' transcripts may be.
const (
	noteDelegates = "delegates"  // the session has called for a subagent
	noteInherited = "inherited " // and an agent's id: the earlier session that started it
)

// SubagentFiles returns the transcripts of a session's subagents.
//
// They are in a folder named after the session, where a skill or a slash command
// can put one with no call to show for it. The other places take a search, so
// they are only tried for a session that has called for a subagent.
func (format) SubagentFiles(s trail.Session) []string {
	project := filepath.Dir(s.Path)
	paths := subagentsIn(strings.TrimSuffix(s.Path, ".jsonl"))
	main := s.Cursors[""]
	if main == nil || main.Notes[noteDelegates] == "" || !isName(s.ID) {
		return paths
	}
	for _, folder := range projectsBeside(project) {
		paths = append(paths, subagentsIn(filepath.Join(folder, s.ID))...)
	}
	paths = append(paths, subagentsBeside(s)...)
	for _, note := range slices.Sorted(maps.Keys(main.Notes)) {
		agent, inherited := strings.CutPrefix(note, noteInherited)
		if inherited {
			earlier := subagentsIn(filepath.Join(project, main.Notes[note]))
			paths = append(paths, where.Named(earlier, "agent-"+agent+".jsonl")...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		again := seen[filepath.Base(path)]
		seen[filepath.Base(path)] = true
		return again
	})
}

// isName reports whether an id from a transcript is safe to use as a folder's name.
func isName(id string) bool { return filepath.IsLocal(id) && filepath.Base(id) == id && id != "." }

// projectsBeside returns a project's folder and the client's other ones. A session
// that enters a worktree has files in two.
func projectsBeside(project string) []string {
	all := filepath.Dir(project)
	if filepath.Base(all) != "projects" {
		return []string{project}
	}
	return where.Glob(all, "*")
}

// subagentsIn lists the subagents in a session's folder. A workflow's are further down.
func subagentsIn(session string) []string {
	var paths []string
	dir := filepath.Join(session, "subagents")
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && isSubagent(d.Name()) {
			paths = append(paths, filepath.Join(dir, path))
		}
		return nil // an unreadable folder does not hide the others
	})
	return paths
}

// isSubagent leaves out the files of the client's own side calls, which do no work
// and may repeat the session's.
func isSubagent(file string) bool {
	id, isAgent := strings.CutPrefix(file, "agent-")
	isSideCall := slices.ContainsFunc([]string{"acompact-", "aprompt_suggestion-", "aside_question-"},
		func(kind string) bool { return strings.HasPrefix(id, kind) })
	return isAgent && strings.HasSuffix(file, ".jsonl") && !isSideCall
}

// subagentsBeside is for versions before 2.1.2, which kept the subagents of all
// sessions among the sessions.
func subagentsBeside(s trail.Session) []string {
	return slices.DeleteFunc(where.TranscriptsIn(filepath.Dir(s.Path), isSubagent), func(path string) bool {
		return path == s.Path || sessionOf(path, s.First) != s.ID
	})
}

// sessionOf returns the session that a file's first record names, or "" if the file
// was last written before since.
func sessionOf(path string, since time.Time) string {
	info, err := os.Stat(path)
	if err != nil || info.ModTime().Before(since.Add(-time.Minute)) { // a file's clock is coarser
		return ""
	}
	var first struct {
		SessionID string `json:"sessionId"`
	}
	jsonl.Decode(where.FirstLine(path), &first)
	return first.SessionID
}

// noteOrigin notes a subagent that is in a copy of an earlier session's records.
// Its transcript stays with that session.
func (r reader) noteOrigin(d details) {
	if d.AgentID != "" && !r.Helper && isName(r.SessionID) && r.SessionID != cmp.Or(r.Session.ID, r.SessionID) {
		r.Note(noteInherited+d.AgentID, r.SessionID)
	}
}
