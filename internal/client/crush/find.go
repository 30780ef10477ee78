package crush

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Crush's: an SQLite database for each project, which is in the project.
type format struct{ spec.NoFiles }

// Transcripts returns the databases in root or below it that the user's own Crush has opened. One that
// it never has may have come with the project. They have no links in their paths, which would hide
// from git that it tracks them.
func (format) Transcripts(env userdirs.Env, root string) []string {
	if resolved, err := filepath.EvalSymlinks(root); err == nil && root != "" {
		root = resolved
	}
	var paths []string
	for _, dir := range dataFolders(env) {
		path, err := filepath.EvalSymlinks(filepath.Join(dir, "crush.db"))
		if _, inside := shell.Within(root, path); err == nil && (inside || root == "") {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Locate returns the databases of all projects.
func (f format) Locate(env userdirs.Env, _ string) []string { return f.Transcripts(env, "") }

// dataFolders returns those of the projects in which Crush has run.
func dataFolders(env userdirs.Env) (dirs []string) {
	homes := []string{env("CRUSH_GLOBAL_DATA")}
	if homes[0] == "" {
		homes = []string{
			filepath.Join(userdirs.XDGData.Path(env), "crush"), // on macOS too
			filepath.Join(userdirs.WindowsData.Path(env), "crush"),
		}
	}
	for _, home := range homes {
		var list struct {
			Projects []struct {
				Path string `json:"path"`
				Data string `json:"data_dir"`
			} `json:"projects"`
		}
		data, _ := os.ReadFile(filepath.Join(home, "projects.json"))
		jsonl.Decode(data, &list)
		for _, p := range list.Projects {
			dirs = append(dirs, shell.Join(p.Path, p.Data))
		}
	}
	return dirs
}

// RanIn is for a database whose folder was given another name.
func (format) RanIn(s trail.Session, dir string) bool {
	_, inside := shell.Within(dir, s.Path)
	return inside
}

// folderOf returns the project of a database, or "" if its place does not show that.
func folderOf(path string) string {
	data, err := filepath.Abs(filepath.Dir(path))
	if err != nil || filepath.Base(data) != ".crush" {
		return ""
	}
	return filepath.Dir(data)
}
