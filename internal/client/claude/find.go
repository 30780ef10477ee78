package claude

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Claude Code's transcript format: JSON Lines, one file a session, in
// a folder for each working directory.
type format struct{}

func projects(env userdirs.Env) string {
	return filepath.Join(home.Path(env), "projects")
}

// Transcripts returns the files that may be sessions in root or below it.
func (format) Transcripts(env userdirs.Env, root string) []string {
	// A long folder name is cut and given a hash, and different paths can have
	// one name, so this is only a first sieve.
	prefix := slug(root)
	prefix = strings.ToLower(prefix[:min(len(prefix), 200)])
	return inProjects(projects(env),
		func(folder string) bool { return strings.HasPrefix(strings.ToLower(folder), prefix) },
		func(file string) bool { return !strings.HasPrefix(file, "agent-") })
}

// Locate returns the files that may be the session whose id starts with id.
func (format) Locate(env userdirs.Env, id string) []string {
	return inProjects(projects(env),
		func(string) bool { return true },
		func(file string) bool { return strings.HasPrefix(file, id) })
}

// inProjects lists the transcripts that keepFile accepts, in the folders that keepFolder does.
func inProjects(dir string, keepFolder, keepFile func(name string) bool) []string {
	var paths []string
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		if keepFolder(folder.Name()) {
			paths = append(paths, transcriptsIn(filepath.Join(dir, folder.Name()), keepFile)...)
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
