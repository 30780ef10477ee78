// Package kilo is all that baton knows of Kilo, which is a fork of opencode 1.
package kilo

import (
	"github.com/baton/baton/internal/client/opencode"
	"github.com/baton/baton/internal/client/spec"
)

// Client is Kilo's command line, on which its editor extensions run too.
var Client = spec.Client{
	Name:       "kilo",
	Title:      "Kilo",
	MCPName:    "kilo",
	Variables:  []string{"KILO", "KILO_PID", "KILO_RUN_ID"},
	Precedence: 1, // it sets OPENCODE too, and its database has opencode's tables

	Format:         format{opencode.Format{Name: "kilo", Variable: "KILO_DB"}},
	WorktreeFolder: ".kilo/worktrees",

	PromptFlag:    "--prompt",
	NeedsTerminal: true,
	Headless:      []string{"run", "--"},
	// Its full interface drops the prompt of a session that is resumed.
	Resume:        spec.ResumeBy("--mini", "--session"),
	LimitOnScreen: opencode.Client.LimitOnScreen,

	Hooks: opencode.Client.Hooks,
	Setup: &setup,
	Docs:  &docs,
}

var docs = spec.Docs{
	Resuming:           "in its `--mini` interface, since the full one drops the prompt",
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.local/share/kilo/kilo.db`, read-only",
	TranscriptsMovedBy: "`XDG_DATA_HOME`, `KILO_DB`",
	TranscriptsLack: "the end of a background command; " +
		"without baton's plugin, a mark on your own commands' templates, so they are quoted as yours",

	FirstBrief:      "in every request",
	AfterCompaction: "at once",
	Usage:           "context",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.kilo/plugins/baton.ts`",
		Server:       "`kilo.json`, or an existing `.jsonc` or one in `.kilo`",
		Instructions: "`AGENTS.md`, or `CLAUDE.md` if there is only that",
	},
	UserFolder:        "`~/.config/kilo`",
	UserFolderMovedBy: "`XDG_CONFIG_HOME`",
	UserFiles: spec.Files{
		Hooks:        "`plugins/baton.ts`",
		Server:       "`kilo.json`",
		Instructions: "`AGENTS.md`, or `~/.claude/CLAUDE.md` if there is only that",
	},
	Approvals: "nothing",
}
