package hookcall_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/hookcall"
	"github.com/baton/baton/internal/client/spec"
)

func call(t *testing.T, client, event, input string, variables ...string) hookcall.Call {
	t.Helper()
	in, err := hookcall.ReadInput(strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	return hookcall.New(client, event, in, func(name string) string {
		if slices.Contains(variables, name) {
			return "1"
		}
		return ""
	})
}

func TestTheRealCallerIsToldFromTheInput(t *testing.T) {
	const stamped = `{"timestamp":"2027-01-31T09:00:00Z","hook_event_name":"Stop"}`
	for _, c := range []struct{ named, input, variable, want string }{
		{"claude", `{}`, "", "claude"},
		{"CLAUDE", `{}`, "COPILOT_CLI", "claude"},
		{"claude", `{"cursor_version":"2","timestamp":1}`, "CURSOR_VERSION", "cursor"},
		{"claude", `{"cursor_version":"2","timestamp":1}`, "COPILOT_CLI", "copilot"},
		{"claude", stamped, "CLAUDECODE", "claude"},
		{"claude", stamped, "COPILOT_CLI", "copilot"},
		{"claude", stamped, "", "vscode"},
		{"copilot", stamped, "", "vscode"},
		{"copilot", stamped, "COPILOT_CLI", "copilot"},
		{"copilot", `{"timestamp":1}`, "", "copilot"},
		{"copilot", `{"cursor_version":"2"}`, "", "cursor"},
		{"gemini", stamped, "COPILOT_CLI", "gemini"},
		{"aider", `{}`, "", ""},
		{"claude-code", `{}`, "", ""},
		{"", `{}`, "", ""},
	} {
		if got := call(t, c.named, "Stop", c.input, c.variable).Client; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestEvents(t *testing.T) {
	for _, c := range []struct {
		client, event, input, kind string
		final                      bool
	}{
		{"claude", "session-start", `{"source":"startup"}`, spec.OnStart, false},
		{"claude", "SessionStart", `{"source":"resume"}`, spec.OnResume, false},
		{"claude", "SessionStart", `{"source":"compact"}`, spec.OnCompacted, false},
		{"claude", "Stop", `{"source":"compact"}`, spec.OnStop, false},
		{"claude", "Stop", `{"stop_hook_active":true}`, spec.OnStop, true},
		{"claude", "StopFailure", `{"hook_event_name":"StopFailure"}`, spec.OnStop, true},
		{"claude", "Notification", `{}`, "", false},
		{"cursor", "stop", `{"status":"completed"}`, spec.OnStop, false},
		{"cursor", "stop", `{"status":"aborted"}`, spec.OnStop, true},
		{"cursor", "stop", `{"loop_count":1}`, spec.OnStop, true},
		{"gemini", "PreCompress", `{"trigger":"manual"}`, spec.OnCompacting, false},
		{"gemini", "PreCompress", `{"trigger":"auto"}`, spec.OnStop, true},
		{"claude", "PreCompact", `{"trigger":"auto"}`, spec.OnCompacting, false},
		{"opencode", "SessionStart", `{}`, spec.OnAttach, true},
		{"opencode", "SessionStart", `{"source":"compact"}`, spec.OnCompacted, true},
	} {
		if got := call(t, c.client, c.event, c.input); got.Kind != c.kind || got.Final != c.final {
			t.Errorf("%+v: got %+v", c, got.HookEvent)
		}
	}
}

func TestAReplyNamesItsEventAsTheClientDoes(t *testing.T) {
	for _, c := range []struct{ client, event, want string }{
		{"claude", "posttoolusefailure", "PostToolUseFailure"},
		{"claude", "post_tool_use", "PostToolUse"},
		{"gemini", "AfterTool", "AfterTool"},
		{"vscode", "userPromptSubmitted", "UserPromptSubmit"},
	} {
		answer := call(t, c.client, c.event, `{}`).Answer(spec.HookReply{Context: "x"})
		if !strings.Contains(string(answer), `"hookEventName":"`+c.want+`"`) {
			t.Errorf("%+v: got %s", c, answer)
		}
	}
}

func TestWhatAToolRunsOrChanges(t *testing.T) {
	const patch = `"*** Begin Patch\n*** Update File: a.go\n*** End Patch"`
	for input, want := range map[string]string{
		`{"tool_name":"Bash","tool_input":{"command":"ls"}}`:                            `"ls" []`,
		`{"tool_name":"shell","tool_input":{"command":["git","push"]}}`:                 `"git push" []`,
		`{"tool_name":"exec_command","tool_input":{"cmd":"ls"}}`:                        `"ls" []`,
		`{"toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`:                         `"ls" []`,
		`{"tool_name":"Edit","tool_input":{"filePath":"a.go"}}`:                         `"" [a.go]`,
		`{"tool_name":"apply_patch","tool_input":` + patch + `}`:                        `"" [a.go]`,
		`{"tool_name":"str_replace_editor","tool_input":{"command":"view","path":"a"}}`: `"" []`,
		`{"tool_name":"TodoWrite","tool_input":{"path":"a"}}`:                           `"" []`,
		`{"tool_name":"mcp__db__exec","tool_input":{"command":"ls"}}`:                   `"" []`,
	} {
		c := call(t, "claude", "PreToolUse", input)
		if got := fmt.Sprintf("%q %v", c.Command, c.Files); got != want {
			t.Errorf("%s: got %s, want %s", input, got, want)
		}
	}
}

func TestUsageIsThatOfTheTightestLimit(t *testing.T) {
	got := call(t, "claude", "", `{"context_window":{"context_window_size":1000},"rate_limits":{
		"five_hour":{"used_percentage":91.5,"resets_at":1800000000},"seven_day":{"used_percentage":12,"resets_at":1}}}`).Usage
	if want := (hookcall.Usage{Window: 1000, Plan: 91.5, Resets: time.Unix(1800000000, 0)}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestInputAsClientsReallyWriteIt(t *testing.T) {
	for name, input := range map[string]string{
		"a byte order mark":        "\ufeff" + `{"session_id":"s1"}`,
		"UTF-16":                   "\xff\xfe" + strings.Join(strings.Split(`{"session_id":"s1"}`, ""), "\x00") + "\x00",
		"a member of another type": `{"prompt":[1],"sessionId":"s1"}`,
		"a subagent's own id":      `{"session_id":"s2","parent_agent_id":"s1"}`,
	} {
		if got := call(t, "claude", "Stop", input).Session; got != "s1" {
			t.Errorf("%s: session %q", name, got)
		}
	}
	for input, want := range map[string]string{"": "is empty", "[]": "not one JSON object", `{"a":`: "not one JSON object"} {
		if _, err := hookcall.ReadInput(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v", input, err)
		}
	}
}

func TestInputIsReadWhileThePipeStaysOpen(t *testing.T) {
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	go func() { _, _ = io.WriteString(w, `{"session_id":"s1"}`) }()
	if in, err := hookcall.ReadInput(r); err != nil || in.SessionID != "s1" {
		t.Errorf("%+v, error %v", in, err)
	}
}
