// Package activity follows what an agent's commands and edits came to. [ReadResults] says
// which checks pass or fail, and [ReadWork] lists the files, commits, outside actions and todos.
//
// It is pure, and goes by what was observed, not by what the agent said of it.
package activity

import (
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Scripts holds the commands that have been parsed, by their text and folder.
type Scripts map[[2]string]shell.Script

// Of returns the script of a command, and parses it only once.
func (parsed Scripts) Of(s trail.Step) shell.Script {
	key := [2]string{s.Text, s.Dir}
	script, ok := parsed[key]
	if !ok {
		script = shell.Parse(s.Text, s.Dir)
		parsed[key] = script
	}
	return script
}

// Relative returns p as the reader of a brief would name it, and whether it is
// within the project.
func Relative(s trail.Step, root, p string) (string, bool) {
	roots := s.Session.Roots
	if len(roots) == 0 {
		if _, here := shell.Within(root, s.Session.Dir); !here && s.Session.Dir != "" {
			root = s.Session.Dir
		}
		roots = []string{root}
	}
	name, inside, depth := p, !shell.IsAbs(p), 0
	for _, root := range roots { // one worktree may lie within another
		if rel, ok := shell.Within(root, p); ok && len(root) >= depth {
			name, inside, depth = rel, true, len(root)
		}
	}
	return name, inside
}

// Changed returns the project's files that s is known to have changed.
func Changed(s trail.Step, root string) []string {
	var paths []string
	for _, f := range s.Files {
		if path, inside := Relative(s, root, f.Path); inside && wroteFiles(s) {
			paths = append(paths, path)
		}
	}
	return paths
}

// TookEffect reports whether the changes that s names were made. A failed patch
// names files that it never touched.
func TookEffect(s trail.Step) bool {
	if s.Kind != trail.Edit && s.Kind != trail.Command {
		return false
	}
	return s.Outcome == trail.OK || s.Outcome == trail.Unknown || s.Outcome == trail.Running
}

// wroteFiles is [TookEffect] for the files alone. A script that writes a test and then
// runs it has written the file, even if the test fails.
func wroteFiles(s trail.Step) bool {
	if TookEffect(s) {
		return true
	}
	failedCommand := s.Kind == trail.Command && s.Outcome == trail.Failed
	return failedCommand && len(s.Files) > 0 && (s.Tested || trail.ShowsDiagnosis(s.Output))
}
