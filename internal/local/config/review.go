package config

import (
	"fmt"
	"path/filepath"

	"github.com/baton/baton/internal/sys/userdirs"
)

// ReviewInClient reports whether the user lets proposals be put to them in an MCP client.
// An answer there counts as a person's, so no file that comes with a repository can turn it
// on: not the project's, nor a user's file that a variable has placed in the checkout at root.
// If such a file tries, ignored says so.
func ReviewInClient(root string, inGit bool, env userdirs.Env) (on bool, ignored error) {
	asks := func(path string) bool {
		s := defaults()
		return s.read(path) == nil && s.MCP.Review
	}
	ignore := func(path string) error {
		return fmt.Errorf("mcp.review in %s is ignored: "+
			"only the user can turn it on, in their own settings outside the repository", path)
	}
	if path := filepath.Join(root, ProjectFile); asks(path) {
		ignored = ignore(path)
	}
	path := UserFile(env)
	on = asks(path)
	if on && inGit && within(root, path) {
		return false, ignore(path)
	}
	return on, ignored
}

func within(root, path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}
