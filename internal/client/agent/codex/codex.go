// Package codex finds and reads the transcripts of Codex, which it calls rollouts.
package codex

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
