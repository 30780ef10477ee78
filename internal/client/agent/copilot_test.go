package agent_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/trail"
)

func TestCopilot(t *testing.T) {
	sql := func(s *transcript, id, query string) {
		s.Call(id, "sql", object{"query": query}).Result(id, "done", false, nil)
	}
	testTraps(t, func(t *testing.T) *transcript { return agenttest.Copilot(t, t.TempDir(), project) }, []trap{
		{"machine text in the user's role", func(s *transcript) {
			s.Typed("user.message", object{"content": "fix it", "transformedContent": "fix it\n<system_reminder>x</system_reminder>"})
			s.Typed("user.message", object{"content": "the body of a skill", "source": "skill-pdf"})
			s.Typed("user.message", object{"content": "Go on.", "isAutopilotContinuation": true})
			s.Typed("abort", object{"reason": "user_initiated"})
		}, `interrupted | fix it
			stop | interrupted`},
		{"exit codes in a field or in the text of a success", func(s *transcript) {
			s.Call("a", "bash", object{"command": "make test"})
			s.Typed("tool.execution_complete", object{"toolCallId": "a", "success": true, "shellExecution": object{"exitCode": 3}})
			s.Call("b", "bash", object{"command": "go vet ./..."}).Result("b", "x\n<exited with exit code 1>", false, nil).Run("npm test", 0, "")
			s.Call("c", "bash", object{"command": "git push"})
			s.Typed("tool.execution_complete", object{"toolCallId": "c", "error": object{"code": "rejected", "message": "Rejected. User feedback: not yet"}})
		}, `open | not yet | a tool call that the user turned down
			failed | go vet ./...
			failed | make test
			ok | npm test`},
		{"commands in the background", func(s *transcript) {
			s.Call("a", "bash", object{"command": "make test"}).Result("a", "<command started in background with shellId: t>", false, nil)
			s.Call("b", "bash", object{"command": "npm run dev"}).Result("b", "<command started in detached background with shellId: d>", false, nil)
			s.Call("c", "read_bash", object{"shellId": "t"}).Result("c", "FAIL\n<shellId: t completed with exit code 2>", false, nil)
		}, `failed | make test
			command | npm run dev | running`},
		{"todos in SQL", func(s *transcript) {
			sql(s, "a", `INSERT INTO todos (id, title, description) VALUES ('a', 'A', 'x; y'), ('b', 'Don''t (yet), B', ''), ('c', 'C', lower('X')),
				('d', 'D', ''), ('e', 'E', ''); INSERT INTO todo_deps VALUES ('b', 'a'); SELECT * FROM todos`)
			sql(s, "b", `UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id IN ('a', 'c'); delete from todos where id = "d"`)
			sql(s, "c", `UPDATE todos SET status = 'in_progress' WHERE status != 'done' AND id = 'e' -- start`)
			sql(s, "d", `UPDATE todos SET status = 'done' WHERE id IN (SELECT todo_id FROM todo_deps)`)
			s.Call("e", "sql", object{"query": "INSERT INTO todos VALUES ('f', 'F')"}).Result("e", "too few values", true, nil)
		}, `todo | E
			todo | Don't (yet), B`},
		{"all todos closed at once", func(s *transcript) {
			sql(s, "a", `INSERT OR REPLACE INTO todos (id, title) VALUES ('a', 'A'), ('b', 'B'); UPDATE todos SET status = 'done'`)
			sql(s, "b", `INSERT INTO todos (title, id) VALUES ('C', 'c')`)
		}, `todo | C`},
		{"a subagent among the session's own events", func(s *transcript) {
			sub := func(event string, data object) { s.Record(object{"type": event, "data": data, "agentId": "x"}) }
			s.User("go").Call("a", "task", object{"description": "Look"}).Result("a", "Agent started in background with agent_id: x.", false, nil)
			sub("user.message", object{"content": "the assignment"})
			sub("tool.execution_start", object{"toolCallId": "b", "toolName": "create", "arguments": object{"path": "b.go"}})
			sub("tool.execution_complete", object{"toolCallId": "b", "success": true})
			sub("assistant.message", object{"content": "It is fine.", "parentToolCallId": "a"})
			sub("subagent.completed", object{"toolCallId": "a"})
		}, `open | go
			subagent | Look | ok | It is fine.
			edited | b.go`},
		{"a plan, a question, a patch and a tool that acts outside", func(s *transcript) {
			s.Call("a", "exit_plan_mode", object{"summary": "# Cache"}).Result("a", "Plan not approved. User feedback:\nno redis", false, nil)
			s.Call("b", "ask_user", object{"question": "Which?"}).Result("b", "User selected: The index", false, nil)
			s.Call("c", "apply_patch", "*** Begin Patch\n*** Update File: a.go\n*** End Patch").Result("c", "Modified", false, nil)
			s.Typed("tool.execution_start", object{"toolCallId": "d", "mcpServerName": "mail", "mcpToolName": "send", "arguments": object{}}).Result("d", "sent", false, nil)
		}, `open | no redis | a plan that the user turned down
			open | The index | Which?
			plan | # Cache | rejected
			done | mail.send {}
			edited | a.go`},
		{"a rewind", func(s *transcript) {
			s.User("first").Say("Done.").User("use redis").Say("Cached.").Typed("session.snapshot_rewind", object{"upToEventId": "e4"})
		}, `answered | first`},
	})

	s := agenttest.Copilot(t, t.TempDir(), project).User("go").Typed("session.usage_record", object{"usage": object{"inputTokens": 900, "maxPromptTokens": 1000}})
	s.Record(object{"type": "session.usage_record", "agentId": "x", "data": object{"usage": object{"inputTokens": 5}}})
	s.Typed("session.compaction_complete", object{"success": false})
	checkUsage(t, s.Path, trail.Usage{Tokens: 900, Window: 1000})
	checkCompacted(t, s.Typed("session.compaction_complete", object{"success": true, "summaryContent": "<summary>so far</summary>"}).Path, "so far")
}

func TestVSCode(t *testing.T) {
	testTraps(t, func(t *testing.T) *transcript { return agenttest.VSCode(t, t.TempDir(), project) }, []trap{
		{"a success that says nothing of the command", func(s *transcript) {
			s.Run("go test ./...", 1, "").Run("npm test", 1, "1 failing")
			s.Call("a", "run_in_terminal", object{"command": "npm run dev", "isBackground": true}).Result("a", "", false, nil)
			s.Call("b", "run_in_terminal", object{"command": "make test"})
		}, `failed | npm test
			unknown | go test ./...
			no result | make test
			command | npm run dev | running`},
		{"calls that were written down afterwards", func(s *transcript) {
			s.Typed("assistant.message", object{"toolRequests": []object{
				{"toolCallId": "a", "name": "multi_replace_string_in_file", "arguments": `{"replacements":[{"filePath":"a.go"},{"filePath":"b.go"}]}`},
				{"toolCallId": "b", "name": "manage_todo_list", "arguments": `{"todoList":[{"title":"A","status":"not-started"},{"title":"B","status":"in-progress"}]}`},
				{"toolCallId": "c", "name": "mcp_github_create_issue", "arguments": `{}`},
			}})
		}, `outcome unknown | github.create_issue {}
			todo | B
			todo | A
			edited | a.go b.go`},
	})
}
