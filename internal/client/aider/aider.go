// Package aider is all that baton knows of Aider.
package aider

import "github.com/baton/baton/internal/client/spec"

// Client is Aider.
var Client = spec.Client{
	Name:       "aider",
	Title:      "Aider",
	Format:     format{},
	Undated:    true,
	InWorktree: true,
	Docs: &spec.Docs{
		Tested:             "not run; fixtures, and a published history",
		Transcripts:        "`.aider.chat.history.md` at the top of the worktree",
		TranscriptsMovedBy: "`AIDER_CHAT_HISTORY_FILE`, if relative",
		TranscriptsLack:    "results of commands; times, but for a chat's start",
	},
}
