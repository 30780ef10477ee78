package gemini

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Gemini CLI's: one file a session, in a folder for each project. The
// file is a log of updates in JSON Lines, or in older versions one JSON document.
type format struct{}

func projects(env userdirs.Env) string {
	return filepath.Join(home.Path(env), ".gemini", "tmp")
}

// Transcripts returns the sessions of the projects in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	var paths []string
	for _, project := range where.Glob(projects(env), "*") {
		// On Windows the client keeps paths in lower case.
		_, below := shell.Within(strings.ToLower(root), strings.ToLower(rootOf(project)))
		if root == "" || below || filepath.Base(project) == hash(root) {
			paths = append(paths, sessionsOf(project)...)
		}
	}
	return paths
}

// Locate returns the files that may be the session whose id starts with id.
// Their names have its first eight characters.
func (format) Locate(env userdirs.Env, id string) []string {
	var paths []string
	for _, project := range where.Glob(projects(env), "*") {
		paths = append(paths, where.Named(sessionsOf(project), "-"+id[:min(len(id), 8)])...)
	}
	return paths
}

// sessionsOf lists a project's transcripts, which are named by time and id. On
// resuming, the client opens a second log with the same id before it goes back to
// the first, and it turns a document into a log and leaves the document.
func sessionsOf(project string) []string {
	var paths []string
	logged := map[string]bool{}
	all := where.Glob(project, "chats/session-*")
	for _, ext := range []string{".jsonl", ".json"} {
		for _, path := range all {
			name, ok := strings.CutSuffix(path, ext)
			if id := name[strings.LastIndexByte(name, '-'):]; ok && !logged[id] {
				paths = append(paths, path)
				logged[id] = ext == ".jsonl"
			}
		}
	}
	return paths
}

// SubagentFiles returns the transcripts of a session's subagents.
func (format) SubagentFiles(s trail.Session) []string {
	if !filepath.IsLocal(s.ID) || filepath.Clean(s.ID) == "." {
		return nil
	}
	return where.Glob(filepath.Join(filepath.Dir(s.Path), s.ID), "*.jsonl")
}

// RanIn reports whether a session is filed under dir. Older versions name a project only by a hash of its path.
func (format) RanIn(s trail.Session, dir string) bool {
	project := filepath.Dir(filepath.Dir(s.Path))
	return filepath.Base(project) == hash(dir) || rootOf(project) == dir
}

// rootOf returns the folder that a project's folder is for, or "".
func rootOf(project string) string {
	root, _ := os.ReadFile(filepath.Join(project, ".project_root"))
	return strings.TrimSpace(string(root))
}

func hash(dir string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(dir))) }

// rootIn returns the project's folder if text names a path in it. A transcript
// has only the folder's hash, which is enough to confirm one.
func rootIn(text, projectHash string) string {
	for line := range strings.Lines(text[:min(len(text), 1000)]) {
		start := strings.IndexByte(line, '/')
		if drive := strings.Index(line, `:\`); drive > 0 {
			start = drive - 1
		}
		if start < 0 {
			continue
		}
		line = strings.TrimSpace(line[start:]) + "/"
		for end := 1; end < len(line); end++ {
			if (line[end] == '/' || line[end] == '\\') && hash(line[:end]) == projectHash {
				return line[:end]
			}
		}
	}
	return ""
}
