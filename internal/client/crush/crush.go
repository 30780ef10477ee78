// Package crush is all that baton knows of Crush.
package crush

import (
	"github.com/baton/baton/internal/client/spec"
)

// Client is Crush. baton cannot start it: its interface takes no first prompt, and "crush run" asks no permission.
var Client = spec.Client{
	Name:      "crush",
	Title:     "Crush",
	Variables: []string{"CRUSH"},

	Format:     format{},
	InWorktree: true,

	Docs: &spec.Docs{
		Tested:      "version 0.46.1, once, with a scripted model; the source of 0.90",
		Transcripts: "`.crush/crush.db` in the folders that Crush's `projects.json` lists, read-only",
		TranscriptsMovedBy: "`CRUSH_GLOBAL_DATA`, `XDG_DATA_HOME`, `LOCALAPPDATA`; " +
			"`data_directory`, within the worktree",
		TranscriptsLack: "a mark on your own commands' templates, so they are quoted as yours",
	},
}
