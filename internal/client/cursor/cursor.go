// Package cursor is all that baton knows of Cursor's agent.
package cursor

import (
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Cursor's agent.
var Client = spec.Client{
	Name:      "cursor",
	Title:     "Cursor",
	Variables: []string{"CURSOR_AGENT"},

	Format:         format{},
	Undo:           trail.UndoneIfReplaced,
	Undated:        true,
	ScratchFolders: []string{"/.cursor/projects/"},

	Hooks: spec.Hooks{
		Reply:        reply,
		EmptyReply:   "{}\n", // it may take silence for a refusal
		Mute:         []string{spec.OnPrompt, spec.OnBeforeTool, spec.OnSubagent},
		EventNames:   map[string]string{"beforeSubmitPrompt": spec.OnPrompt},
		AlsoRuns:     []string{"claude", "copilot"},
		IsCaller:     func(_ string, in spec.HookInput, _ userdirs.Env) bool { return in.CursorVersion != "" },
		IsTranscript: func(path, _ string) bool { return strings.Contains(path, "/agent-transcripts/") },
		Variables:    []string{"CURSOR_VERSION"},
	},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings and sessions.
var home = userdirs.Folder{Usual: ".cursor"}

func reply(_ string, r spec.HookReply) spec.Object {
	reply := spec.Object{"additional_context": r.Context, "followup_message": r.Continue}
	if r.Hold != "" {
		reply["permission"] = "deny"
		reply["agent_message"] = r.Hold
	}
	return reply
}

var docs = spec.Docs{
	Transcripts:     "`~/.cursor/projects`",
	TranscriptsLack: "times and all results: every check is `UNCLEAR`, and every edit is taken as made",

	FirstBrief:      "at the start",
	AfterCompaction: "after the next tool",
	Usage:           "neither",
	TestedWith:      "payloads only",

	ProjectFiles: spec.Files{
		Hooks:        "`.cursor/hooks.json`",
		Server:       "`.cursor/mcp.json`",
		Instructions: "`AGENTS.md`, or an existing `CLAUDE.md`",
	},
	UserFolder:    "`~/.cursor`",
	UserFiles:     spec.Files{Hooks: "`hooks.json`", Server: "`mcp.json`", Instructions: "none"},
	Approvals:     "trust the workspace and the MCP server",
	UntilApproved: "the server stays off",
}
