// Package gemini is all that baton knows of Gemini CLI. It exports what its forks share with it.
package gemini

import (
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Gemini CLI. baton does not resume its sessions: with --resume, it sends
// the prompt before it has loaded the history.
var Client = spec.Client{
	Name:       "gemini",
	Title:      "Gemini CLI",
	MCPName:    "gemini-cli-mcp-client",
	Variables:  []string{"GEMINI_CLI"},
	SessionVar: "GEMINI_SESSION_ID",

	Format:         format{},
	ScratchFolders: []string{"/.gemini/tmp/"},

	PromptFlag: "-i",
	Headless:   []string{"-p"},
	Mention:    `@`,
	Bare:       bare,

	NeedsTerminal: true,
	BoxesCommands: true,
	LimitOnScreen: `Usage limit reached for .{0,120}`,
	BriefFolder:   briefFolder,

	Hooks: spec.Hooks{
		Reply: reply,
		Mute:  []string{spec.OnBeforeTool},
		EventNames: map[string]string{
			"BeforeAgent": spec.OnPrompt,
			"BeforeTool":  spec.OnBeforeTool,
			"AfterTool":   spec.OnAfterTool,
			"PreCompress": spec.OnCompacting,
			"AfterAgent":  spec.OnStop,
		},
		Refine:              refine,
		GivesStubTranscript: true,
		HidesSubagents:      true,
	},
	Setup: &setup,
	Docs:  &docs,
}

// home is the folder above .gemini, in which it keeps the user's settings and sessions.
var home = userdirs.Folder{Variable: "GEMINI_CLI_HOME"}

func bare(userdirs.Env) (spec.Bare, error) {
	return spec.Bare{
		Args: []string{
			"--prompt=", "--extensions=none", "--allowed-mcp-server-names=baton-none",
			"--policy=deny.toml", "--output-format=text",
		},
		Env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, // or the settings below would not count
		Files: map[string]string{
			".gemini/settings.json": `{"tools":{"core":[]},"hooksConfig":{"enabled":false},"skills":{"enabled":false}}`,
			"deny.toml":             "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n",
		},
	}, nil
}

func reply(eventName string, r spec.HookReply) spec.Object {
	reply := spec.Object{"systemMessage": r.Line}
	if r.Context != "" {
		reply["hookSpecificOutput"] = spec.Object{"hookEventName": eventName, "additionalContext": r.Context}
	}
	if reason := r.Hold + r.Continue; reason != "" {
		reply["decision"] = "deny"
		reply["reason"] = reason
	}
	return reply
}

// refine allows for the automatic PreCompress, which comes before every request and
// compacts nothing.
func refine(e *spec.HookEvent, in spec.HookInput) {
	if e.Kind == spec.OnCompacting && in.Trigger == "auto" {
		*e = spec.HookEvent{Kind: spec.OnStop, Final: true}
	}
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI,
	Resuming:           "it would send the brief without the session's history",
	Transcripts:        "`~/.gemini/tmp`, both `.jsonl` and `.json`",
	TranscriptsMovedBy: "`GEMINI_CLI_HOME`",
	TranscriptsLack:    "the limit that ends a headless run; the end of a background command",

	FirstBrief:      "with the first prompt",
	AfterCompaction: "after the next tool or prompt",
	Usage:           "context",
	TestedWith:      "the real client",

	ProjectFiles: spec.Files{
		Hooks:        "`.gemini/settings.json`",
		Server:       "the same file",
		Instructions: "`GEMINI.md`, or what `context.fileName` names there",
	},
	UserFolder:        "`~/.gemini`",
	UserFolderMovedBy: "`GEMINI_CLI_HOME`",
	UserFiles:         spec.Files{Hooks: "`settings.json`", Server: "the same file", Instructions: "`GEMINI.md`"},
	Approvals:         "trust the folder; it then warns once of the new hooks",
	UntilApproved:     "it ignores the project's settings",
}
