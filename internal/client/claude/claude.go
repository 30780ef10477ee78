// Package claude is all that baton knows of Claude Code.
package claude

import (
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Claude Code.
var Client = spec.Client{
	Name:       "claude",
	Title:      "Claude Code",
	MCPName:    "claude-code",
	Variables:  []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"},
	SessionVar: "CLAUDE_CODE_SESSION_ID",
	Precedence: -2,

	Format:         format{},
	Memory:         memory{},
	WorktreeFolder: ".claude/worktrees",
	ScratchFolders: []string{"/.claude/"},

	PromptFlag: "--",
	Headless:   []string{"-p", "--"},
	Mention:    `\B@`,
	Resume:     spec.ResumeBy("--resume"),
	Bare:       bare,

	AlsoHeadless: []string{"--print", "--output-format"},

	Hooks: spec.Hooks{
		Reply:          reply,
		HidesLimitLine: true,
		IsTranscript:   func(path, session string) bool { return strings.HasSuffix(path, "/"+session+".jsonl") },
	},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings and sessions.
var home = userdirs.Folder{Variable: "CLAUDE_CONFIG_DIR", Usual: ".claude"}

// reply allows for a failed turn, after which the client drops all of an answer but a sequence for the terminal.
// That may set the title (OSC 2) and raise a notification (OSC 9), but not print.
func reply(eventName string, r spec.HookReply) spec.Object {
	if eventName != "StopFailure" || r.Line == "" {
		return spec.CommonReply(eventName, r)
	}
	return spec.Object{"terminalSequence": "\x1b]2;" + r.Line + "\a\x1b]9;" + r.Line + "\a"}
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.claude/projects`",
	TranscriptsMovedBy: "`CLAUDE_CONFIG_DIR`",

	FirstBrief:      "at the start",
	AfterCompaction: "at once",
	Usage:           "context; the plan by [the status line](#limits-and-status)",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.claude/settings.json`",
		Server:       "`.mcp.json`",
		Instructions: "`CLAUDE.md` or `.claude/CLAUDE.md` if there is one, else `AGENTS.md`",
	},
	UserFolder:        "`~/.claude`",
	UserFolderMovedBy: "`CLAUDE_CONFIG_DIR`",
	UserFiles:         spec.Files{Hooks: "`settings.json`", Server: "`~/.claude.json`", Instructions: "`CLAUDE.md`"},
	Approvals:         "trust the folder, then use the MCP server; both default to no",
	UntilApproved:     "the server stays off",
}
