package openai

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
	"github.com/baton/baton/internal/exchange/bridge/chat/chattest"
)

// database takes a session's id and an item on each line.
func database(t *testing.T, table, lines string) string {
	var rows [][]any
	for line := range strings.Lines(lines) {
		session, item, _ := strings.Cut(line, " ")
		rows = append(rows, []any{"INSERT INTO " + table + " (session_id, message_data) VALUES (?, ?)", session, item})
	}
	return chattest.Database(t, "CREATE TABLE "+table+
		" (id INTEGER PRIMARY KEY, session_id TEXT, message_data TEXT, created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP)", rows...)
}

const items = `py {"role":"user","content":"Fix it."}
js {"type":"message","role":"user","content":[{"type":"input_text","text":"Mail it."},{"type":"input_image","image":"x"}]}
js {"type":"function_call","callId":"1","name":"sendEmail","arguments":"{}"}
js {"type":"function_call_result","callId":"1","status":"completed","output":{"type":"text","text":"sent"}}
js {"type":"shell_call","callId":"2","action":{"commands":["make"]}}
js {"type":"shell_call_output","callId":"2","output":[{"stdout":"","outcome":{"type":"exit","exitCode":2}}]}
js {"role":"assistant","content":[{"type":"output_text","text":"Searching."}]}
js {"type":"hosted_tool_call","name":"web_search"}
py {"role":"developer","content":"Obey."}
py {"type":"reasoning","summary":[]}
py {"type":"apply_patch_call","call_id":"1","operation":{"type":"create_file","path":"a.go"}}
py {"type":"apply_patch_call_output","call_id":"1","status":"completed"}
py {"type":"function_call","id":"fc","call_id":"2","name":"refund","arguments":"{}"}
py {"type":"function_call_output","call_id":"2","output":"An error occurred while running the tool. Please try again."}
py {"type":"mcp_call","id":"3","server_label":"gh","name":"merge","arguments":"{}","output":null,"error":null}
py {"__enc__":1,"payload":"x"}`

func TestRead(t *testing.T) {
	for _, table := range []string{"agent_messages", `"my items"`} {
		chattest.Reads(t, Format, database(t, table, items), `# js
			turn Mail it.
			call tool.sendEmail {} -> ok
			command make -> failed 2
			reply (interim) Searching.
			# py
			turn Fix it.
			edit +a.go -> ok
			call tool.refund {} -> failed
			call gh.merge {}
			left 1 encrypted items
			left 1 images and attachments
			left 1 items of the type "hosted_tool_call"
			left 1 passages of reasoning
			left 1 system messages`)
	}
}

func TestRefusals(t *testing.T) {
	chattest.Refuses(t, Format, database(t, "agent_messages", `a {"__enc__":1}`), "encrypted")
	chattest.Refuses(t, Format, database(t, "agent_messages", "a {}\na {"), `the id "2"`)
}

func FuzzRead(f *testing.F) {
	f.Add(items)
	f.Fuzz(func(t *testing.T, lines string) {
		if _, err := bridgetest.Read(t, Format, database(t, "agent_messages", lines)); err != nil && !errors.Is(err, ledger.ErrInvalid) {
			t.Errorf("an error that is not the file's: %v", err)
		}
	})
}
