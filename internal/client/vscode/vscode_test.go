package vscode_test

import (
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func TestVSCode(t *testing.T) {
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.VSCode(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "a success that says nothing of the command", Write: func(s *transcript) {
			s.Run("go test ./...", 1, "").Run("npm test", 1, "1 failing")
			s.Call("a", "run_in_terminal", object{"command": "npm run dev", "isBackground": true}).Result("a", "", false, nil)
			s.Call("b", "run_in_terminal", object{"command": "make test"})
		}, Want: `failed | npm test
			unknown | go test ./...
			no result | make test
			command | npm run dev | running`},
		{Name: "calls that were written down afterwards", Write: func(s *transcript) {
			s.Typed("assistant.message", object{"toolRequests": []object{
				{"toolCallId": "a", "name": "multi_replace_string_in_file", "arguments": `{"replacements":[{"filePath":"a.go"},{"filePath":"b.go"}]}`},
				{"toolCallId": "b", "name": "manage_todo_list", "arguments": `{"todoList":[{"title":"A","status":"not-started"},{"title":"B","status":"in-progress"}]}`},
				{"toolCallId": "c", "name": "mcp_github_create_issue", "arguments": `{}`},
			}})
		}, Want: `outcome unknown | github.create_issue {}
			todo | B
			todo | A
			edited | a.go b.go`},
	})
}

func TestTheUsersWords(t *testing.T) {
	start := func(t *testing.T) *transcript { return agenttest.VSCode(t, t.TempDir(), clienttest.Project) }
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "the editor's own messages, and a question", Write: func(s *transcript) {
			s.User("fix it").User("[Terminal 12 notification: command completed with exit code 1.]\nTerminal output:\nnever mind")
			s.User(`@agent Continue: "Continue to iterate?"`).User("@agent Try Again")
			s.Call("a", "vscode_askQuestions", object{"questions": []object{{"question": "Which?", "options": []object{{"label": "A"}}}}})
		}, Want: `open | fix it
	waiting | Which?
	Choices: A`},
	})
}
