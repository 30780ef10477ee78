// Package opencode is all that baton knows of opencode. It exports what its forks share with it.
package opencode

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/spec"
)

// Client is opencode. It has no command hooks, so the plugin in baton.ts calls baton's.
var Client = spec.Client{
	Name:       "opencode",
	Title:      "opencode",
	MCPName:    "opencode",
	Variables:  []string{"OPENCODE", "OPENCODE_PID"},
	SessionVar: "OPENCODE_SESSION_ID",

	Format: Format{Name: "opencode", Variable: "OPENCODE_DB"},

	PromptFlag: "--prompt",
	Headless:   []string{"run", "--"},
	// Its full interface drops the prompt of a session that is resumed.
	Resume:     spec.ResumeBy("--mini", "--session"),
	Bare:       bare1,
	ForVersion: forVersion,

	NeedsTerminal: true,
	// After other errors it waits only for seconds.
	LimitOnScreen: `\[retrying in ~?\d+ ?(?:h|m|day|week)[^\]]{0,30}\]`,

	Hooks: spec.Hooks{Reply: reply, Mute: []string{spec.OnBeforeTool}, Refine: refine},
	Setup: &setup,
	Docs:  &docs,
}

// forVersion gives the flags of version 2. Those in [Client] are version 1's.
func forVersion(c *spec.Client, major int) {
	if major < 2 {
		return
	}
	// In the background service, a run would go on after baton had ended it, and with another's environment.
	// There is no "--" before the prompt, since the client would send all that follows it twice.
	c.Headless = []string{"run", "--standalone"}
	c.Resume = spec.ResumeBy("--session")
	c.Attach = standalone
	c.Bare = bare2
}

// standalone keeps a session out of the background service, where it would go on by itself once its limit had reset.
func standalone(extra []string) []string {
	choosesServer := func(arg string) bool { return arg == "--standalone" || strings.HasPrefix(arg, "--server") }
	if slices.ContainsFunc(extra, choosesServer) {
		return extra
	}
	return append(slices.Clip(extra), "--standalone")
}

func reply(_ string, r spec.HookReply) spec.Object {
	return spec.Object{"context": r.Context, "deny": r.Hold, "message": r.Line}
}

// refine allows for the plugin, which cannot prolong a turn, and which holds the brief
// only as long as it runs.
func refine(e *spec.HookEvent, _ spec.HookInput) {
	e.Final = true
	if e.Kind == spec.OnStart {
		e.Kind = spec.OnAttach
	}
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI + "; versions 1 and 2",
	Resuming:           "version 1 in its `--mini` interface, since the full one drops the prompt",
	Transcripts:        "`~/.local/share/opencode/opencode.db`, read-only",
	TranscriptsMovedBy: "`XDG_DATA_HOME`, `OPENCODE_DB`",
	TranscriptsLack: "in an export, the subagents' commands and edits; " +
		"in version 2, or without baton's plugin, a mark on your own commands' templates, so they are quoted as yours",

	FirstBrief:      "in every request",
	AfterCompaction: "at once",
	Usage:           "context",
	TestedWith:      "the real client, versions 1 and 2",

	ProjectFiles: spec.Files{
		Hooks:        "`.opencode/plugins/baton.ts`",
		Server:       "`opencode.json`, or an existing `.jsonc` or one in `.opencode`",
		Instructions: "`AGENTS.md`, or `CLAUDE.md` if there is only that, which version 2 does not read",
	},
	UserFolder:        "`~/.config/opencode`",
	UserFolderMovedBy: "`XDG_CONFIG_HOME`",
	UserFiles: spec.Files{
		Hooks:        "`plugins/baton.ts`",
		Server:       "`opencode.json`",
		Instructions: "`AGENTS.md`, or `~/.claude/CLAUDE.md` if there is only that",
	},
	Approvals: "nothing",
}
