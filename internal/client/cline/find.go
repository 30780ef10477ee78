package cline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Cline's: a folder for each session, in which a JSON document has the messages of each of its agents.
type format struct{}

const messagesSuffix = ".messages.json"

// Transcripts returns those of all folders, since only a session's own files say where it ran.
func (f format) Transcripts(env userdirs.Env, _ string) []string { return f.Locate(env, "") }

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) (paths []string) {
	top := cmp.Or(env("CLINE_SESSION_DATA_DIR"), filepath.Join(dataFolder(env), "sessions"))
	sessions, _ := os.ReadDir(top)
	for _, session := range sessions {
		if name := session.Name(); strings.HasPrefix(name, id) {
			paths = append(paths, filepath.Join(top, name, name+messagesSuffix))
		}
	}
	return paths
}

// SubagentFiles returns the other documents of messages in a session's folder.
func (format) SubagentFiles(s trail.Session) []string {
	dir := filepath.Dir(s.Path)
	if filepath.Base(dir) != s.ID {
		return nil
	}
	return slices.DeleteFunc(where.Glob(dir, "*"+messagesSuffix), func(path string) bool {
		return filepath.Base(path) == filepath.Base(s.Path)
	})
}

// beside returns the path of another of a session's files.
func beside(transcript, suffix string) string {
	return strings.TrimSuffix(transcript, messagesSuffix) + suffix
}

// A manifest is what the client keeps of a session beside its messages.
type manifest struct {
	ID          string `json:"session_id"`
	Cwd         string `json:"cwd"`
	Interactive bool   `json:"interactive"`
	Metadata    struct {
		Origin struct {
			Mode string `json:"mode"`
		} `json:"sessionHistoryOrigin"`
		Git struct {
			Branch string `json:"branch"`
		} `json:"git"`
		Fork struct {
			From string `json:"forkedFromSessionId"`
		} `json:"fork"`
	} `json:"metadata"`
}

// Label returns what the manifest beside a transcript says of its session.
func (format) Label(path string) (trail.Session, bool) {
	var m manifest
	if !strings.HasSuffix(path, messagesSuffix) || !where.ReadJSON(beside(path, ".json"), &m) || m.ID == "" {
		return trail.Session{}, false
	}
	s := trail.Session{ID: m.ID, Dir: m.Cwd, Branch: m.Metadata.Git.Branch, ForkOf: m.Metadata.Fork.From}
	switch {
	case m.Metadata.Origin.Mode == "automation": // nobody typed its prompt
		s.Role = trail.Delegated
	case !m.Interactive:
		s.Role = trail.Headless
	}
	return s, true
}
