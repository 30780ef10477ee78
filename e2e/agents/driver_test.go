//go:build agents

package agents

import (
	"html"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A driver is one client without a terminal, in a repository where baton init has run.
type driver struct {
	name string
	// start and again are the arguments before a prompt, for a new session and for the last.
	start, again []string
	shell        func(command string) reply
	write        func(path, content string) reply
	record       func(input object) []reply
	full         int // tokens at which it compacts
}

// trustHooks stands in for the approval that Codex asks of a person. It also keeps Codex from
// using its daemon, so a test on a terminal calls [approveCodexHooks].
const trustHooks = "--dangerously-bypass-hook-trust"

func drivers() map[string]driver {
	call := func(tool string) func(object) []reply {
		return func(input object) []reply { return []reply{{tool: tool, input: input}} }
	}
	shell := func(tool string) func(string) reply {
		return func(command string) reply {
			return reply{tool: tool, input: object{"command": command, "description": "run"}}
		}
	}
	write := func(tool, pathField, contentField string) func(string, string) reply {
		return func(path, content string) reply {
			return reply{tool: tool, input: object{pathField: path, contentField: content}}
		}
	}
	claude := []string{"--permission-mode", "acceptEdits", "--allowedTools=Bash,Write,Agent,mcp__baton"}
	codex := []string{"exec", trustHooks, "--sandbox", "danger-full-access", "-c", `mcp_servers.baton.default_tools_approval_mode="approve"`}
	copilot := []string{"--allow-all-tools", "--allow-all-paths"}
	return map[string]driver{
		"claude": {
			name: "claude", start: append(claude, "-p"), again: slices.Concat(claude, []string{"-c", "-p"}), full: 990_000,
			shell: shell("Bash"), write: write("Write", "file_path", "content"), record: call("mcp__baton__record"),
		},
		"codex": {
			name: "codex", start: codex, again: slices.Concat(codex, []string{"resume", "--last"}), full: 270_000,
			shell: func(command string) reply {
				return reply{tool: "exec_command", input: object{"cmd": command, "yield_time_ms": patience.Milliseconds()}}
			},
			write: func(path, content string) reply {
				return reply{tool: "apply_patch", input: "*** Begin Patch\n*** Add File: " + path + "\n+" + content + "\n*** End Patch\n"}
			},
			record: call("mcp__baton__record"),
		},
		"gemini": {
			name: "gemini", start: []string{"--yolo", "-p"}, again: []string{"--yolo", "--resume", "latest", "-p"}, full: 900_000,
			shell: shell("run_shell_command"), write: write("write_file", "file_path", "content"), record: call("mcp_baton_record"),
		},
		"copilot": {
			name: "copilot", start: append(copilot, "-p"), full: 190_000,
			shell: shell("bash"), write: write("create", "path", "file_text"), record: call("baton-record"),
		},
		"opencode": {
			name: "opencode", start: []string{"run", "--auto"}, full: 199_000,
			shell: shell("bash"), write: write("write", "filePath", "content"), record: call("baton_record"),
		},
		opencode2: {
			name: opencode2, start: []string{"run", "--auto"}, again: []string{"run", "--auto", "--continue"}, full: 199_000,
			shell: func(command string) reply { return reply{tool: "shell", input: object{"command": command}} },
			write: write("write", "path", "content"),
			record: func(input object) []reply {
				return call("execute")(object{"code": "return await tools.baton.record(" + encode(input) + ")"})
			},
		},
	}
}

// newHookedShop is [newShop] after baton init.
func newHookedShop(t *testing.T, clients ...string) *world {
	t.Helper()
	w := newShop(t)
	args := []string{"init"}
	for _, client := range clients {
		args = append(args, w.install(client))
	}
	w.run("baton", args...)
	seedOpencode(w, filepath.Join(w.repo, ".opencode"))
	// The approval that a person gives on Claude Code's first start.
	w.write(filepath.Join(w.repo, ".claude/settings.local.json"), encode(object{"enabledMcpjsonServers": []string{"baton"}}))
	w.run("git", "add", ".")
	w.run("git", "commit", "--quiet", "--message=Set baton up")
	return w
}

// ask gives a new session one prompt, and returns the model's requests.
func (d driver) ask(w *world, prompt string, replies ...reply) []request {
	w.t.Helper()
	w.model.script(replies...)
	w.run(d.name, slices.Concat(d.start, []string{prompt})...)
	return w.model.received()
}

// askAgain is ask for the last session.
func (d driver) askAgain(w *world, prompt string, replies ...reply) []request {
	w.t.Helper()
	w.model.script(replies...)
	w.run(d.name, slices.Concat(d.again, []string{prompt})...)
	return w.model.received()
}

func last(requests []request) request { return requests[len(requests)-1] }

// briefIn returns the last brief of a request, and fails if there is none.
func briefIn(t *testing.T, req request) string {
	t.Helper()
	text := req.text()
	start, end := strings.LastIndex(text, heading), strings.LastIndex(text, "(end of baton:")
	if start < 0 || end < start {
		t.Fatalf("the request holds no brief:\n%s", req.text("user", "developer", "tool"))
	}
	return html.UnescapeString(text[start:end])
}
