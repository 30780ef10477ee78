// Package goose is all that baton knows of Goose.
package goose

import (
	"github.com/baton/baton/internal/client/spec"
)

// Client is Goose, on the command line and the desktop.
var Client = spec.Client{
	Name:       "goose",
	Title:      "Goose",
	Variables:  []string{"GOOSE_TERMINAL"},
	SessionVar: "AGENT_SESSION_ID",
	// "goose term init" sets the id in the user's shell, from which other agents inherit it.
	SetsUsersShell: true,
	Precedence:     -3,

	Format: format{},

	PromptFlag: "--text",
	Subcommand: subcommand,
	Resume:     spec.ResumeBy("--resume", "--session-id"),

	Docs: &spec.Docs{
		Tested: "version 1.52.0, once, with a scripted model",
		Transcripts: "`~/.local/share/goose/sessions/sessions.db`, read-only; " +
			"on Windows below `%APPDATA%\\Block`",
		TranscriptsMovedBy: "`GOOSE_PATH_ROOT`, `XDG_DATA_HOME`, `APPDATA`",
		TranscriptsLack:    "on the command line, usage limits and interrupted calls; all before a `/clear`",
	},
}

// subcommand allows for "session", which takes no prompt, and "run", which needs one.
func subcommand(hasPrompt bool) []string {
	if hasPrompt {
		return []string{"run", "--interactive"}
	}
	return []string{"session"}
}
