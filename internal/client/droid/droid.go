// Package droid is all that baton knows of Factory's Droid.
package droid

import (
	"path/filepath"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/sys/userdirs"
)

// Client is Droid.
var Client = spec.Client{
	Name:      "droid",
	Title:     "Droid",
	MCPName:   "factory-cli",
	Processes: []string{"droid"},

	Format:         format{},
	ScratchFolders: []string{"/.factory/specs/", "/.factory/artifacts/"},

	PromptFlag:    "--",
	NeedsTerminal: true,
	Headless:      []string{"exec", "--"},
	Mention:       `\B@`,
	EscapesAfter:  true,
	Resume:        spec.ResumeBy("--resume"),

	Hooks: spec.Hooks{Reply: spec.CommonReply, Mute: []string{spec.OnBeforeTool}, Refine: refine},
	Setup: &setup,
	Docs:  &docs,
}

// home is the folder above .factory, in which it keeps the user's settings and sessions.
var home = userdirs.Folder{Variable: "FACTORY_HOME_OVERRIDE"}

func sessionsFolder(env userdirs.Env) string {
	return filepath.Join(home.Path(env), ".factory", "sessions")
}

// refine allows for the text of a hook, which a session loses when it is resumed or forked.
func refine(e *spec.HookEvent, _ spec.HookInput) {
	if e.Kind == spec.OnResume || e.Kind == spec.OnFork {
		e.Kind = spec.OnAttach
	}
}

var docs = spec.Docs{
	Tested:             spec.TestedInCI + "; only headless runs",
	Transcripts:        "`~/.factory/sessions`",
	TranscriptsMovedBy: "`FACTORY_HOME_OVERRIDE`",
	TranscriptsLack:    "the end of a background command",

	FirstBrief:      "at the start",
	AfterCompaction: "at once",
	Usage:           "context",
	TestedWith:      "the real client, headless",

	ProjectFiles: spec.Files{
		Hooks:        "`.factory/settings.json`",
		Server:       "`.factory/mcp.json`",
		Instructions: "`AGENTS.md`",
	},
	UserFolder:        "`~/.factory`",
	UserFolderMovedBy: "`FACTORY_HOME_OVERRIDE`",
	UserFiles:         spec.Files{Hooks: "`settings.json`", Server: "`mcp.json`", Instructions: "`AGENTS.md`"},
	Approvals:         "nothing",
}
