package codex

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Codex's rollout format: JSON Lines, one file a thread, in a folder
// for each day.
type format struct{}

func sessions(env userdirs.Env) string {
	return filepath.Join(home.Path(env), "sessions")
}

// Transcripts returns all rollouts: only a file's content says where it ran.
func (format) Transcripts(env userdirs.Env, _ string) []string {
	return rollouts(sessions(env), func(string) bool { return true })
}

// Locate returns the files that may be the thread whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return rollouts(sessions(env), func(name string) bool { return strings.Contains(name, "-"+id) })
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
