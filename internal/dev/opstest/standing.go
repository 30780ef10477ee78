package opstest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
)

// Sh runs a script in the project, as its user would.
func (p *Project) Sh(script string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.Dir, p.Env("GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	cmd.Env = append(cmd.Env, cmd.Env[1]+":/usr/bin:/bin")
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// Repository returns a digest of all that git keeps, with the times.
func (p *Project) Repository() string {
	sum := sha256.New()
	_ = filepath.WalkDir(filepath.Join(p.Dir, ".git"), func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.Name() == "baton" {
			return filepath.SkipDir
		}
		if strings.Contains(path, "objects") { // git touches one that it finds it has
			fmt.Fprintln(sum, path)
		} else if info, err := d.Info(); err == nil && !d.IsDir() {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime())
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}
