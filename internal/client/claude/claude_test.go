package claude_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

const rejection = "The user doesn't want to proceed with this tool use."

func TestClaudeTurns(t *testing.T) {
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Claude(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "machine text in the user's role", Write: func(s *transcript) {
			s.Message("user", "the body of a skill", object{"isMeta": true})
			s.User("<command-name>/model</command-name><command-args>opus</command-args>")
			s.User("<command-name>/brand-new</command-name>").User("<local-command-stdout>\x1b[1mSet\x1b[22m</local-command-stdout>")
			s.User("<task-notification><task-id>a</task-id></task-notification>\nFull transcript at /tmp/a")
			s.Message("user", "from a teammate", object{"origin": object{"kind": "peer"}})
			s.Message("user", "what we did so far", object{"isCompactSummary": true})
			s.Message("user", []object{{"type": "text", "text": "<ide_opened_file>a.go</ide_opened_file>"}, {"type": "image"}, {"type": "text", "text": "drop the <system-reminder> tag"}}, nil)
		}, Want: `open | drop the <system-reminder> tag | with a picture`},
		{Name: "a goal in a command's arguments", Write: func(s *transcript) {
			s.User("<command-message>debug</command-message>\n<command-name>/debug</command-name>\n<command-args>why is it slow?</command-args>")
		}, Want: `open | /debug why is it slow?`},
		{Name: "words in a rejection, of a command that never ran", Write: func(s *transcript) {
			s.User("go").Call("a", "Bash", object{"command": "make test"}).Result("a", rejection+" To tell you how to proceed, the user said:\nuse just", true, "Error")
		}, Want: `open | go
			open | use just | a command that the user turned down: make test`},
		{Name: "answers to questions", Write: func(s *transcript) {
			s.User("go").Call("a", "AskUserQuestion", object{"questions": []object{{"question": "Which?"}}})
			s.Result("a", `Answered: "Which?"="The index", "When?"="Now". Go on.`, false, nil)
			s.Call("b", "AskUserQuestion", object{"questions": []object{{"question": "Sure?"}}})
		}, Want: `open | go
			open | The index | Which?
			open | Now | When?
			waiting | Sure?`},
		{Name: "messages typed during a turn", Write: func(s *transcript) {
			s.User("go").Record(object{"type": "queue-operation", "operation": "enqueue", "content": "check GitHub too"})
			s.Record(object{"type": "attachment", "attachment": object{"type": "queued_command", "prompt": "check GitHub too"}}).Say("Done.")
			s.User("more").Record(object{"type": "queue-operation", "operation": "enqueue", "content": "never delivered"}).Limit()
		}, Want: `answered | go
			answered | check GitHub too
			open | more
			open | never delivered
			stop | limit`},
		{Name: "a rewind, among forks that are none", Write: func(s *transcript) {
			s.User("first").Say("Done.").Message("user", "use redis", object{"parentUuid": "u2"}).Edit("cache.go").Say("Cached.")
			s.Message("assistant", "a fork", object{"parentUuid": "u2"})
			s.Message("user", "use an index", object{"parentUuid": "u2", "uuid": "x"}).Message("user", "use an index", object{"parentUuid": "u2", "uuid": "x"})
		}, Want: `answered | first
			open | use an index
			edited | cache.go`},
		{Name: "an interruption", Write: func(s *transcript) {
			s.User("drop the table").Say("Dropping.").Call("a", "Read", object{}).User("[Request interrupted by user]")
		}, Want: `interrupted | drop the table
			stop | interrupted`},
		{Name: "errors that pose as the assistant, and that the session outlives", Write: func(s *transcript) {
			s.User("fix it").Limit().User("continue").Say("Fixed.")
			s.Record(object{"type": "assistant", "message": object{"model": "<synthetic>", "content": "No response requested."}})
		}, Want: `answered | fix it
			answered | continue`},
		{Name: "a reply that work follows is no answer", Write: func(s *transcript) {
			s.User("fix it").Say("Shall I look?").Call("a", "Read", object{})
		}, Want: `open | fix it`},
		{Name: "a plan that opens a session", Write: func(s *transcript) {
			s.User("Implement the following plan:\n\n# Index")
		}, Want: `open | Implement the following plan:

			# Index | the agent's plan, which the user approved
			plan | # Index | ok`},
		{Name: "a brief with words around it", Write: func(s *transcript) {
			s.User("see this: " + trail.Heading("x", "9f3c1a2e") + "\n## Goal\n" + trail.Footer("9f3c1a2e") + "\nand hurry")
		}, Want: `open | see this: 
			and hurry`},
	})
}

