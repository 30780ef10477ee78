package e2e

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// hook runs one, which must exit 0, and returns its answer.
func (c checkout) hook(client, event, input string, env ...string) string {
	c.Helper()
	var stderr bytes.Buffer
	cmd := c.command("baton", "hook", client, event)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(cmd.Env, env...), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		c.Errorf("hook %s %s: %v\n%s", client, event, err, &stderr)
	}
	return string(out)
}

// Cursor and VS Code cannot run without a network, so their payloads stand in.
func TestEachClientGetsItsOwnDialect(t *testing.T) {
	c := newCheckout(t)
	c.run("baton", "add", "constraint", "Leave payments alone", "--on", "payments", "--project")
	c.run("baton", "once", "mail", "--", "git", "tag", "sent")
	const (
		cursor = `{"conversation_id":"c1","cursor_version":"2.4.0","transcript_path":null,"workspace_roots":["."],`
		vscode = `{"sessionId":"v1","timestamp":"2026-01-02T03:04:05Z","cwd":".",`
		cross  = `{"session_id":"p1","timestamp":"2026-01-02T03:04:05Z","hook_event_name":"SessionStart","source":"new"}`
	)
	for _, tt := range []struct{ client, event, input, env, want string }{
		{"cursor", "sessionStart", cursor + `"hook_event_name":"sessionStart"}`, "", `^{"additional_context":"# Project notes.*Leave payments alone.*"}$`},
		{"claude", "SessionStart", cursor + `"hook_event_name":"sessionStart"}`, "", `^$`},
		{"cursor", "preToolUse", cursor + `"tool_name":"Write","tool_input":{"file_path":"payments/a.go"}}`, "", `^{}$`},
		{"cursor", "postToolUse", cursor + `"tool_name":"Write","tool_input":{"file_path":"payments/a.go"}}`, "", `^{"additional_context":"baton: .*Leave payments alone`},
		{"cursor", "preToolUse", cursor + `"tool_name":"Shell","tool_input":"{\"command\":\"git tag sent\"}"}`, "", `^{"agent_message":".*ALREADY DONE.*","permission":"deny"}$`},
		{"cursor", "preCompact", cursor + `"context_window_size":200000}`, "", `^{}$`},
		{"cursor", "beforeSubmitPrompt", cursor + `"prompt":"go on"}`, "", `^{}$`},
		{"cursor", "postToolUse", cursor + `"tool_name":"Read"}`, "", `^{"additional_context":"# Handoff.*compacted`},

		{"copilot", "sessionStart", vscode + `"hookEventName":"SessionStart","source":"new"}`, "", `^{"hookSpecificOutput":{"additionalContext":"# Project notes.*","hookEventName":"SessionStart"},"systemMessage":"baton loaded 1 constraint`},
		{"copilot", "postToolUse", vscode + `"hook_event_name":"PostToolUse","tool_name":"replace_string_in_file","tool_input":{"filePath":"payments/a.go"}}`, "", `Leave payments alone.*"hookEventName":"PostToolUse"`},
		{"copilot", "preToolUse", vscode + `"hookEventName":"PreToolUse","tool_name":"run_in_terminal","tool_input":{"command":"git tag sent"}}`, "", `^{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"`},

		// Copilot CLI also runs Claude Code's hooks, and Claude Code may run inside it.
		{"claude", "SessionStart", cross, "COPILOT_CLI=1", `^{"additionalContext":"# Project notes`},
		{"copilot", "sessionStart", `{"sessionId":"p1","timestamp":1798170380903,"source":"new"}`, "COPILOT_CLI=1", `^$`},
		{"claude", "SessionStart", `{"session_id":"a1","hook_event_name":"SessionStart","source":"startup"}`, "COPILOT_CLI=1", `^{"hookSpecificOutput"`},
		{"claude", "PreCompact", `{"session_id":"a1","hook_event_name":"PreCompact"}`, "", `^$`},
	} {
		if out := c.hook(tt.client, tt.event, tt.input, strings.Fields(tt.env)...); !regexp.MustCompile(tt.want).MatchString(strings.TrimSpace(out)) {
			t.Errorf("hook %s %s on %s\nanswers %s\nwant %s", tt.client, tt.event, tt.input, out, tt.want)
		}
	}
}

