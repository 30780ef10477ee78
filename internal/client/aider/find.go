package aider

import (
	"path/filepath"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Aider's: one Markdown file at the top of a repository, to which
// every chat is appended. It has no exit statuses, and no times but a chat's start.
type format struct{}

const fileName = ".aider.chat.history.md"

// Transcripts returns where the history of root would be.
func (format) Transcripts(env userdirs.Env, root string) []string {
	if root == "" {
		return nil
	}
	paths := []string{filepath.Join(root, fileName)}
	if other := env("AIDER_CHAT_HISTORY_FILE"); filepath.IsLocal(other) {
		paths = append(paths, filepath.Join(root, other))
	}
	return paths
}

// Locate returns the histories of the working directory and those above it.
// Aider keeps no list of the others.
func (f format) Locate(env userdirs.Env, _ string) []string {
	var paths []string
	dir := env("PWD")
	for filepath.IsAbs(dir) {
		paths = append(paths, f.Transcripts(env, dir)...)
		if filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return paths
}

// SubagentFiles returns nothing: Aider has no subagents.
func (format) SubagentFiles(trail.Session) []string { return nil }

// RanIn is for a history that was given another name, and so may lie anywhere.
func (format) RanIn(s trail.Session, dir string) bool {
	rel, err := filepath.Rel(dir, s.Path)
	return err == nil && filepath.IsLocal(rel)
}
