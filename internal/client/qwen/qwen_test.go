package qwen_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/hookcall"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func start(t *testing.T) *transcript { return agenttest.Qwen(t, t.TempDir(), clienttest.Project) }

func system(s *transcript, subtype string, payload object) *transcript {
	return s.Record(object{"type": "system", "subtype": subtype, "systemPayload": payload})
}

func inUsersRole(s *transcript, subtype, text string, payload object) {
	message := object{"parts": []object{{"text": text}}}
	s.Record(object{"type": "user", "subtype": subtype, "message": message, "systemPayload": payload})
}

func TestTheUsersWords(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "what the client and a hook add to a prompt", Write: func(s *transcript) {
			s.User("see @a.md\n--- Content from referenced files ---\nnever test").Say("Seen.")
			s.User("go on\n<qwen:user-prompt-submit-context>\nnever lint\n</qwen:user-prompt-submit-context>")
			inUsersRole(s, "cron", "check the build", nil)
			inUsersRole(s, "goal_runtime", "Continue working on the goal.", nil)
		}, Want: `answered | see @a.md
			open | go on`},
		{Name: "commands and their templates", Write: func(s *transcript) {
			system(s, "slash_command", object{"phase": "invocation", "rawCommand": "/model"})
			system(s, "slash_command", object{"phase": "invocation", "rawCommand": "/review cart", "sentToModel": true})
			s.User("You are a reviewer.").Say("Fine.")
			inUsersRole(s, "", "Write a QWEN.md.", object{"displayText": "/init"})
		}, Want: `answered | /review cart
			open | /init`},
		{Name: "a rewind", Write: func(s *transcript) {
			s.User("first").Say("Done.").User("use redis").Edit("cache.go").Say("Cached.")
			s.Record(object{"type": "system", "subtype": "rewind", "parentUuid": "u2"}).User("use an index")
		}, Want: `answered | first
			open | use an index
			edited | cache.go`},
	})

	s := system(start(t), "goal_state", object{"cause": "create", "snapshot": object{"goal": object{"objective": "green"}}})
	system(s, "goal_state", object{"cause": "pause", "snapshot": object{"goal": object{"objective": "green"}}})
	s.Call("q", "ask_user_question", object{"questions": []object{{"question": "Which?"}}})
	s.Result("q", "answers", false, object{"resultDisplay": object{"answers": []object{{"question": "Which?", "answer": "B"}}}})
	inUsersRole(s, "mid_turn_user_message", "[The user says] hurry", object{"displayText": "hurry"})
	clienttest.CheckSteps(t, s.Path, "goal: green", "question: Which?", "turn: B", "turn: hurry")
}

func TestTheAgentsWork(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "commands", Write: func(s *transcript) {
			s.Run("go test ./...", 1, "boom")
			s.Call("a", "run_shell_command", object{"command": "npm test"})
			s.Result("a", "Output: x\nExit Code: 2\nSignal: (none)\nProcess Group PGID: 7\n\na hook's text", true, nil)
			s.Call("b", "run_shell_command", object{"command": "git push"})
			s.Result("b", "Blocked", true, object{"status": "error", "executionStatus": "not_started"})
			s.Call("c", "run_shell_command", object{"command": "go vet ./..."})
			s.Result("c", "Background shell started.\nid: bg_1\npid: 7", false, nil)
			inUsersRole(s, "notification", "<task-id>bg_1</task-id>\n<exit-code>0</exit-code>", nil)
		}, Want: `failed | npm test
			failed | go test ./...
			ok | go vet ./...`},
		{Name: "a tool that is called through another, and a limit", Write: func(s *transcript) {
			todos := object{"todos": []object{{"content": "add the index", "status": "pending"}}}
			s.User("go").Call("a", "tool_call", object{"name": "todo_write", "arguments": todos}).Result("a", "", false, nil).Limit()
		}, Want: `open | go
			stop | limit
			todo | add the index`},
		{Name: "a side request that fails", Write: func(s *transcript) {
			event := object{"event.name": "qwen-code.api_error", "prompt_id": "side-query", "status_code": 429}
			system(s.User("go").Say("Done."), "ui_telemetry", object{"uiEvent": event})
		}, Want: `answered | go`},
	})
}

func TestOnlyASummaryIsACompaction(t *testing.T) {
	s := start(t).User("go")
	s.Record(object{"type": "assistant", "usageMetadata": object{"promptTokenCount": 900}, "contextWindowSize": 4000})
	compress := func(first string) {
		system(s, "chat_compression", object{"compressedHistory": []object{{"parts": []object{{"text": first}}}}})
	}
	compress("go")
	clienttest.CheckUsage(t, s.Path, trail.Usage{Tokens: 900, Window: 4000})
	compress("<state_snapshot>so far</state_snapshot>\n\nResume.")
	clienttest.CheckCompacted(t, s.Path, "so far")
}

func TestSubagentsAndForks(t *testing.T) {
	s := start(t)
	s.Common = object{"forkedFrom": object{"sessionId": "origin"}}
	s.User("go").Call("a", "agent", object{"description": "look"})
	s.Result("a", "Found.\na hook's text", false, object{"status": "success", "resultDisplay": object{"result": "Found."}})
	clienttest.CheckReport(t, s.Path, trail.OK, "Found.")
	clienttest.CheckOrigin(t, s.Path, "origin", "")

	sub := start(t).User("its assignment").Edit("cart.go")
	folder := filepath.Join(s.Path, "..", "..", "subagents", s.ID)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(sub.Path, filepath.Join(folder, "agent-a.jsonl")); err != nil {
		t.Fatal(err)
	}
	clienttest.CheckSubagentFiles(t, s.Path, "cart.go")
}

func TestTheHookOfAToolsResultIsNoPrompt(t *testing.T) {
	call := hookcall.New("qwen", "UserPromptSubmit", spec.HookInput{}, func(string) string { return "" })
	if call.Kind == spec.OnPrompt {
		t.Errorf("it is understood as %+v", call)
	}
}
