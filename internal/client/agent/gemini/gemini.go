// Package gemini finds and reads the transcripts of Gemini CLI.
package gemini

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/client/agent/where"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Format is Gemini CLI's: one file a session, in a folder for each project. The
// file is a log of updates in JSON Lines, or in older versions one JSON document.
type Format struct{}

func projects(home string, getenv func(string) string) string {
	return filepath.Join(cmp.Or(getenv("GEMINI_CLI_HOME"), home), ".gemini", "tmp")
}

// Transcripts returns the sessions of the projects in root or below it.
func (Format) Transcripts(home string, getenv func(string) string, root string) []string {
	var paths []string
	for _, project := range where.Glob(projects(home, getenv), "*") {
		// On Windows the client keeps paths in lower case.
		_, below := shell.Within(strings.ToLower(root), strings.ToLower(rootOf(project)))
		if below || filepath.Base(project) == hash(root) {
			paths = append(paths, sessionsOf(project)...)
		}
	}
	return paths
}

// Locate returns the files that may be the session whose id starts with id.
// Their names have its first eight characters.
func (Format) Locate(home string, getenv func(string) string, id string) []string {
	var paths []string
	for _, project := range where.Glob(projects(home, getenv), "*") {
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
				paths, logged[id] = append(paths, path), ext == ".jsonl"
			}
		}
	}
	return paths
}

// Helpers returns the transcripts of a session's subagents.
func (Format) Helpers(s trail.Session) []string {
	if !filepath.IsLocal(s.ID) || filepath.Clean(s.ID) == "." {
		return nil
	}
	return where.Glob(filepath.Join(filepath.Dir(s.Path), s.ID), "*.jsonl")
}

// RanIn is for older versions, which name a project only by a hash of its path.
func (Format) RanIn(s trail.Session, dir string) bool {
	return filepath.Base(filepath.Dir(filepath.Dir(s.Path))) == hash(dir)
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
		line = strings.TrimSpace(line[max(start, 0):]) + "/"
		for end := 1; start >= 0 && end < len(line); end++ {
			if (line[end] == '/' || line[end] == '\\') && hash(line[:end]) == projectHash {
				return line[:end]
			}
		}
	}
	return ""
}
