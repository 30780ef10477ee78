package install

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
)

// A client is an agent's program, as far as setting it up goes.
type client struct {
	name     string
	programs []string
	// folder returns where it keeps the user's settings.
	folder func(Machine) string
	// layout returns where baton's parts go at a site, as its files now stand.
	layout func(s *site, folder string) layout
	// sharesHooks says that another client runs the same file of hooks.
	sharesHooks bool
	// asks says which approvals to expect in a project, and asksUser after --user.
	asks, asksUser string
	// obstacles, if set, returns the settings of its own that keep baton out.
	obstacles func(v view) []Problem
}

type layout struct{ hooks, server, block spot }

// A spot is a part and its file. A client without that part has the zero spot.
type spot struct {
	part part
	path string
	also []string // where an earlier run may have put it
}

// clients lists those that may create an instruction file before those that
// would make do with it, so that one run settles which file each uses.
func clients() []client {
	return []client{
		{
			name: "claude", programs: []string{"claude"}, layout: claudeLayout, obstacles: claudeObstacles,
			folder:   func(m Machine) string { return m.folder("CLAUDE_CONFIG_DIR", ".claude") },
			asks:     "asks you to trust the folder, then to use the MCP server baton (both default to no), and before it calls a baton tool. Start it in the project's top folder, or it loads no hooks.",
			asksUser: "asks before it calls a baton tool.",
		},
		{
			name: "codex", programs: []string{"codex"}, layout: codexLayout, obstacles: codexObstacles,
			folder:   func(m Machine) string { return m.folder("CODEX_HOME", ".codex") },
			asks:     `asks you to trust the project, then shows "Hooks need review". Until you approve them there or in /hooks, it skips them without a word.`,
			asksUser: `shows "Hooks need review". Until you approve them there or in /hooks, it skips them without a word.`,
		},
		{
			name: "gemini", programs: []string{"gemini"}, layout: geminiLayout, obstacles: geminiObstacles,
			folder:   func(m Machine) string { return filepath.Join(m.folder("GEMINI_CLI_HOME", ""), ".gemini") },
			asks:     "asks you to trust the folder, warns once of the new hooks, and asks before it calls a baton tool. Start it in the project's top folder, or it loads no hooks.",
			asksUser: "asks before it calls a baton tool.",
		},
		{
			name: "copilot", programs: []string{"copilot"}, layout: copilotLayout, obstacles: copilotObstacles, sharesHooks: true,
			folder:   func(m Machine) string { return m.folder("COPILOT_HOME", ".copilot") },
			asks:     "asks you to trust the folder, and before it calls a baton tool. In an untrusted folder it skips the hooks without a word.",
			asksUser: "asks before it calls a baton tool.",
		},
		{
			name: "opencode", programs: []string{"opencode"}, layout: opencodeLayout,
			folder: func(m Machine) string { return filepath.Join(m.configFolder(), "opencode") },
			asks:   "asks nothing.", asksUser: "asks nothing.",
		},
		{
			name: "cursor", programs: []string{"cursor", "cursor-agent"}, layout: cursorLayout,
			folder:   func(m Machine) string { return filepath.Join(m.Home, ".cursor") },
			asks:     "asks you to trust the workspace, to enable the MCP server baton, and before it calls a baton tool.",
			asksUser: "asks before it calls a baton tool.",
		},
		{
			name: "vscode", programs: []string{"code"}, layout: vscodeLayout, obstacles: vscodeObstacles, sharesHooks: true,
			folder:   func(m Machine) string { return filepath.Join(m.appFolder(), "Code", "User") },
			asks:     "asks you to trust the workspace and the MCP server baton, and before it calls a baton tool.",
			asksUser: "asks you to trust the MCP server baton, and before it calls a baton tool.",
		},
	}
}

const (
	timeout     = 10 // seconds, for a hook
	plainServer = `{"command":"baton","args":["mcp"]}`
	stdioServer = `{"type":"stdio","command":"baton","args":["mcp"]}`
)

// localCommand is for a client that has one command for all systems, and gives
// it to PowerShell on Windows.
func localCommand(call string) string {
	if runtime.GOOS == "windows" {
		return windowsCommand(call)
	}
	return shCommand(call)
}

