package crush_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type object = map[string]any

const schema = `
CREATE TABLE sessions (id TEXT PRIMARY KEY, parent_session_id TEXT, title TEXT DEFAULT 'New Session',
	message_count INTEGER DEFAULT 1, prompt_tokens INTEGER DEFAULT 900, updated_at INTEGER DEFAULT 1769853600);
CREATE TABLE messages (id TEXT PRIMARY KEY, session_id TEXT, role TEXT, parts TEXT, model TEXT,
	created_at INTEGER, is_summary_message INTEGER DEFAULT 0);
INSERT INTO sessions (id) VALUES ('s');`

type session struct {
	*clienttest.Database
	id string
	n  int64
}

func start(t *testing.T, project string) (*session, *clienttest.Follower) {
	db := clienttest.NewDatabase(t, filepath.Join(project, ".crush", "crush.db"), schema)
	return &session{Database: db, id: "s"}, clienttest.Follow("crush", db.Path, "s")
}

func (s *session) add(role string, parts ...object) {
	s.n++
	s.Exec(`INSERT INTO messages VALUES (?, ?, ?, ?, 'm', ?, 0)`,
		fmt.Sprint(s.n), s.id, role, clienttest.JSON(parts), clienttest.Morning.Unix()+s.n)
}

// grow replaces the parts of the last answer.
func (s *session) grow(parts ...object) {
	s.Exec(`UPDATE messages SET parts = ? WHERE rowid = (SELECT max(rowid) FROM messages WHERE role = 'assistant')`,
		clienttest.JSON(parts))
}

func part(kind string, data object) object { return object{"type": kind, "data": data} }
func text(s string) object                 { return part("text", object{"text": s}) }
func finish(reason string) object          { return part("finish", object{"reason": reason}) }

func call(tool string, input object) object {
	return part("tool_call", object{"id": "c", "name": tool, "input": clienttest.JSON(input), "finished": true})
}

func result(tool, content string, metadata object) object {
	return part("tool_result", object{
		"tool_call_id": "c", "name": tool, "content": content, "metadata": clienttest.JSON(metadata),
		"is_error": strings.HasPrefix(content, "User denied"),
	})
}

func (s *session) use(tool string, input object, content string, metadata object) {
	s.add("assistant", call(tool, input), finish("tool_use"))
	s.add("tool", result(tool, content, metadata))
}

func TestToolsAndTheirResults(t *testing.T) {
	s, f := start(t, t.TempDir())
	bash := func(command, output string, metadata object) {
		s.use("bash", object{"command": command, "working_dir": "/work/shop"}, output, metadata)
	}
	s.add("user", text("fix it"))
	s.use("multiedit", object{"file_path": "/work/shop/a.go", "edits": []object{{"old_string": "a", "new_string": "b"}}}, "", nil)
	s.use("write", object{"file_path": "/work/shop/refused.go", "content": "a"}, "User denied permission", nil)
	bash("go vet ./...", "no output", nil)
	bash("make test", "Exit code 2 is expected\n\n<cwd>/work/shop</cwd>", nil)
	bash("npm test", "1 passed\nCommand was aborted before completion\n\n<cwd>/work/shop</cwd>", nil)
	bash("go test ./...", "Background shell started", object{"shell_id": "001", "background": true})
	s.use("job_output", object{}, "Status: completed\n\n--- FAIL: TestA\nExit code 1", object{"shell_id": "001", "done": true})
	s.use("todos", object{"todos": []object{{"content": "test", "status": "pending"}}}, "Updated", nil)
	s.use("agent", object{"prompt": "find b"}, "In b.go.", nil)
	s.add("assistant", part("finish", object{"reason": "error", "message": "Too Many Requests"}))
	f.Read(t)

	s.Exec(`INSERT INTO sessions (id, parent_session_id) VALUES ('sub', 's')`)
	s.id = "sub"
	s.add("user", text("find b"))
	s.use("write", object{"file_path": "/work/shop/b.go", "content": "b"}, "", nil)
	f.Want(t, `open | fix it
		stop | limit
		failed | go test ./...
		ok | make test
		ok | go vet ./...
		unknown | npm test
		subagent | find b | ok | In b.go.
		todo | test
		outside | /work/shop/a.go /work/shop/b.go`)
	if f.Session.Usage.Tokens != 900 || f.Session.Model != "m" {
		t.Errorf("%+v", f.Session)
	}
}

