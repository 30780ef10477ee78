// Package aider finds and reads Aider's chat history.
package aider

import (
	"path/filepath"

	"github.com/baton/baton/internal/core/trail"
)

// Format is Aider's: one Markdown file at the top of a repository, to which
// every chat is appended. It has no exit statuses, and no times but a chat's start.
type Format struct{}

const fileName = ".aider.chat.history.md"

// Transcripts returns where the history of root would be.
func (Format) Transcripts(_ string, getenv func(string) string, root string) []string {
	paths := []string{filepath.Join(root, fileName)}
	if other := getenv("AIDER_CHAT_HISTORY_FILE"); filepath.IsLocal(other) {
		paths = append(paths, filepath.Join(root, other))
	}
	return paths
}

// Locate returns the histories of the working directory and those above it.
// Aider keeps no list of the others.
func (f Format) Locate(home string, getenv func(string) string, _ string) []string {
	var paths []string
	for dir, below := getenv("PWD"), ""; filepath.IsAbs(dir) && dir != below; dir, below = filepath.Dir(dir), dir {
		paths = append(paths, f.Transcripts(home, getenv, dir)...)
	}
	return paths
}

// Helpers returns nothing: Aider has no subagents.
func (Format) Helpers(trail.Session) []string { return nil }

// RanIn is for a history that was given another name, and so may lie anywhere.
func (Format) RanIn(s trail.Session, dir string) bool {
	rel, err := filepath.Rel(dir, s.Path)
	return err == nil && filepath.IsLocal(rel)
}
