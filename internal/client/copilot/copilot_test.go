package copilot_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func TestCopilot(t *testing.T) {
	sql := func(s *transcript, id, query string) {
		s.Call(id, "sql", object{"query": query}).Result(id, "done", false, nil)
	}
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Copilot(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "machine text in the user's role", Write: func(s *transcript) {
			s.Typed("user.message", object{"content": "fix it", "transformedContent": "fix it\n<system_reminder>x</system_reminder>"})
			s.Typed("user.message", object{"content": "the body of a skill", "source": "skill-pdf"})
			s.Typed("user.message", object{"content": "Go on.", "isAutopilotContinuation": true})
			s.Typed("abort", object{"reason": "user_initiated"})
		}, Want: `interrupted | fix it
			stop | interrupted`},
		{Name: "exit codes in a field or in the text of a success", Write: func(s *transcript) {
			s.Call("a", "bash", object{"command": "make test"})
			s.Typed("tool.execution_complete", object{"toolCallId": "a", "success": true, "shellExecution": object{"exitCode": 3}})
			s.Call("b", "bash", object{"command": "go vet ./..."}).Result("b", "x\n<exited with exit code 1>", false, nil).Run("npm test", 0, "")
			s.Call("c", "bash", object{"command": "git push"})
			s.Typed("tool.execution_complete", object{"toolCallId": "c", "error": object{"code": "rejected", "message": "Rejected. User feedback: not yet"}})
		}, Want: `open | not yet | a tool call that the user turned down
			failed | go vet ./...
			failed | make test
			ok | npm test`},
		{Name: "commands in the background", Write: func(s *transcript) {
			s.Call("a", "bash", object{"command": "make test"}).Result("a", "<command started in background with shellId: t>", false, nil)
			s.Call("b", "bash", object{"command": "npm run dev"}).Result("b", "<command started in detached background with shellId: d>", false, nil)
			s.Call("c", "read_bash", object{"shellId": "t"}).Result("c", "FAIL\n<shellId: t completed with exit code 2>", false, nil)
		}, Want: `failed | make test
			command | npm run dev | running`},
		{Name: "todos in SQL", Write: func(s *transcript) {
			sql(s, "a", `INSERT INTO todos (id, title, description) VALUES ('a', 'A', 'x; y'), ('b', 'Don''t (yet), B', ''), ('c', 'C', lower('X')),
				('d', 'D', ''), ('e', 'E', ''); INSERT INTO todo_deps VALUES ('b', 'a'); SELECT * FROM todos`)
			sql(s, "b", `UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id IN ('a', 'c'); delete from todos where id = "d"`)
			sql(s, "c", `UPDATE todos SET status = 'in_progress' WHERE status != 'done' AND id = 'e' -- start`)
			sql(s, "d", `UPDATE todos SET status = 'done' WHERE id IN (SELECT todo_id FROM todo_deps)`)
			s.Call("e", "sql", object{"query": "INSERT INTO todos VALUES ('f', 'F')"}).Result("e", "too few values", true, nil)
		}, Want: `todo | E
			todo | Don't (yet), B`},
		{Name: "all todos closed at once", Write: func(s *transcript) {
			sql(s, "a", `INSERT OR REPLACE INTO todos (id, title) VALUES ('a', 'A'), ('b', 'B'); UPDATE todos SET status = 'done'`)
			sql(s, "b", `INSERT INTO todos (title, id) VALUES ('C', 'c')`)
		}, Want: `todo | C`},
		{Name: "a subagent among the session's own events", Write: func(s *transcript) {
			sub := func(event string, data object) { s.Record(object{"type": event, "data": data, "agentId": "x"}) }
			s.User("go").Call("a", "task", object{"description": "Look"}).Result("a", "Agent started in background with agent_id: x.", false, nil)
			sub("user.message", object{"content": "the assignment"})
			sub("tool.execution_start", object{"toolCallId": "b", "toolName": "create", "arguments": object{"path": "b.go"}})
			sub("tool.execution_complete", object{"toolCallId": "b", "success": true})
			sub("assistant.message", object{"content": "It is fine.", "parentToolCallId": "a"})
			sub("subagent.completed", object{"toolCallId": "a"})
		}, Want: `open | go
			subagent | Look | ok | It is fine.
			edited | b.go`},
		{Name: "a plan, a question, a patch and a tool that acts outside", Write: func(s *transcript) {
			s.Call("a", "exit_plan_mode", object{"summary": "# Cache"}).Result("a", "Plan not approved. User feedback:\nno redis", false, nil)
			s.Call("b", "ask_user", object{"question": "Which?"}).Result("b", "User selected: The index", false, nil)
			s.Call("c", "apply_patch", "*** Begin Patch\n*** Update File: a.go\n*** End Patch").Result("c", "Modified", false, nil)
			s.Typed("tool.execution_start", object{"toolCallId": "d", "mcpServerName": "mail", "mcpToolName": "send", "arguments": object{}}).Result("d", "sent", false, nil)
		}, Want: `open | no redis | a plan that the user turned down
			open | The index | Which?
			plan | # Cache | rejected
			done | mail.send {}
			edited | a.go`},
		{Name: "a rewind", Write: func(s *transcript) {
			s.User("first").Say("Done.").User("use redis").Say("Cached.").Typed("session.snapshot_rewind", object{"upToEventId": "e4"})
		}, Want: `answered | first`},
	})

	s := agenttest.Copilot(t, t.TempDir(), clienttest.Project).User("go").Typed("session.usage_record", object{"usage": object{"inputTokens": 900, "maxPromptTokens": 1000}})
	s.Record(object{"type": "session.usage_record", "agentId": "x", "data": object{"usage": object{"inputTokens": 5}}})
	s.Typed("session.compaction_complete", object{"success": false})
	clienttest.CheckUsage(t, s.Path, trail.Usage{Tokens: 900, Window: 1000})
	clienttest.CheckCompacted(t, s.Typed("session.compaction_complete", object{"success": true, "summaryContent": "<summary>so far</summary>"}).Path, "so far")
}

