// Package kimi is all that baton knows of Kimi Code.
package kimi

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Kimi Code. baton does not run it headless: with -p it approves every tool, and no flag stops that.
var Client = spec.Client{
	Name:      "kimi",
	Title:     "Kimi Code",
	MCPName:   "kimi-code",
	Processes: []string{"kimi", "kimi-code"},

	Format:         format{},
	ScratchFolders: []string{"/.kimi-code/sessions/"},

	WaitsForPrompt: true,
	NeedsTerminal:  true,
	Resume:         spec.ResumeBy("--session"),

	Hooks: spec.Hooks{
		Reply:          reply,
		Mute:           []string{spec.OnBeforeTool, spec.OnAfterTool},
		HidesSubagents: true,
	},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings and sessions.
var home = userdirs.Folder{Variable: "KIMI_CODE_HOME", Usual: ".kimi-code"}

// reply has no line for the person: the client would give that to the agent. It shows the message itself.
func reply(_ string, r spec.HookReply) spec.Object {
	reply := spec.Object{"message": r.Context}
	if reason := r.Hold + r.Continue; reason != "" {
		reply["hookSpecificOutput"] = spec.Object{"permissionDecision": "deny", "permissionDecisionReason": reason}
	}
	return reply
}

var docs = spec.Docs{
	Resuming:           "it takes no first prompt, so [you send one](#an-agent-that-takes-no-prompt)",
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.kimi-code/sessions`",
	TranscriptsMovedBy: "`KIMI_CODE_HOME`",

	FirstBrief:      "with the first prompt",
	AfterCompaction: "with the next prompt",
	Usage:           "context",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "none; it has them only for the user",
		Server:       "`.kimi-code/mcp.json`",
		Instructions: "`AGENTS.md`",
	},
	UserFolder:        "`~/.kimi-code`",
	UserFolderMovedBy: "`KIMI_CODE_HOME`",
	UserFiles:         spec.Files{Hooks: "`config.toml`", Server: "`mcp.json`", Instructions: "`AGENTS.md`"},
	Approvals:         "trust the folder",
	UntilApproved:     "it does not start",
}
