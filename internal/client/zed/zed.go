// Package zed is all that baton knows of Zed's own agent.
package zed

import (
	"github.com/baton/baton/internal/client/spec"
)

// Client is the agent that is built into Zed. No variable tells its commands from those in the user's terminal.
var Client = spec.Client{
	Name:    "zed",
	Title:   "Zed",
	Format:  format{},
	Undated: true,
	Docs: &spec.Docs{
		Tested:             "not run; fixtures from its source",
		Transcripts:        "`threads/threads.db` in Zed's data folder, read-only",
		TranscriptsMovedBy: "`XDG_DATA_HOME`, `LOCALAPPDATA`",
		TranscriptsLack:    "times, limits, and the threads of other agents that run in Zed",
	},
}
