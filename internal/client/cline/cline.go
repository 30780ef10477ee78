// Package cline is all that baton knows of Cline.
package cline

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Cline's command line. The plugin in baton.ts calls baton's hooks, since the client
// ignores what its own kind of hook says at a prompt.
var Client = spec.Client{
	Name:      "cline",
	Title:     "Cline",
	MCPName:   "@cline/core",
	Variables: []string{"CLINE_CONNECTOR_CLI_LAUNCH"},
	Daemon:    daemon,

	Format:               format{},
	SharedWorktreeFolder: "/.cline/worktrees/",

	PromptFlag:    "--tui",
	NeedsTerminal: true,
	Headless:      []string{"--auto-approve=false", "--"}, // with a prompt it would approve every tool
	Mention:       `@`,
	EscapesAfter:  true,

	Hooks: spec.Hooks{Reply: reply, Refine: refine},
	Setup: &setup,
	Docs:  &docs,
}

// home is where it keeps the user's settings, and usually its data.
var home = userdirs.Folder{Variable: "CLINE_DIR", Usual: ".cline"}

// dataVariable moves the folder of its sessions and its MCP servers.
const dataVariable = "CLINE_DATA_DIR"

func dataFolder(env userdirs.Env) string {
	return cmp.Or(env(dataVariable), filepath.Join(home.Path(env), "data"))
}

// daemon is [spec.Client.Daemon]. Its hub writes a file when it starts, and nothing shows
// whether a session runs in that.
func daemon(env userdirs.Env) (started time.Time, shared bool) {
	info, err := os.Stat(filepath.Join(dataFolder(env), "locks", "hub", "production.json"))
	if err != nil {
		return time.Time{}, true
	}
	return info.ModTime(), true
}

func reply(_ string, r spec.HookReply) spec.Object {
	return spec.Object{"context": r.Context, "deny": r.Hold}
}

// refine allows for the plugin, which cannot prolong a turn.
func refine(e *spec.HookEvent, _ spec.HookInput) { e.Final = true }

var docs = spec.Docs{
	Resuming:           "it drops the prompt of a session that is resumed",
	Tested:             spec.TestedInCI,
	Transcripts:        "`~/.cline/data/sessions`",
	TranscriptsMovedBy: "`CLINE_DIR`, `CLINE_DATA_DIR`, `CLINE_SESSION_DATA_DIR`",
	TranscriptsLack:    "todos; a mark on the turns that `/undo` leaves behind in the old session",

	FirstBrief:      "with the first prompt",
	AfterCompaction: "after the next tool or prompt",
	Usage:           "context",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.cline/plugins/baton.ts`",
		Server:       "none; it has them only for the user",
		Instructions: "`AGENTS.md`",
	},
	UserFolder:        "`~/.cline`",
	UserFolderMovedBy: "`CLINE_DIR`, `CLINE_DATA_DIR`",
	UserFiles: spec.Files{
		Hooks:        "`plugins/baton.ts`",
		Server:       "`data/settings/cline_mcp_settings.json`",
		Instructions: "`rules/baton.md`",
	},
	Approvals: "nothing",
}
