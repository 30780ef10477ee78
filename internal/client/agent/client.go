// Package agent knows the agents' clients: how to tell that one is calling, how
// to find and read its sessions, and how to start it.
//
// A client is a line in [Clients] and, if baton reads its transcripts, a
// package that implements [Format].
package agent

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent/aider"
	"github.com/baton/baton/internal/client/agent/claude"
	"github.com/baton/baton/internal/client/agent/codex"
	"github.com/baton/baton/internal/client/agent/copilot"
	"github.com/baton/baton/internal/client/agent/cursor"
	"github.com/baton/baton/internal/client/agent/gemini"
	"github.com/baton/baton/internal/client/agent/opencode"
	"github.com/baton/baton/internal/client/agent/pi"
	"github.com/baton/baton/internal/client/agent/vscode"
)

// A Client is an agent's program.
type Client struct {
	Name    string // as the user types it, and the program's name
	Title   string
	MCPName string // how it introduces itself to an MCP server

	// Signs is the variables that it sets for the commands it runs. SessionVar
	// is the one that holds the session's id.
	Signs      []string
	SessionVar string

	PromptFlag string // what comes before the first prompt of an interactive session; "" if baton cannot start it
	// Headless is the arguments before the user's, and the one before the prompt, for a
	// session with nobody at it. It is nil if baton cannot start one.
	Headless []string
	// Mention matches an "@" in a prompt at which the client would attach a file.
	Mention string
	// Resume returns the arguments that reopen a session. It is nil if baton cannot.
	Resume func(id string, extra []string) []string

	Format Format
	// Bare says how to ask it one question with no tools. It is nil if baton cannot.
	Bare func(Env) (Bare, error)
	// Undated says that its records have no time, so steps get that of their file.
	Undated bool
	// InWorktree says that it keeps its transcripts there, so one may have come
	// with the repository and be somebody else's.
	InWorktree bool
}

// Clients returns the known clients. Those that set other clients' variables
// for compatibility come before them.
func Clients() []Client {
	return []Client{
		{
			Name: "copilot", Title: "Copilot CLI", MCPName: "copilot-cli", Bare: bareCopilot,
			Signs: []string{"COPILOT_CLI"}, SessionVar: "COPILOT_AGENT_SESSION_ID",
			PromptFlag: "-i", Resume: resumeBy("--resume"), Format: copilot.Format{}, Headless: []string{"-p"},
		},
		{
			Name: "gemini", Title: "Gemini CLI", MCPName: "gemini-cli-mcp-client", Bare: bareGemini,
			Signs: []string{"GEMINI_CLI"}, SessionVar: "GEMINI_SESSION_ID",
			// With --resume, it sends the prompt before it has loaded the history.
			PromptFlag: "-i", Mention: `@`, Format: gemini.Format{}, Headless: []string{"-p"},
		},
		{
			Name: "opencode", Title: "opencode", MCPName: "opencode", Bare: bareOpencode,
			Signs: []string{"OPENCODE", "OPENCODE_PID"},
			// Its full interface drops the prompt of a session that is resumed.
			PromptFlag: "--prompt", Resume: resumeBy("--mini", "--session"), Format: opencode.Format{}, Headless: []string{"run", "--"},
		},
		{Name: "cursor", Title: "Cursor", Signs: []string{"CURSOR_AGENT"}, Format: cursor.Format{}, Undated: true},
		{Name: "vscode", Title: "VS Code", Format: vscode.Format{}},
		{Name: "aider", Title: "Aider", Format: aider.Format{}, Undated: true, InWorktree: true},
		{Name: "pi", Title: "pi", Format: pi.Format{}},
		{
			Name: "codex", Title: "Codex", MCPName: "codex-mcp-client", Bare: bareCodex,
			Signs: []string{"CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"}, SessionVar: "CODEX_THREAD_ID",
			PromptFlag: "--", Format: codex.Format{}, Headless: []string{"exec", "--"},
			Resume: func(id string, extra []string) []string {
				return slices.Concat([]string{"resume"}, extra, []string{id})
			},
		},
		{
			Name: "claude", Title: "Claude Code", MCPName: "claude-code", Bare: bareClaude,
			Signs: []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"}, SessionVar: "CLAUDE_CODE_SESSION_ID",
			PromptFlag: "--", Mention: `\B@`, Resume: resumeBy("--resume"), Format: claude.Format{}, Headless: []string{"-p", "--"},
		},
	}
}

func resumeBy(flags ...string) func(id string, extra []string) []string {
	return func(id string, extra []string) []string { return slices.Concat(extra, flags, []string{id}) }
}

// Named returns the client that a user, or the client itself, calls name.
func Named(name string) (Client, bool) {
	for _, c := range Clients() {
		if name != "" && (strings.EqualFold(name, c.Name) || name == c.MCPName) {
			return c, true
		}
	}
	return Client{}, false
}

// Title returns the name by which people know a client.
func Title(name string) string {
	if c, ok := Named(name); ok {
		return c.Title
	}
	return name
}

// Names is [List] for a message.
func Names(keep func(Client) bool) string { return strings.Join(List(keep), ", ") }

// List returns, in order, the names of the clients that keep accepts.
func List(keep func(Client) bool) (names []string) {
	for _, c := range Clients() {
		if keep(c) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}