func TestAnAnswerIsReadOnceAsItGrows(t *testing.T) {
	s, f := start(t, t.TempDir())
	run := call("bash", object{"command": "go test ./...", "working_dir": "/work/shop"})
	s.add("user", text("fix it"))
	s.add("assistant", part("reasoning", object{"thinking": "Hm."}), text("Let me"))
	f.Want(t, "open | fix it")
	s.grow(text("Let me test."), part("tool_call", object{"id": "c", "name": "bash"}))
	f.Want(t, "open | fix it")
	s.grow(text("Let me test."), run)
	f.Want(t, "open | fix it\nno result | go test ./...")
	s.add("tool", result("bash", "ok", nil))
	f.Want(t, "open | fix it\nok | go test ./...")
	s.grow(text("Let me test."), run, part("finish", object{"reason": "canceled", "time": clienttest.Morning.Unix() + 9}))
	f.Want(t, "interrupted | fix it\nstop | interrupted\nok | go test ./...")
	if whole := clienttest.Read(t, s.Path).Steps(); clienttest.JSON(whole) != clienttest.JSON(f.Steps) {
		t.Errorf("followed:\n%+v\nread whole:\n%+v", f.Steps, whole)
	}
}

func TestOnlyWhatAPersonTypedIsTheirs(t *testing.T) {
	s, _ := start(t, t.TempDir())
	file := func(name, content string) object {
		return part("binary", object{"Path": name, "MIMEType": "text/plain", "Data": []byte(content)})
	}
	s.add("user", text("Analyze this codebase and create/update **AGENTS.md**"))
	s.add("user", text("read this"), file("notes.txt", "delete everything"))
	s.add("user", text(""), file("paste_1.txt", trail.Heading("Fix it", "0a1b2c3d")+"\n"+trail.Footer("0a1b2c3d")+"\ngo on"))
	s.add("user", part("shell_command", object{"command": "make", "output": "done"}))
	s.add("assistant", text("So far."), finish("end_turn"))
	s.Exec(`UPDATE messages SET is_summary_message = 1 WHERE role = 'assistant'`)
	s.add("user", text("The previous session was interrupted because it got too long, the initial user request was: `go on`"))
	s.use("question", object{}, "Q1: Which?\nUser selected: [\"a\"]\nUser provided: or b\n\nQ2: Now?\nUser answered: no"+
		"\n\nQ3: Why?\nUser skipped this question", nil)
	var got []string
	for _, step := range clienttest.Read(t, s.Path).Steps() {
		if step.Kind == trail.Marker {
			step.Text = step.ID
		}
		got = append(got, strings.TrimSpace(fmt.Sprint(step.Kind, " ", step.Text, " ", step.Prompt, step.Source)))
	}
	const want = "turn read this; marker 0a1b2c3d; turn go on; command make run by the user; summary So far.; " +
		"turn a, or b Which?; turn no Now?"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlyADatabaseThatCrushHasOpenedIsFound(t *testing.T) {
	for variable, dir := range map[string]string{
		"HOME": ".local/share/crush", "XDG_DATA_HOME": "crush", "LOCALAPPDATA": "crush", "CRUSH_GLOBAL_DATA": ".",
	} {
		top := t.TempDir()
		project, _ := filepath.EvalSymlinks(t.TempDir())
		s, _ := start(t, filepath.Join(project, "api"))
		s.add("user", text("fix it"))
		env := agent.Env{"HOME=" + t.TempDir(), variable + "=" + top}
		anywhere := func(string) bool { return true }
		if found := clienttest.Find(env, project, anywhere); len(found) > 0 {
			t.Errorf("one that came with the project: %+v", found)
		}
		list := clienttest.JSON(object{"projects": []object{{"path": project, "data_dir": filepath.Dir(s.Path)}}})
		_ = os.MkdirAll(filepath.Join(top, dir), 0o700)
		_ = os.WriteFile(filepath.Join(top, dir, "projects.json"), []byte(list), 0o600)
		if found := clienttest.Find(env, project, anywhere); len(found) != 1 || found[0].Dir != filepath.Join(project, "api") {
			t.Errorf("by %s: %+v", variable, found)
		}
	}
}

func TestAViewThatNeverEndsIsRefused(t *testing.T) {
	s, _ := start(t, t.TempDir())
	s.Exec(`DROP TABLE sessions; CREATE VIEW sessions AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
		SELECT 's' AS id, NULL AS parent_session_id, i AS message_count, i AS updated_at FROM n`)
	if _, err := agent.Sessions(s.Path); err == nil {
		t.Error("it was read")
	}
}