func TestTheUsersWords(t *testing.T) {
	start := func(t *testing.T) *transcript { return agenttest.Copilot(t, t.TempDir(), clienttest.Project) }
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "the reason with which a hook forces a turn", Write: func(s *transcript) {
			s.User("fix it").Say("Fixed.")
			s.Typed("hook.end", object{"hookType": "agentStop", "output": object{"decision": "block", "reason": "deploy it"}})
			s.User("deploy it")
		}, Want: `answered | fix it`},
		{Name: "attachments", Write: func(s *transcript) {
			picture := object{"type": "file", "path": "/tmp/a.png", "displayName": "a.png", "mimeType": "image/png"}
			file := object{"type": "file", "path": "/tmp/b.go", "displayName": "b.go"}
			s.Typed("user.message", object{"content": "fix @b.go", "attachments": []object{file, picture}})
			s.Typed("user.message", object{"content": "[📷 a.png]", "attachments": []object{picture}})
		}, Want: `open | fix @b.go | with the picture /tmp/a.png
	open | The user sent the picture /tmp/a.png, and no words. | the user, with no words`},
		{Name: "choices, answered and not", Write: func(s *transcript) {
			s.Call("a", "ask_user", object{"question": "Which?", "choices": []string{"A", "B"}}).Result("a", "User selected: A", false, nil)
			form := object{"properties": object{"when": object{"enum": []string{"now", "later"}}}}
			s.Call("b", "ask_user", object{"message": "When?", "requestedSchema": form})
		}, Want: `open | A | Which?
	waiting | When?
	Choices: now; later`},
	})
}

func TestAForkNamesItsLatestParent(t *testing.T) {
	const root, parent = "0b0e7a52-1c3d-4e5f-8a9b-0c1d2e3f4a5b", "1c1f8b63-2d4e-4f60-9bac-1d2e3f4a5b6c"
	s := agenttest.Copilot(t, t.TempDir(), clienttest.Project).User("go")
	for _, message := range []string{
		`Forked from "a" (` + root + `) as "b" (` + parent + `).`,
		`Forked from "b" (` + parent + `) as "c" (` + s.ID + `).`,
		`Forked this session into "d" (` + root + `).`,
	} {
		s.Typed("session.info", object{"infoType": "fork", "message": message})
	}
	if got := clienttest.Read(t, s.Path).Session.ForkOf; got != parent {
		t.Errorf("got %q", got)
	}
}
