// Package codex finds and reads the transcripts of Codex, which it calls rollouts.
package codex

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/jsonl"
	"github.com/baton/baton/internal/trail"
)

// Format is Codex's rollout format: JSON Lines, one file a thread, in a folder
// for each day.
type Format struct{}

func sessions(home string, getenv func(string) string) string {
	return filepath.Join(cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "sessions")
}

// Transcripts returns all rollouts: only a file's content says where it ran.
func (Format) Transcripts(home string, getenv func(string) string, _ string) []string {
	return rollouts(sessions(home, getenv), func(string) bool { return true })
}

// Locate returns the files that may be the thread whose id starts with id.
func (Format) Locate(home string, getenv func(string) string, id string) []string {
	return rollouts(sessions(home, getenv), func(name string) bool { return strings.Contains(name, "-"+id) })
}

// Helpers returns the rollouts of the subagents that a session started.
func (Format) Helpers(s trail.Session) []string {
	const depth = 4 // sessions/YYYY/MM/DD/rollout
	root := s.Path
	for range depth {
		root = filepath.Dir(root)
	}
	if filepath.Base(root) != "sessions" {
		return nil
	}
	// Names start with the time of creation, and a child is no older than its parent.
	const stamp = len("rollout-2006-01-02")
	day := filepath.Base(s.Path)
	day = day[:min(len(day), stamp)]
	var paths []string
	for _, path := range rollouts(root, func(name string) bool { return name >= day }) {
		if r := firstRecord(path); r.Payload.ID != s.ID && r.Payload.spawnedBy() == s.ID {
			paths = append(paths, path)
		}
	}
	return paths
}

func rollouts(dir string, keep func(name string) bool) []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".jsonl") && keep(d.Name()) {
			paths = append(paths, filepath.Join(dir, path))
		}
		return nil // an unreadable folder does not hide the others
	})
	return paths
}

func firstRecord(path string) (r record) {
	f, err := os.Open(path)
	if err != nil {
		return r
	}
	defer func() { _ = f.Close() }()
	if line, err := jsonl.NewReader(f).Next(); err == nil {
		jsonl.Decode(line.Data, &r)
	}
	return r
}
