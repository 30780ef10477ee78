// Package copilot is all that baton knows of Copilot CLI. What it exports besides
// [Client] is for the agent in VS Code, which shares its formats.
package copilot

import (
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Copilot CLI.
var Client = spec.Client{
	Name:       "copilot",
	Title:      "Copilot CLI",
	MCPName:    "copilot-cli",
	Variables:  []string{"COPILOT_CLI"},
	SessionVar: "COPILOT_AGENT_SESSION_ID",
	Precedence: 1,

	Format:         format{},
	Undo:           trail.UndoneIfCut,
	ScratchFolders: []string{"/.copilot/"},

	PromptFlag: "-i",
	Headless:   []string{"-p"},
	Resume:     spec.ResumeBy("--resume"),
	Bare:       bare,

	Hooks: spec.Hooks{
		Reply: reply,
		Mute:  []string{spec.OnBeforeTool},
		EventNames: map[string]string{
			"userPromptSubmitted": spec.OnPrompt,
			"agentStop":           spec.OnStop,
			"errorOccurred":       spec.OnRequest,
		},
		AlsoRuns: []string{"claude"},
		IsCaller: func(_ string, in spec.HookInput, env userdirs.Env) bool {
			return MayHaveSent(in) && IsRunning(env)
		},
		IsTranscript: func(path, _ string) bool { return strings.Contains(path, "/session-state/") },
	},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings and sessions.
var home = userdirs.Folder{Variable: "COPILOT_HOME", Usual: ".copilot"}

// MayHaveSent reports whether a hook's input is from Copilot CLI or from VS Code.
func MayHaveSent(in spec.HookInput) bool { return in.Timestamp != nil }

// IsRunning reports whether a process with env was started under Copilot CLI.
func IsRunning(env userdirs.Env) bool { return env("COPILOT_CLI") != "" }

func reply(eventName string, r spec.HookReply) spec.Object {
	if eventName == "errorOccurred" && r.Line != "" {
		return spec.Object{"type": "progress", "message": r.Line}
	}
	reply := spec.Object{"additionalContext": r.Context}
	if r.Hold != "" {
		reply["permissionDecision"] = "deny"
		reply["permissionDecisionReason"] = r.Hold
	}
	if r.Continue != "" {
		reply["decision"] = "block"
		reply["reason"] = r.Continue
	}
	return reply
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.copilot/session-state`",
	TranscriptsMovedBy: "`COPILOT_HOME`",
	TranscriptsLack: "a todo list: baton follows the agent's plain `INSERT`, `UPDATE` and `DELETE` statements, " +
		"and runs none",

	FirstBrief:      "at the start",
	AfterCompaction: "after the next tool or prompt",
	Usage:           "context",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.github/hooks/baton.json`",
		Server:       "`.mcp.json`",
		Instructions: "`AGENTS.md`, or an existing `CLAUDE.md` or `.github/copilot-instructions.md`",
	},
	UserFolder:        "`~/.copilot`",
	UserFolderMovedBy: "`COPILOT_HOME`",
	UserFiles: spec.Files{
		Hooks:        "`hooks/baton.json`",
		Server:       "`mcp-config.json`",
		Instructions: "`copilot-instructions.md`",
	},
	Approvals:     "trust the folder",
	UntilApproved: "it skips the hooks and the server without a word",
}
