// Package claude finds and reads Claude Code's transcripts.
package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
)

// Format is Claude Code's transcript format: JSON Lines, one file a session, in
// a folder for each working directory.
type Format struct{}

func projects(home string, getenv func(string) string) string {
	return filepath.Join(cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "projects")
}

// Transcripts returns the files that may be sessions in root or below it.
func (Format) Transcripts(home string, getenv func(string) string, root string) []string {
	// A long folder name is cut and given a hash, and different paths can have
	// one name, so this is only a first sieve.
	prefix := slug(root)
	prefix = strings.ToLower(prefix[:min(len(prefix), 200)])
	return inProjects(projects(home, getenv), func(folder, file string) bool {
		return strings.HasPrefix(strings.ToLower(folder), prefix) && (file == "" || !strings.HasPrefix(file, "agent-"))
	})
}

// Locate returns the files that may be the session whose id starts with id.
func (Format) Locate(home string, getenv func(string) string, id string) []string {
	return inProjects(projects(home, getenv), func(_, file string) bool { return file == "" || strings.HasPrefix(file, id) })
}

// inProjects lists the transcripts that keep accepts. It is first asked about
// each folder, with no file.
func inProjects(dir string, keep func(folder, file string) bool) []string {
	var paths []string
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		if keep(folder.Name(), "") {
			paths = append(paths, transcriptsIn(filepath.Join(dir, folder.Name()), func(file string) bool { return keep(folder.Name(), file) })...)
		}
	}
	return paths
}

func transcriptsIn(dir string, keep func(file string) bool) []string {
	var paths []string
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		if strings.HasSuffix(f.Name(), ".jsonl") && keep(f.Name()) {
			paths = append(paths, filepath.Join(dir, f.Name()))
		}
	}
	return paths
}

// slug names a folder as the client does, by UTF-16 code unit.
func slug(dir string) string {
	var b strings.Builder
	for _, c := range utf16.Encode([]rune(dir)) {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			c = '-'
		}
		b.WriteByte(byte(c))
	}
	return b.String()
}
