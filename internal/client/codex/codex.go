// Package codex is all that baton knows of Codex, which calls its transcripts rollouts.
package codex

import (
	"slices"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Codex.
var Client = spec.Client{
	Name:       "codex",
	Title:      "Codex",
	MCPName:    "codex-mcp-client",
	Variables:  []string{"CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"},
	SessionVar: "CODEX_THREAD_ID",
	Precedence: -1,
	Daemon:     daemon,

	Format:               format{},
	Memory:               memory{},
	SharedWorktreeFolder: "/.codex/worktrees/",
	ScratchFolders:       []string{"/.codex/"},

	PromptFlag: "--",
	Headless:   []string{"exec", "--"},
	Resume:     resume,
	Bare:       bare,

	AlsoHeadless:  []string{"e"},
	NeedsTerminal: true,

	Hooks: spec.Hooks{Reply: spec.CommonReply, Refine: refine, LineOnStderr: []string{spec.OnRequest}},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings and sessions.
var home = userdirs.Folder{Variable: "CODEX_HOME", Usual: ".codex"}

func resume(id string, extra []string) []string {
	return slices.Concat([]string{"resume"}, extra, []string{id})
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.codex/sessions`, both `.jsonl` and `.jsonl.zst`; by id also `archived_sessions`",
	TranscriptsMovedBy: "`CODEX_HOME`",

	FirstBrief:      "at the start",
	AfterCompaction: "at once",
	Usage:           "both",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.codex/hooks.json`",
		Server:       "`.codex/config.toml`",
		Instructions: "`AGENTS.override.md` if there is one, else `AGENTS.md`",
	},
	UserFolder:        "`~/.codex`",
	UserFolderMovedBy: "`CODEX_HOME`",
	UserFiles:         spec.Files{Hooks: "`hooks.json`", Server: "`config.toml`", Instructions: "`AGENTS.md`"},
	Approvals:         "trust the project, then review each hook (also after `--user`; see `/hooks`)",
	UntilApproved:     "it skips the hooks without a word",
}
