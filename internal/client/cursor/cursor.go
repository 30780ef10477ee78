// Package cursor is all that baton knows of Cursor's agent, in the editor and on the command line.
package cursor

import (
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Cursor's agent.
var Client = spec.Client{
	Name:  "cursor",
	Title: "Cursor",
	// "cursor" opens the editor, and other programs are called "agent" too.
	Executable: "cursor-agent",
	Variables:  []string{"CURSOR_AGENT"},

	Format:         format{},
	Undo:           trail.UndoneIfReplaced,
	Undated:        true,
	ScratchFolders: []string{"/.cursor/projects/"},

	PromptFlag: spec.NoFlag,
	Mention:    `\B@`,

	Hooks: spec.Hooks{
		Reply:        reply,
		EmptyReply:   "{}\n", // it may take silence for a refusal
		Mute:         []string{spec.OnPrompt, spec.OnBeforeTool, spec.OnSubagent},
		EventNames:   map[string]string{"beforeSubmitPrompt": spec.OnPrompt},
		AlsoRuns:     []string{"claude", "copilot"},
		IsCaller:     func(_ string, in spec.HookInput, _ userdirs.Env) bool { return in.CursorVersion != "" },
		IsTranscript: func(path, _ string) bool { return strings.Contains(path, "/agent-transcripts/") },
		Variables:    []string{"CURSOR_VERSION"},

		GivesStubTranscript: true, // the editor's store has more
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
	Tested: spec.NeverRun,
	Transcripts: "the editor's `User/globalStorage/state.vscdb`, read-only; " +
		"for other chats `~/.cursor/projects`",
	TranscriptsMovedBy: "`XDG_CONFIG_HOME`, `APPDATA`",
	Resuming:           "its command line cannot open the editor's chats",
	TranscriptsLack: "in the editor, some exit statuses and the text of summaries; in `~/.cursor/projects`, " +
		"times and all results: every check is `UNCLEAR`, and every edit is taken as made",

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
