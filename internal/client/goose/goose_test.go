package goose_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/client/goose"
	"github.com/baton/baton/internal/core/trail"
)

type object = map[string]any

const schema = `
CREATE TABLE sessions (id TEXT PRIMARY KEY, name TEXT, user_set_name BOOLEAN, session_type TEXT, working_dir TEXT,
	created_at TIMESTAMP DEFAULT '2026-01-31 09:00:00', updated_at TIMESTAMP DEFAULT '2026-01-31 10:00:00',
	recipe_json TEXT, model_config_json TEXT, parent_session_id TEXT);
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, message_id TEXT, session_id TEXT, role TEXT,
	content_json TEXT, created_timestamp INTEGER, metadata_json TEXT);
INSERT INTO sessions (id, session_type, working_dir) VALUES ('s', 'user', '/work/shop');`

// The metadata of messages.
const (
	shown    = `{"userVisible":true,"agentVisible":true,"usage":{"inputTokens":900}}`
	forAgent = `{"userVisible":false,"agentVisible":true}`
	forUser  = `{"userVisible":true,"agentVisible":false}`
)

type session struct {
	*clienttest.Database
	id string
	n  int64
}

func start(t *testing.T) (*session, *clienttest.Follower) {
	db := clienttest.NewDatabase(t, filepath.Join(t.TempDir(), "sessions.db"), schema)
	return &session{Database: db, id: "s"}, clienttest.Follow("goose", db.Path, "s")
}

func (s *session) add(role, metadata string, blocks ...object) {
	s.n++
	s.Exec(`INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)`,
		fmt.Sprint("m", s.n), s.id, role, clienttest.JSON(blocks), clienttest.Morning.Unix()+s.n, metadata)
}

func text(s string) object { return object{"type": "text", "text": s} }

func (s *session) exchange(request, answer string) {
	s.add("user", shown, text(request))
	s.add("assistant", shown, text(answer))
}

// call gives every call the same id, as some providers do.
func (s *session) call(tool string, arguments object, output string, more object) {
	value := object{"content": []object{text(output)}}
	for name, v := range more {
		value[name] = v
	}
	call := object{"value": object{"name": tool, "arguments": arguments}}
	s.add("assistant", shown, object{"type": "toolRequest", "id": "c", "toolCall": call})
	s.add("user", shown, object{"type": "toolResponse", "id": "c", "toolResult": object{"value": value}})
}

func exit(code int) object {
	return object{"isError": code != 0, "structuredContent": object{"exit_code": code}}
}

func TestToolsAndTheirResults(t *testing.T) {
	s, f := start(t)
	s.add("user", shown, text("fix it"))
	s.add("user", forAgent, text("<turn-context>the time</turn-context>"))
	s.call("edit", object{"path": "a.go", "before": "a", "after": "b"}, "Edited a.go", nil)
	s.call("edit", object{"path": "missed.go", "before": "a", "after": "b"}, "No match", object{"isError": true})
	s.call("developer__text_editor", object{"command": "view", "path": "seen.go"}, "package a", nil)
	s.call("shell", object{"command": "go test ./..."}, "--- FAIL: TestA", exit(1))
	s.call("tree", object{"path": "."}, "a.go", exit(0))
	s.call("shell", object{"command": "go vet ./..."}, "", exit(0))
	s.call("shell", object{"command": "npm test"}, "ok", object{"isError": true, "structuredContent": object{"timed_out": true}})
	s.call("shell", object{"command": "git push"}, "The user has declined to run this tool.", object{"isError": true})
	s.call("todo__todo_write", object{"content": "- [x] edit\n- [ ] test"}, "Updated", nil)
	s.call("delegate", object{"instructions": "write b.go"}, "Written.", nil)
	s.add("assistant", shown, text("Ran into this error: Rate limit exceeded.\n\nPlease retry if you think so."))
	f.Read(t)

	s.Exec(`INSERT INTO sessions (id, session_type, working_dir, parent_session_id) VALUES ('sub', 'sub_agent', '/work/shop', 's')`)
	s.id = "sub"
	s.add("user", shown, text("write b.go"))
	s.call("write", object{"path": "b.go", "content": "package a"}, "Created b.go", nil)
	f.Want(t, `open | fix it
		stop | limit
		failed | go test ./...
		ok | go vet ./...
		unknown | npm test
		subagent | write b.go | ok | Written.
		todo | test
		edited | a.go b.go`)
	if f.Session.Usage.Tokens != 900 {
		t.Errorf("usage %+v", f.Session.Usage)
	}
}