func TestClaudeWork(t *testing.T) {
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Claude(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "parallel calls, and one with no result", Write: func(s *transcript) {
			s.Call("a", "Bash", object{"command": "go vet ./..."}).Call("b", "Bash", object{"command": "go test ./..."}).Call("c", "Bash", object{"command": "git push"})
			s.Result("b", []object{{"type": "text", "text": "Exit code 1\nFAIL"}}, true, []any{}).Result("a", "", false, "text")
		}, Want: `failed | go test ./...
			ok | go vet ./...
			outcome unknown | git push`},
		{Name: "outside actions, by command and by tool", Write: func(s *transcript) {
			s.Run("git push -u origin fix", 0, "").Run("gh pr create --fill", 0, "https://example.com/shop/pull/12").Run("npm publish", 1, "npm error 403")
			s.Run("curl https://example.com/orders", 0, "[]").Run("git push --dry-run", 0, "").Run("curl -X POST https://example.com/hook", 0, "ok")
			s.Call("a", "mcp__mail__send_message", object{"to": "ops"}).Result("a", "sent", false, nil).Call("b", "mcp__mail__list_messages", object{})
		}, Want: `failed | npm publish
			done | git push -u origin fix
			done | gh pr create --fill | https://example.com/shop/pull/12
			failed | npm publish
			done | curl -X POST https://example.com/hook
			done | mail.send_message {"to":"ops"}`},
		{Name: "a compaction between a failure and its fix", Write: func(s *transcript) {
			s.Run("npm test", 1, "1 failing").Record(object{"type": "system", "subtype": "compact_boundary", "parentUuid": nil})
			s.Message("user", "tests fail", object{"isCompactSummary": true}).Run("npm test 2>&1 | tail", 0, "9 passing")
		}, Want: `ok | npm test 2>&1 | tail`},
		{Name: "files that failed, went, or lie outside", Write: func(s *transcript) {
			s.Call("a", "Edit", object{"file_path": clienttest.Project + "/unread.go"}).Result("a", "<tool_use_error>not read</tool_use_error>", true, nil)
			s.Call("b", "Write", object{"file_path": clienttest.Project + "/draft.md"}).Result("b", "created", false, object{"type": "create"})
			s.Edit("kept.go").Edit("../lib/x.go").Edit("../../tmp/scratch").Run("rm draft.md old.go", 0, "")
		}, Want: `edited | kept.go
			removed | old.go
			outside | /work/lib/x.go`},
		{Name: "todos as snapshots", Write: func(s *transcript) {
			s.Call("a", "TodoWrite", object{"todos": []object{{"content": "A", "status": "pending"}, {"content": "B", "status": "pending"}}})
			s.Call("b", "TodoWrite", object{"todos": []object{{"content": "A", "status": "completed"}, {"content": "C", "status": "pending"}}})
		}, Want: `todo | C`},
		{Name: "todos as deltas, and a subagent's work inside progress records", Write: func(s *transcript) {
			s.Call("a", "TaskCreate", object{"subject": "A"}).Result("a", "Task #1 created", false, nil)
			s.Call("b", "TaskCreate", object{"subject": "B"}).Result("b", "made", false, object{"task": object{"id": "2"}})
			s.Call("c", "Task", object{"description": "Do A"})
			for _, m := range []object{
				{"type": "user", "message": object{"content": "the assignment"}},
				{"type": "assistant", "message": object{"content": []object{{"type": "tool_use", "id": "d", "name": "Edit", "input": object{"file_path": "a.go"}}}}},
				{"type": "user", "message": object{"content": []object{{"type": "tool_result", "tool_use_id": "d"}}}},
				{"type": "assistant", "message": object{"content": []object{{"type": "tool_use", "id": "e", "name": "TaskUpdate", "input": object{"taskId": "1", "status": "completed"}}}}},
			} {
				s.Record(object{"type": "progress", "data": object{"type": "agent_progress", "message": m}})
			}
		}, Want: `subagent | Do A
			todo | B
			edited | a.go`},
		{Name: "a subagent inline", Write: func(s *transcript) {
			side := object{"isSidechain": true}
			s.User("go").Call("a", "Task", object{"description": "Look"}).Message("user", "the assignment", side)
			s.Message("assistant", []object{{"type": "tool_use", "id": "b", "name": "Write", "input": object{"file_path": "b.go"}}}, side)
			s.Message("user", []object{{"type": "tool_result", "tool_use_id": "b"}}, side).Message("assistant", "All done.", side)
			s.Result("a", "It is fine.\nagentId: 1", false, nil)
		}, Want: `open | go
			subagent | Look | ok | It is fine.
			edited | b.go`},
		{Name: "work in the background", Write: func(s *transcript) {
			s.Call("a", "Agent", object{"description": "Review"}).Result("a", "launched", false, object{"isAsync": true, "agentId": "x"})
			s.Call("b", "Agent", object{"description": "Audit"}).Result("b", "launched", false, object{"isAsync": true, "agentId": "y"})
			s.Call("c", "Bash", object{"command": "npm run dev"}).Result("c", "running", false, object{"backgroundTaskId": "z"})
			s.Call("d", "Bash", object{"command": "make test"}).Result("d", "running", false, object{"backgroundTaskId": "w"})
			s.User("<task-notification><task-id>x</task-id><status>completed</status><result>You've hit your limit</result></task-notification>")
			s.User("<task-notification><task-id>w</task-id><status>failed</status><summary>failed with exit code 2</summary></task-notification>")
		}, Want: `failed | make test
			command | npm run dev | running
			subagent | Review | failed | You've hit your limit
			subagent | Audit | running`},
		{Name: "a plan that was turned down", Write: func(s *transcript) {
			s.Call("a", "ExitPlanMode", object{"plan": "# Cache"}).Result("a", rejection, true, nil)
		}, Want: `plan | # Cache | rejected`},
	})
}

func TestClaudeSubagentFiles(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Call("a", "Agent", object{"description": "Fix"})
	sub := agenttest.Claude(t, t.TempDir(), clienttest.Project)
	sub.Path = filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents", "agent-x.jsonl")
	sub.Message("user", "the assignment", object{"isSidechain": true, "agentId": "x"}).Edit("fixed.go").Say("Fixed.")

	if got, want := clienttest.Facts(clienttest.Read(t, s.Path)), "open | go\nsubagent | Fix\nedited | fixed.go"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := clienttest.Facts(clienttest.Read(t, sub.Path)); !strings.HasPrefix(got, "answered | the assignment | the parent agent") {
		t.Errorf("by itself:\n%s", got)
	}
}

func TestAnEditThatTheUserChangedHasNoDelta(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go")
	s.Call("e", "Edit", object{"file_path": "a.go", "old_string": "a", "new_string": "b"})
	s.Result("e", "updated", false, object{"userModified": true})
	if got := clienttest.LastDelta(t, s.Path); got != 0 {
		t.Errorf("got %d", got)
	}
}