func TestHooksLeaveAnAgentAloneWhileItIsAsked(t *testing.T) {
	const start = `{"session_id":"s1","source":"startup"}`
	c := newCheckout(t)
	c.run("baton", "add", "note", "Use the index")
	if out := c.hook("claude", "SessionStart", start, "BATON_ASKING=1"); out != "" {
		t.Errorf("the answer is %q", out)
	}
	if out := c.hook("claude", "SessionStart", start); !strings.Contains(out, "Use the index") {
		t.Errorf("without the variable, the answer is %q", out)
	}
}

func TestAHookInTroubleLetsTheAgentGoOnAndSaysWhy(t *testing.T) {
	const start = `{"session_id":"s1","source":"startup"}`
	for name, tt := range map[string]struct {
		spoil              func(c checkout, dir string)
		event, input       string
		wantLog, wantBrief string
	}{
		"garbage":           {nil, "SessionStart", "\x00\xff{{", "not one JSON object", ""},
		"no input":          {nil, "Stop", "", "input is empty", ""},
		"deep nesting":      {nil, "PreToolUse", strings.Repeat(`{"a":`, 100_000), "not one JSON object", ""},
		"wrong types":       {nil, "Stop", `{"session_id":7,"cwd":[],"tool_input":1}`, "names no session", ""},
		"an unknown event":  {nil, "../Bogus", start, "nothing to do at the event", ""},
		"bad settings":      {func(c checkout, _ string) { c.run("sh", "-c", "echo '[hooks' >.baton.toml") }, "SessionStart", start, ".baton.toml are not used: line 1", "Use the index"},
		"a damaged ledger":  {func(c checkout, dir string) { c.run("sh", "-c", "cd "+dir+"; : >ledger.db-wal; cat key >ledger.db") }, "SessionStart", start, "damaged", ""},
		"no ledger, no git": {func(_ checkout, dir string) { _ = os.RemoveAll(filepath.Dir(dir)) }, "SessionStart", start, "no ledger", ""},
		"another writer": {func(c checkout, dir string) {
			lock := flock.New(filepath.Join(dir, "lock"))
			c.Cleanup(func() { _ = lock.Close() })
			_ = lock.Lock()
		}, "SessionStart", start, "locked", "Use the index"},
		"a locked database": {func(c checkout, dir string) {
			db, _ := sql.Open("sqlite", filepath.Join(dir, "ledger.db"))
			c.Cleanup(func() { _ = db.Close() })
			_, _ = db.Exec("BEGIN EXCLUSIVE")
		}, "SessionStart", start, "locked", "Use the index"},
		"a git that hangs": {func(c checkout, _ string) {
			git := filepath.Join(c.dir, "../.bin/git")
			_, _ = os.Remove(git), os.WriteFile(git, []byte("#!/bin/sh\nexec sleep 8\n"), 0o700)
		}, "PreToolUse", start, "gave up after", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t)
			c.run("baton", "add", "note", "Use the index")
			dir := filepath.Join(c.dir, ".git/baton")
			if tt.spoil != nil {
				tt.spoil(c, dir)
			}
			out := c.hook("claude", tt.event, tt.input)
			inLedger, _ := os.ReadFile(filepath.Join(dir, "hooks.log"))
			atHome, _ := os.ReadFile(filepath.Join(c.home, ".local/state/baton/hooks.log"))
			if log := string(inLedger) + string(atHome); !strings.Contains(log, tt.wantLog) || !strings.Contains(out, tt.wantBrief) || tt.wantBrief == "" && out != "" {
				t.Errorf("the answer is %q and the log %q; want %q and %q", out, log, tt.wantBrief, tt.wantLog)
			}
		})
	}
}
