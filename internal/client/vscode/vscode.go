// Package vscode is all that baton knows of the agent in VS Code.
package vscode

import (
	"strings"

	"github.com/baton/baton/internal/client/copilot"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is the agent in VS Code.
var Client = spec.Client{
	Name:   "vscode",
	Title:  "VS Code",
	Format: format{},
	Hooks: spec.Hooks{
		Reply:               reply,
		Mute:                []string{spec.OnPrompt, spec.OnBeforeTool},
		RepliesByCommonName: true,
		AlsoRuns:            []string{"claude", "copilot"},
		IsCaller:            isCaller,
		IsTranscript:        isTranscript,
	},
	Setup: &setup,
	Docs:  &docs,
}

func isCaller(named string, in spec.HookInput, env userdirs.Env) bool {
	if named == "copilot" && in.HookEventName == "" {
		return false // Copilot CLI gives its own hooks no event name
	}
	return copilot.MayHaveSent(in) && !copilot.IsRunning(env)
}

func isTranscript(path, _ string) bool {
	return strings.Contains(strings.ToLower(path), "/github.copilot-chat/")
}

func reply(eventName string, r spec.HookReply) spec.Object {
	if r.Continue == "" {
		return spec.CommonReply(eventName, r)
	}
	specific := spec.Object{"hookEventName": eventName, "decision": "block", "reason": r.Continue}
	return spec.Object{"hookSpecificOutput": specific}
}

var docs = spec.Docs{
	Tested:             spec.NeverRun,
	Transcripts:        "`User/workspaceStorage` of VS Code or Insiders",
	TranscriptsMovedBy: "`XDG_CONFIG_HOME`, `APPDATA`",
	TranscriptsLack:    "exit statuses, limits, interruptions and compactions",

	FirstBrief:      "at the start",
	AfterCompaction: "after the next tool",
	Usage:           "neither",
	TestedWith:      "payloads only",

	ProjectFiles: spec.Files{
		Hooks:        "`.github/hooks/baton.json`, as for copilot",
		Server:       "`.vscode/mcp.json`",
		Instructions: "`AGENTS.md`, or as for copilot",
	},
	UserFolder:    "`Code/User` in the system's settings folder",
	UserFiles:     spec.Files{Hooks: "`~/.copilot/hooks/baton.json`", Server: "`mcp.json`", Instructions: "none"},
	Approvals:     "trust the workspace and the MCP server",
	UntilApproved: "the server stays off",
}