func TestACompactionRepeatsNothingAndQuotesNothing(t *testing.T) {
	s, f := start(t)
	s.exchange("/tmp is full", "Emptied.")
	f.Read(t)
	s.Exec(`UPDATE messages SET id = id + 100, metadata_json = ?; UPDATE sqlite_sequence SET seq = 200`, forUser)
	s.add("user", forAgent, text("So far: /tmp."))
	s.add("assistant", forAgent, text("Your context was compacted. The previous message contains a summary of it."))
	s.add("user", forUser, text("/compact"))
	s.add("assistant", forUser, text("Compaction complete"))
	f.Want(t, "answered | /tmp is full")
	clienttest.CheckSteps(t, s.Path, "turn: /tmp is full", "reply: Emptied.", "summary: So far: /tmp.")
	if len(f.Steps) != 3 {
		t.Errorf("followed: %+v", f.Steps)
	}
}

func TestAnEditTakesWordsBackAndClearingDoesNot(t *testing.T) {
	s, f := start(t)
	s.exchange("leave payments alone", "Yes.")
	s.exchange("drop the table", "Dropped.")
	f.Read(t)
	s.Exec(`DELETE FROM messages WHERE id > 2`)
	s.exchange("keep the table", "Kept.")
	f.Want(t, "answered | leave payments alone\nanswered | keep the table")
	s.Exec(`DELETE FROM messages`)
	s.exchange("add an index", "Added.")
	f.Want(t, "answered | leave payments alone\nanswered | keep the table\nanswered | add an index")
}

func TestAnotherProjectsSessionWithTheSameIDIsNotRead(t *testing.T) {
	s, f := start(t)
	s.exchange("fix it", "Fixed.")
	f.Read(t)
	s.Exec(`DELETE FROM messages; UPDATE sessions SET created_at = '2026-01-31 09:30:00', working_dir = '/work/bank'`)
	s.exchange("the bank's secret plan", "Noted.")
	if _, err := agent.Read(t.Context(), &f.Session, f.Steps, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error %v", err)
	}
}

func TestOnlyWhatAPersonTypedIsTheirs(t *testing.T) {
	s, _ := start(t)
	s.Exec(`UPDATE sessions SET session_type = 'terminal', recipe_json = '{"prompt":"Review the code."}'`)
	s.add("user", shown, text("Review the code."))
	s.add("user", shown, text("<shell_history>\nls\n</shell_history>\n\nwhy did it fail"),
		object{"type": "text", "text": "a file's content", "annotations": object{"audience": []string{"assistant"}}})
	s.add("user", forUser, text("git status"))
	clienttest.CheckSteps(t, s.Path, "turn: Review the code. (a Goose recipe)", "turn: why did it fail")
}

func TestABrokenMessageIsSkippedWithAWarning(t *testing.T) {
	s, f := start(t)
	s.exchange("fix it", "Fixed.")
	s.Exec(`UPDATE messages SET content_json = '[{"type"' WHERE id = 1; UPDATE messages SET metadata_json = NULL`)
	r, err := agent.Read(t.Context(), &f.Session, nil, nil)
	if err != nil || len(r.Warnings) != 1 || len(r.Steps()) != 1 || r.Steps()[0].Kind != trail.Reply {
		t.Errorf("error %v, warnings %q, steps %+v", err, r.Warnings, r.Steps())
	}
}

func TestItIsFoundOnEachSystem(t *testing.T) {
	for variable, dir := range map[string]string{
		"HOME": ".local/share/goose", "XDG_DATA_HOME": "goose", "APPDATA": "Block/goose/data", "GOOSE_PATH_ROOT": "data",
	} {
		top := t.TempDir()
		s := session{Database: clienttest.NewDatabase(t, filepath.Join(top, dir, "sessions/sessions.db"), schema), id: "s"}
		s.exchange("fix it", "Fixed.")
		if found := agent.Locate(agent.Env{"HOME=" + t.TempDir(), variable + "=" + top}, "goose", "s"); len(found) != 1 {
			t.Errorf("by %s: %+v", variable, found)
		}
	}
}

func TestItsSubcommandDependsOnThePrompt(t *testing.T) {
	extra := []string{"--debug"}
	for _, tt := range [][2][]string{
		{goose.Client.Args("go", "", extra), {"run", "--interactive", "--debug", "--text", "go"}},
		{goose.Client.Args("", "s", extra), {"session", "--debug", "--resume", "--session-id", "s"}},
	} {
		if !slices.Equal(tt[0], tt[1]) {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}
