// Package qwen is all that baton knows of Qwen Code. It began as a fork of Gemini CLI, and keeps that
// client's messages and main tools, in transcripts and hooks that are more like Claude Code's.
package qwen

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Qwen Code.
var Client = spec.Client{
	Name:       "qwen",
	Title:      "Qwen Code",
	MCPName:    "qwen-cli-mcp-client-baton",
	Variables:  []string{"QWEN_CODE"},
	SessionVar: "QWEN_CODE_SESSION_ID",

	Format:         format{},
	WorktreeFolder: ".qwen/worktrees",
	ScratchFolders: []string{"/.qwen/tmp/", "/.qwen/plans/", "/.qwen/projects/", "/.qwen/memories/"},

	PromptFlag:    "-i",
	NeedsTerminal: true,
	Headless:      []string{"-p"},
	Mention:       "@",
	Resume:        spec.ResumeBy("--resume"),

	Hooks: spec.Hooks{
		Reply:  spec.CommonReply,
		Mute:   []string{spec.OnBeforeTool, spec.OnSubagent},
		Refine: refine,
	},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings, and usually the sessions.
var home = userdirs.Folder{Variable: "QWEN_HOME", Usual: ".qwen"}

// refine allows for the hook of a prompt, which also fires with none when a tool's result is sent.
// It then means as little as one before a tool that baton does not follow.
func refine(e *spec.HookEvent, in spec.HookInput) {
	if e.Kind == spec.OnPrompt && in.Prompt == "" {
		e.Kind = spec.OnBeforeTool
	}
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.qwen/projects`",
	TranscriptsMovedBy: "`QWEN_HOME`, `QWEN_RUNTIME_DIR`",
	TranscriptsLack:    "the commands that you ran with `!`",

	FirstBrief:      "with the first prompt",
	AfterCompaction: "after the next tool or prompt",
	Usage:           "context",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.qwen/settings.json`",
		Server:       "the same file",
		Instructions: "`AGENTS.md`, or `QWEN.md` if there is only that",
	},
	UserFolder:        "`~/.qwen`",
	UserFolderMovedBy: "`QWEN_HOME`",
	UserFiles:         spec.Files{Hooks: "`settings.json`", Server: "the same file", Instructions: "`QWEN.md`"},
	Approvals:         "approve the MCP server",
	UntilApproved:     "the server stays off",
}
