package gemini

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/sys/userdirs"
)

// briefFolder returns the client's own folder for the project in dir. That is the one place outside
// the project that it reads without asking, and inside it refuses whatever git ignores.
// If the client has never run in dir, this makes a folder, which the client takes by its .project_root.
func briefFolder(env userdirs.Env, dir string) (string, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	name := filepath.Base(root)
	if runtime.GOOS == "windows" {
		root = strings.ToLower(root)
	}
	for _, project := range where.Glob(projects(env), "*") {
		if rootOf(project) == root {
			return project, nil
		}
	}
	project := filepath.Join(projects(env), slug(name)+"-"+hash(root)[:8])
	if err := os.MkdirAll(project, 0o700); err != nil {
		return "", err
	}
	return project, os.WriteFile(filepath.Join(project, ".project_root"), []byte(root), 0o600)
}

// slug keeps to the characters that the client allows in the name of a project's folder.
func slug(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
}
