package chat_test

import (
	"testing"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

func TestWhatACallBecomes(t *testing.T) {
	const other = "left 1 calls of other tools"
	for _, c := range []struct {
		name, args string
		result     *chat.Result
		want       string
	}{
		{"bash", `{"command":"make"}`, nil, "command make"},
		{"Bash", `"{\"command\":\"make\"}"`, &chat.Result{Output: "Exit code: 2\nno rule"}, "command make -> failed 2"},
		{"shell", `{"command":["bash","-lc","make all"]}`, &chat.Result{Output: "done\n[Command finished with exit code 0]"}, "command make all -> ok"},
		{"terminal", `{"commands":["make","make install"]}`, &chat.Result{Output: `{"exit_code":3,"stdout":"x"}`}, "command make make install -> failed 3"},
		{"run_command", `{"cmd":"./deploy"}`, &chat.Result{Output: "a\nexit code 0\nb"}, "command ./deploy -> unknown"},
		{"bash", `{"command":"./deploy"}`, &chat.Result{Outcome: trail.Failed}, "command ./deploy -> failed"},
		{"bash", `{"command":"git push"}`, &chat.Result{Outcome: trail.Rejected}, "command git push -> rejected"},
		{"bash", `{"command":"echo a > /w/new.txt"}`, &chat.Result{Exit: new(0)}, "command echo a > /w/new.txt new.txt -> ok"},
		{"terminal", `{"command":"C-c","is_input":true}`, &chat.Result{}, other},
		{"execute", `{"query":"SELECT 1"}`, &chat.Result{}, other},
		{"bash", `"{\"comm"`, nil, other},
		{"writeFile", `{"filePath":"/w/a.go"}`, &chat.Result{}, "edit a.go -> ok"},
		{"edit_file", `{"path":"/etc/a"}`, &chat.Result{Output: "Error: no such text"}, "edit /etc/a -> failed"},
		{"file_editor", `{"command":"view","path":"a.go"}`, &chat.Result{}, other},
		{"apply_patch", `{"patch":"*** Delete File: b.go"}`, &chat.Result{}, "edit -b.go -> ok"},
		{"write_todos", `{"todos":[{"content":"A","status":"Done"},"B"]}`, nil, "todos A=completed B=pending"},
		{"task_tracker", `{"command":"view","task_list":[]}`, nil, other},
		{"mcp__gh__create_issue", `{"z": 1, "a": 2}`, nil, `call gh.create_issue {"a":2,"z":1}`},
		{"refund", `{}`, &chat.Result{Outcome: trail.Failed, Output: "Request timed out"}, "call tool.refund {} -> unknown"},
		{"get_weather", `{}`, &chat.Result{}, other},
	} {
		state := &bridge.State{}
		log := chat.New(state, "")
		log.Root = "/w"
		m := chat.Message{Calls: []chat.Call{{Name: c.name, Args: []byte(c.args)}}}
		if c.result != nil {
			m.Results = []chat.Result{*c.result}
		}
		log.Add(m)
		chattest.Same(t, state, "#\n"+c.want)
	}
}

func TestAResultGoesToTheLatestCallWithItsID(t *testing.T) {
	state := &bridge.State{}
	log := chat.New(state, "")
	log.Add(chat.Message{Calls: []chat.Call{{ID: "1", Name: "send_email", Args: []byte(`{}`)}}})
	log.Add(chat.Message{Calls: []chat.Call{{ID: "1", Name: "search"}}, Results: []chat.Result{{ID: "1"}, {ID: "2"}}})
	chattest.Same(t, state, `#
		call tool.send_email {}
		left 1 calls of other tools
		left 1 results whose call is not in it`)
}
