// Package pi is all that baton knows of the pi coding agent.
package pi

import "github.com/baton/baton/internal/client/spec"

// Client is the pi coding agent.
var Client = spec.Client{
	Name:       "pi",
	Title:      "pi",
	Variables:  []string{"PI_CODING_AGENT"},
	SessionVar: "PI_SESSION_ID",

	Format: format{},

	PromptFlag: spec.NoFlag, // its earlier versions take "--" for a flag with a value
	Resume:     spec.ResumeBy("--session"),

	Docs: &spec.Docs{
		Tested:             "version 0.73.1, once, with a scripted model",
		Transcripts:        "`~/.pi/agent/sessions`",
		TranscriptsMovedBy: "`PI_CODING_AGENT_DIR`, `PI_CODING_AGENT_SESSION_DIR`",
		TranscriptsLack:    "todos",
	},
}
