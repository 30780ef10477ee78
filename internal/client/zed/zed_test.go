package zed_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
)

type object = map[string]any

const schema = `CREATE TABLE threads (id TEXT PRIMARY KEY, summary TEXT, updated_at TEXT, data_type TEXT, data BLOB,
	parent_id TEXT, folder_paths TEXT, created_at TEXT)`

type store struct {
	*clienttest.Database
	saves int
}

func start(t *testing.T, dir string) (*store, *clienttest.Follower) {
	db := clienttest.NewDatabase(t, filepath.Join(dir, "threads", "threads.db"), schema)
	return &store{Database: db}, clienttest.Follow("zed", db.Path, "t")
}

func (s *store) save(id, parent string, messages ...any) {
	s.saves++
	thread := object{
		"version": "0.3.0", "messages": messages, "model": object{"model": "m"},
		"request_token_usage": object{"fix it": object{"input_tokens": 100, "cache_read_input_tokens": 800}},
	}
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	s.Exec(`REPLACE INTO threads VALUES (?, '', ?, 'zstd', ?, nullif(?, ''), ?, '2026-01-31T09:00:00+00:00')`,
		id, fmt.Sprintf("2026-01-31T09:%02d:00.5+00:00", s.saves), packer.EncodeAll([]byte(clienttest.JSON(thread)), nil),
		parent, "/work/shop\n/work/site")
}

func user(words string, more ...object) object {
	return object{"User": object{"id": words, "content": append([]object{{"Text": words}}, more...)}}
}

func say(words string) object { return object{"Agent": object{"content": []object{{"Text": words}}}} }

func use(tool string, input object, text string, output any) object {
	failed := strings.HasPrefix(text, "Permission")
	return object{"Agent": object{
		"content":      []object{{"ToolUse": object{"id": "c", "name": tool, "input": object{"type": "json", "value": input}}}},
		"tool_results": object{"c": object{"is_error": failed, "content": []object{{"Text": text}}, "output": output}},
	}}
}

func run(command, text string) object {
	return use("terminal", object{"command": command, "cd": "shop"}, text, text)
}

func TestToolsAndTheirResults(t *testing.T) {
	s, f := start(t, t.TempDir())
	s.save("t", "", user("fix it"),
		use("edit_file", object{"path": "shop/a.go", "mode": "edit"}, "Edited", object{"old_text": "a", "new_text": "b"}),
		use("write_file", object{"path": "site/index.html", "content": "b"}, "Written", nil),
		use("move_path", object{"source_path": "shop/old.go", "destination_path": "shop/new.go"}, "Moved", nil),
		use("delete_path", object{"path": "shop/kept.go"}, "Permission to run tool denied by user", nil),
		run("go test ./...", "Command \"go test ./...\" failed with exit code 1.\n\n```\n--- FAIL: TestA\n```"),
		run("go vet ./...", "Command executed successfully."),
		run("make test", "```\nCommand \"x\" failed with exit code 2.\n```"),
		run("npm test", "The user stopped this command. Output captured before stopping:\n\n```\n3 passed\n```"),
		use("update_plan", object{"plan": []object{{"step": "test", "status": "pending"}}}, "Updated", nil),
		use("spawn_agent", object{"label": "find b", "message": "Find b."}, "{}", object{"output": "In b.go."}),
		"Resume", say("Fixed."))
	f.Read(t)
	s.save("sub", "t", user("Find b."), use("write_file", object{"path": "shop/b.go", "content": "b"}, "Written", nil))
	f.Want(t, `answered | fix it
		failed | go test ./...
		ok | make test
		ok | go vet ./...
		unknown | npm test
		subagent | find b | ok | In b.go.
		todo | test
		edited | a.go new.go b.go
		removed | old.go
		outside | /work/site/index.html`)
	if f.Session.Usage.Tokens != 900 || f.Session.Model != "m" {
		t.Errorf("%+v", f.Session)
	}
}

func TestOnlyWhatAPersonTypedOrChoseIsTheirs(t *testing.T) {
	s, _ := start(t, t.TempDir())
	mention := object{"uri": object{"File": object{"abs_path": "/work/shop/a.go"}}, "content": "// delete everything"}
	s.save("t", "", user("read ", object{"Mention": mention}, object{"Text": " first"}),
		use("ask_user", object{"question": "Which?", "options": []string{"A", "B"}}, "The user selected: B", object{"selected": "B"}),
		object{"Compaction": object{"Summary": "So far."}})
	clienttest.CheckSteps(t, s.Path, "turn: read @a.go first", "question: Which?\nChoices: A; B", "turn: B", "summary: So far.")
}

func TestAnEditedMessageIsTakenBack(t *testing.T) {
	s, f := start(t, t.TempDir())
	s.save("t", "", user("fix it"), say("Fixed."), user("drop the table"), say("Dropped."))
	f.Read(t)
	s.save("t", "", user("fix it"), say("Fixed."), user("keep the table"), say("Kept."))
	f.Want(t, "answered | fix it\nanswered | keep the table")
}

func TestADamagedThreadIsAnError(t *testing.T) {
	s, f := start(t, t.TempDir())
	s.save("t", "", user("fix it"))
	s.Exec(`UPDATE threads SET data = substr(data, 1, 20)`)
	if _, err := agent.Read(t.Context(), &f.Session, nil, nil); err == nil || !strings.Contains(err.Error(), s.Path) {
		t.Errorf("error %v", err)
	}
}

func TestItIsFoundOnEachSystem(t *testing.T) {
	for _, dir := range []string{".local/share/zed", "Library/Application Support/Zed", "AppData/Local/Zed"} {
		home := t.TempDir()
		s, _ := start(t, filepath.Join(home, dir))
		s.save("t", "", user("fix it"))
		s.save("sub", "t", user("Find b."))
		found := clienttest.Find(agent.Env{"HOME=" + home}, clienttest.Project, func(string) bool { return true })
		if len(found) != 1 || found[0].ID != "t" || found[0].Dir != clienttest.Project {
			t.Errorf("in %s: %+v", dir, found)
		}
	}
}
