// Package antigravity is all that baton knows of Google's Antigravity.
package antigravity

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

// Client is Antigravity: its editor, its app and its command line.
var Client = spec.Client{
	Name:       "antigravity",
	Title:      "Antigravity",
	Executable: "agy",
	Variables:  []string{"ANTIGRAVITY_AGENT"},
	SessionVar: "ANTIGRAVITY_CONVERSATION_ID",

	Format: format{},
	Undo:   trail.UndoneIfReplaced,
	ScratchFolders: []string{
		"/.gemini/antigravity/brain/", "/.gemini/antigravity-cli/brain/", "/.gemini/antigravity-ide/brain/",
	},

	PromptFlag: "--prompt-interactive",
	Mention:    `\B@`,

	Docs: &spec.Docs{
		Tested:          spec.NeverRun,
		Transcripts:     "`~/.gemini/antigravity*/brain`",
		TranscriptsLack: "refusals, interruptions, and the cause of some errors",
	},
}
