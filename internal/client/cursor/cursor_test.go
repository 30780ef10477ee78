package cursor_test

import (
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func TestCursor(t *testing.T) {
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Cursor(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "calls that never get a result", Write: func(s *transcript) {
			s.User("ship it").Run("go test ./...", 0, "").Run("git push", 0, "").Edit("a.go").Call("", "Delete", object{"path": "old.go"})
			s.Call("", "CallMcpTool", object{"server": "mail", "toolName": "send", "arguments": object{}}).Say("Shipped.")
		}, Want: `answered | ship it
			unknown | go test ./...
			outcome unknown | git push
			outcome unknown | mail.send {}
			edited | a.go
			removed | old.go`},
		{Name: "todos that replace the list or merge into it", Write: func(s *transcript) {
			todos := func(merge bool, items ...object) { s.Call("", "TodoWrite", object{"merge": merge, "todos": items}) }
			todos(false, object{"id": "1", "content": "Old"})
			todos(false, object{"id": "a", "content": "A"}, object{"id": "b", "content": "B"}, object{"id": "c", "content": "C"})
			todos(true, object{"id": "a", "status": "completed"}, object{"id": "c", "status": "in_progress"})
		}, Want: `todo | C
			todo | B`},
		{Name: "the client's own queries, and an interruption", Write: func(s *transcript) {
			s.User("plan it").Call("", "CreatePlan", object{"plan": "# Index"}).Say("Planned.").User("Briefly inform the user about the task result.")
			s.User("Index\nImplement the plan as specified.").Record(object{"type": "turn_ended", "status": "error", "error": "User aborted request"})
		}, Want: `answered | plan it
			interrupted | Index
			Implement the plan as specified. | the agent's plan, which the user approved
			stop | interrupted
			plan | # Index | ok`},
	})

	s := agenttest.Cursor(t, t.TempDir(), clienttest.Project).User("go").Run("ls", 0, "").Call("", "Task", object{"description": "Fix"})
	s.Record(object{"role": "user", "message": object{"content": "[Previous conversation summary]: so far"}})
	clienttest.CheckCompacted(t, s.Path, "so far")
	sub := agenttest.Cursor(t, t.TempDir(), clienttest.Project)
	sub.Path = filepath.Join(filepath.Dir(s.Path), "subagents", "x.jsonl")
	sub.User("Fix").Edit("fixed.go")
	r := clienttest.Read(t, s.Path)
	if got, want := clienttest.Facts(r), "open | go\nsubagent | Fix | unknown\nedited | fixed.go"; got != want || r.Steps()[1].Outcome != trail.Unknown {
		t.Errorf("got\n%s\nwant\n%s\nof %+v", got, want, r.Steps())
	}
}

func TestTheUsersWords(t *testing.T) {
	start := func(t *testing.T) *transcript { return agenttest.Cursor(t, t.TempDir(), clienttest.Project) }
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "pictures", Write: func(s *transcript) {
			const list = "[Image]\n<image_files>\nThese were saved:\n1. /tmp/a.png\n</image_files>"
			s.Record(object{"role": "user", "message": object{"content": []object{
				{"type": "text", "text": list}, {"type": "text", "text": "<user_query>\nfix this\n</user_query>"},
			}}})
			s.Record(object{"role": "user", "message": object{"content": list + "\n<user_query>\n\n</user_query>"}})
		}, Want: `open | fix this | with the picture /tmp/a.png
	open | The user sent the picture /tmp/a.png, and no words. | the user, with no words`},
		{Name: "a plan from another chat, and a question", Write: func(s *transcript) {
			s.User("Index\nImplement the plan as specified.")
			s.Call("", "AskQuestion", object{"questions": []object{{"prompt": "Which?", "options": []object{{"label": "A"}}}}})
		}, Want: `open | Index
	Implement the plan as specified. | the agent's plan, which the user approved
	waiting | Which?
	Choices: A`},
	})
}