func claudeLayout(s *site, folder string) layout {
	h := hooks{
		client: "claude", grouped: true, matcher: "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
		events: []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop", "StopFailure", "SubagentStart"},
		handler: func(call string) string { // on Windows it uses Git Bash
			return fmt.Sprintf(`{"type":"command","command":%s,"timeout":%d}`, quote(shCommand(call)), timeout)
		},
	}
	server := jsonServer{section: "mcpServers", entry: plainServer}
	if s.user {
		return layout{s.at(h, folder, "settings.json"), s.at(server, s.folder("CLAUDE_CONFIG_DIR", ""), ".claude.json"), s.at(block{}, folder, "CLAUDE.md")}
	}
	// It reads AGENTS.md only while there is no CLAUDE.md, so none is ever created.
	instructions := s.firstOf(block{}, "CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
	if regexp.MustCompile(`(?m)(^|\s)@(\.\.?/)?AGENTS\.md\b`).MatchString(s.open(instructions.path).text) {
		instructions.path = s.abs("AGENTS.md")
	}
	return layout{s.at(h, ".claude/settings.json"), s.at(server, ".mcp.json"), instructions}
}

func codexHooks() hooks {
	return hooks{
		client: "codex", grouped: true,
		events: []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PreCompact", "Stop", "SubagentStart"},
		handler: func(call string) string {
			return fmt.Sprintf(`{"type":"command","command":%s,"commandWindows":%s,"timeout":%d}`, quote(shCommand(call)), quote(windowsCommand(call)), timeout)
		},
	}
}

func codexLayout(s *site, folder string) layout {
	top := folder
	if !s.user {
		top, folder = s.base, ".codex"
	}
	return layout{
		s.at(codexHooks(), folder, "hooks.json"), s.at(tomlServer{}, folder, "config.toml"),
		s.firstOf(block{}, filepath.Join(top, "AGENTS.override.md"), filepath.Join(top, "AGENTS.md")),
	}
}

func geminiLayout(s *site, folder string) layout {
	h := hooks{
		client: "gemini", grouped: true, matcher: "^(run_shell_command|replace|write_file)$",
		// Text from SessionStart makes a resumed session lose its first prompt, and
		// PreCompress fires before every request.
		events: []string{"BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"},
		handler: func(call string) string {
			return fmt.Sprintf(`{"name":"baton","type":"command","command":%s,"timeout":%d}`, quote(localCommand(call)), timeout*1000)
		},
	}
	top := folder
	if !s.user {
		top, folder = s.base, ".gemini"
	}
	settings := s.at(h, folder, "settings.json")
	// A setting can give its instruction files other names.
	var files []string
	for _, name := range texts(s.setting(settings.path, "context", "fileName")) {
		if filepath.IsLocal(name) && filepath.Ext(name) == ".md" {
			files = append(files, filepath.Join(top, name))
		}
	}
	instructions := s.at(block{}, top, "GEMINI.md")
	if len(files) > 0 {
		instructions = s.anyOf(block{}, files...)
		instructions.also = append(instructions.also, filepath.Join(top, "GEMINI.md"))
	}
	return layout{settings, s.at(jsonServer{section: "mcpServers", entry: plainServer}, settings.path), instructions}
}

// copilotHooks is in Copilot CLI's format, which VS Code converts.
func copilotHooks() hooks {
	return hooks{
		client: "copilot", heading: heading{"version", "1"},
		events: []string{"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "preCompact", "agentStop", "subagentStart"},
		handler: func(call string) string {
			return fmt.Sprintf(`{"type":"command","bash":%s,"powershell":%s,"timeoutSec":%d}`, quote(shCommand(call)), quote(windowsCommand(call)), timeout)
		},
	}
}

func copilotLayout(s *site, folder string) layout {
	if s.user {
		// "tools" says which the model sees. It approves none.
		server := jsonServer{section: "mcpServers", entry: `{"type":"local","command":"baton","args":["mcp"],"tools":["*"]}`}
		return layout{s.at(copilotHooks(), folder, "hooks/baton.json"), s.at(server, folder, "mcp-config.json"), s.at(block{}, folder, "copilot-instructions.md")}
	}
	return layout{
		s.at(copilotHooks(), ".github/hooks/baton.json"), s.at(jsonServer{section: "mcpServers", entry: plainServer}, ".mcp.json"),
		s.anyOf(block{}, "AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md"),
	}
}

func vscodeLayout(s *site, folder string) layout {
	server := jsonServer{section: "servers", entry: stdioServer}
	if s.user {
		return layout{hooks: s.at(copilotHooks(), ".copilot/hooks/baton.json"), server: s.at(server, folder, "mcp.json")}
	}
	l := copilotLayout(s, "")
	l.server = s.at(server, ".vscode/mcp.json")
	return l
}

func opencodeLayout(s *site, folder string) layout {
	server := jsonServer{
		section: "mcp", entry: `{"type":"local","command":["baton","mcp"]}`,
		heading: heading{"$schema", `"https://opencode.ai/config.json"`}, // or opencode adds it
	}
	// It reads Claude Code's instructions only while it has none of its own.
	own, claudes := s.abs("AGENTS.md"), s.abs("CLAUDE.md")
	configs := []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
	if s.user {
		own, claudes = filepath.Join(folder, "AGENTS.md"), s.abs(".claude/CLAUDE.md")
		configs = []string{filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc")}
	} else {
		folder = ".opencode"
	}
	return layout{s.at(plugin{}, folder, "plugins/baton.ts"), s.anyOf(server, configs...), s.firstOf(block{}, own, claudes, own)}
}

func cursorLayout(s *site, _ string) layout {
	h := hooks{
		client: "cursor", heading: heading{"version", "1"},
		events: []string{"sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "preCompact", "stop"},
		handler: func(call string) string {
			return fmt.Sprintf(`{"command":%s,"timeout":%d}`, quote(localCommand(call)), timeout)
		},
	}
	l := layout{hooks: s.at(h, ".cursor/hooks.json"), server: s.at(jsonServer{section: "mcpServers", entry: stdioServer}, ".cursor/mcp.json")}
	if !s.user { // a user's rules are not in a file
		l.block = s.anyOf(block{}, "AGENTS.md", "CLAUDE.md")
	}
	return l
}

// texts returns the strings of a setting that may be one or a list.
func texts(value any) (all []string) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, v := range list {
		if s, ok := v.(string); ok {
			all = append(all, s)
		}
	}
	return all
}

// Names returns those of the clients that can be set up.
func Names() (names []string) {
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}
