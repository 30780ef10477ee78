// Package pi is all that baton knows of the pi coding agent.
package pi

import "github.com/baton/baton/internal/client/spec"

// Client is the pi coding agent.
var Client = spec.Client{
	Name:   "pi",
	Title:  "pi",
	Format: format{},
	Docs: &spec.Docs{
		Transcripts:        "`~/.pi/agent/sessions`",
		TranscriptsMovedBy: "`PI_CODING_AGENT_DIR`, `PI_CODING_AGENT_SESSION_DIR`",
		TranscriptsLack:    "todos",
	},
}
