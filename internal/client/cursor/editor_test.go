package cursor_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/sys/sqliteread"
	"github.com/baton/baton/internal/sys/userdirs"
)

const schema = `
CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE composerHeaders (composerId TEXT PRIMARY KEY, workspaceId TEXT, createdAt INTEGER, lastUpdatedAt INTEGER,
	isSubagent INTEGER, value TEXT);`

type editor struct {
	*clienttest.Database
	home string
	env  agent.Env
}

func newEditor(t *testing.T) editor {
	e := editor{home: t.TempDir()}
	e.env = agent.Env{"HOME=" + e.home, "USERPROFILE=" + e.home}
	path := filepath.Join(userdirs.Apps().Path(e.env.Get), "Cursor", "User", "globalStorage", "state.vscdb")
	e.Database = clienttest.NewDatabase(t, path, schema)
	return e
}

// save stores a chat in the folder dir. A bubble's id is its place, unless it has one.
func (e editor) save(id, dir string, chat object, bubbles ...object) {
	const put = `INSERT INTO cursorDiskKV VALUES (?, ?)`
	var headers []object
	for i, b := range bubbles {
		bubbleID := fmt.Sprint(i, b["bubbleId"])
		b["createdAt"] = clienttest.Morning.Add(time.Duration(i) * time.Second)
		headers = append(headers, object{"bubbleId": bubbleID, "type": b["type"]})
		e.Exec(put, "bubbleId:"+id+":"+bubbleID, clienttest.JSON(b))
	}
	chat["workspaceIdentifier"] = object{"uri": object{"scheme": "file", "fsPath": dir}}
	chat["lastUpdatedAt"] = clienttest.Morning.UnixMilli()
	e.Exec(`REPLACE INTO composerHeaders VALUES (?, 'w', 0, ?, 0, ?)`, id, chat["lastUpdatedAt"], clienttest.JSON(chat))
	chat["fullConversationHeadersOnly"] = headers
	e.Exec(put, "composerData:"+id, clienttest.JSON(chat))
}

func (e editor) find(dir string) []agent.Preview {
	return clienttest.Find(e.env, dir, func(began string) bool { return began == dir })
}

func typed(words string) object { return object{"type": 1, "text": words} }
func said(words string) object  { return object{"type": 2, "text": words} }

func used(tool, status string, params, result object) object {
	use := object{"name": tool, "status": status, "params": clienttest.JSON(params), "result": clienttest.JSON(result)}
	return object{"type": 2, "toolFormerData": use}
}

func ran(command, status string, result object) object {
	return used("run_terminal_command_v2", status, object{"command": command}, result)
}

func TestTheEditorsToolsAndTheirResults(t *testing.T) {
	e := newEditor(t)
	edit := func(file, status string) object {
		return used("edit_file_v2", status, object{"relativeWorkspacePath": file}, nil)
	}
	question := object{"id": "q", "prompt": "Which?", "options": []object{{"id": "a", "label": "A"}, {"id": "b", "label": "B"}}}
	e.save("sub", clienttest.Project, object{"subagentInfo": object{"parentComposerId": "c"}}, typed("Find b."), edit("b.go", "completed"))
	e.save("c", clienttest.Project, object{"subagentComposerIds": []string{"sub", "gone"}, "contextTokensUsed": 900},
		typed("fix it"),
		used("ask_question", "completed", object{"questions": []object{question}},
			object{"answers": []object{{"questionId": "q", "selectedOptionIds": []string{"b"}}}}),
		edit("a.go", "completed"), edit("missed.go", "error"),
		ran("go test ./...", "completed", object{"output": "--- FAIL: TestA", "exitCode": 1}),
		ran("go vet ./...", "completed", object{"exitCodeV2": 0}),
		ran("make test", "completed", object{"output": "building"}),
		ran("npm test", "cancelled", object{"output": "3 passed"}),
		ran("git push", "cancelled", object{"rejected": true}),
		used("todo_write", "completed", object{}, object{"finalTodos": []object{{"content": "test", "status": "pending"}}}),
		used("task_v2", "completed", object{"description": "find b"}, object{"result": "In b.go."}),
		object{"type": 1, "text": "A task has finished.", "isSimulatedMsg": true},
		object{"type": 2, "errorDetails": object{"message": "You've hit your usage limit"}})
	f := clienttest.Follow("cursor", e.Path, "c")
	f.Want(t, `open | fix it
		open | B | Which?
		stop | limit
		failed | go test ./...
		ok | go vet ./...
		unknown | npm test
		unknown | make test
		subagent | find b | ok | In b.go.
		todo | test
		edited | a.go b.go`)
	if f.Session.Usage.Tokens != 900 || !f.Steps[1].At.Equal(clienttest.Morning.Add(time.Second)) {
		t.Errorf("%+v\n%+v", f.Session, f.Steps[1])
	}
	if found := e.find(clienttest.Project); len(found) != 1 {
		t.Errorf("found %+v", found)
	}
}

func TestABubbleIsReadOnceAsItChanges(t *testing.T) {
	e := newEditor(t)
	f := clienttest.Follow("cursor", e.Path, "c")
	save := func(status string, bubbles ...object) {
		e.save("c", clienttest.Project, object{"status": status}, append([]object{typed("fix it")}, bubbles...)...)
	}
	passed := ran("go test ./...", "completed", object{"exitCode": 0})
	save("aborted", said("Let me"))
	f.Want(t, "open | fix it")
	save("aborted", said("Let me test."), ran("", "loading", nil))
	f.Want(t, "open | fix it")
	save("aborted", said("Let me test."), ran("go test", "loading", nil))
	f.Want(t, "open | fix it\nno result | go test")
	save("aborted", said("Let me test."), passed, said("It is"))
	f.Want(t, "open | fix it\nok | go test ./...")
	save("completed", said("Let me test."), passed, said("It is fixed."), typed("drop it"), said("Dropped."))
	f.Want(t, "answered | fix it\nanswered | drop it\nok | go test ./...")
	if whole := clienttest.Read(t, e.Path).Steps(); clienttest.JSON(whole) != clienttest.JSON(f.Steps) {
		t.Errorf("followed:\n%+v\nread whole:\n%+v", f.Steps, whole)
	}
	save("completed", said("Let me test."), passed, said("It is fixed."), object{"bubbleId": "new", "type": 1, "text": "keep it"})
	f.Want(t, "answered | fix it\nopen | keep it\nok | go test ./...")
}

func TestAChatInBothPlacesIsOneSession(t *testing.T) {
	e := newEditor(t)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	copied := agenttest.Cursor(t, e.home, dir).User("fix it").Run("go test ./...", 0, "")
	s := clienttest.Read(t, copied.Path).Session
	f := clienttest.Follow("cursor", copied.Path, s.ID)
	f.Read(t)

	e.save(s.ID, dir, object{}) // a header alone, as for a chat of the command line
	if found := e.find(dir); len(found) != 1 || found[0].Path != copied.Path {
		t.Fatalf("found %+v", found)
	}
	e.save(s.ID, dir, object{}, typed("fix it"), ran("go test ./...", "completed", object{"exitCode": 1}))
	for _, written := range []time.Time{clienttest.Morning, time.Now().Add(time.Hour)} {
		clienttest.Touch(t, copied.Path, written)
		paths := []string{agent.Locate(e.env, "cursor", s.ID)[0].Path}
		for _, p := range e.find(dir) {
			paths = append(paths, p.Path)
		}
		for _, file := range agent.Files(e.env, nil, func(string, string, int64, time.Time) bool { return false }) {
			for _, s := range file.Sessions {
				paths = append(paths, s.Path)
			}
		}
		if !slices.Equal(paths, []string{e.Path, e.Path, e.Path}) {
			t.Errorf("with a copy of %v, the session is in %q", written, paths)
		}
	}

	f.Session.Path = e.Path
	f.Read(t)
	if len(f.Steps) != 2 || f.Steps[1].Exit != 1 {
		t.Errorf("what was saved from the copy became %+v", f.Steps)
	}
}

func TestOlderChatsInTheEditorDoNotHideANewerOneInAFile(t *testing.T) {
	e := newEditor(t)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	newer := agenttest.Cursor(t, e.home, dir).User("fix it")
	clienttest.Touch(t, newer.Path, clienttest.Morning.Add(time.Hour))
	for i := range 21 {
		e.save(fmt.Sprint("c", i), dir, object{}, typed("an old request"))
	}
	if found := e.find(dir); len(found) == 0 || found[0].Path != newer.Path {
		t.Errorf("found %+v", found)
	}
}

// The pages that hold anything but chats are destroyed, so a query that comes near one fails.
func TestNothingButChatsIsRead(t *testing.T) {
	for _, version := range []string{`SELECT 'with headers'`, `DROP TABLE composerHeaders`} {
		e := newEditor(t)
		e.save("c", clienttest.Project, object{}, typed("fix it"), said("Fixed."))
		e.Exec(version)
		e.Exec(`INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', 'LOGIN')`)
		e.Exec(`INSERT INTO cursorDiskKV VALUES ('padding', zeroblob(4000))`)
		for i := range 20 {
			e.Exec(`INSERT INTO cursorDiskKV VALUES (?, ?)`, fmt.Sprint("agentKv:", i), strings.Repeat("LOGIN", 700))
		}
		e.Close()
		data, _ := os.ReadFile(e.Path)
		for page := range slices.Chunk(data, 4096) {
			if bytes.Contains(page, []byte("LOGIN")) {
				clear(page)
			}
		}
		if err := os.WriteFile(e.Path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		checkUnreadable(t, e.Path, `SELECT max(value) FROM ItemTable`, `SELECT count(*) FROM cursorDiskKV NOT INDEXED`)

		if found := e.find(clienttest.Project); len(found) != 1 {
			t.Errorf("after %s, found %+v", version, found)
		}
		clienttest.CheckSteps(t, e.Path, "turn: fix it", "reply: Fixed.")
		if after, _ := os.ReadFile(e.Path); !bytes.Equal(after, data) {
			t.Error("the database was changed")
		}
	}
}

func checkUnreadable(t *testing.T, path string, queries ...string) {
	db, err := sqliteread.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, query := range queries {
		if err := db.Tx.QueryRow(query).Scan(new(any)); err == nil {
			t.Fatalf("%s still works", query)
		}
	}
}

func TestWindowsPathsAreSpelledAsGitDoes(t *testing.T) {
	e := newEditor(t)
	edit := used("edit_file_v2", "completed", object{"relativeWorkspacePath": `c:\Users\me\shop\b.go`}, nil)
	e.save("c", "/c:/Users/me/shop", object{}, typed("go"), edit)
	r := clienttest.Read(t, e.Path)
	if r.Session.Dir != "C:/Users/me/shop" || r.Steps()[1].Files[0].Path != "C:/Users/me/shop/b.go" {
		t.Errorf("in the editor: %+v\n%+v", r.Session, r.Steps())
	}
	s := agenttest.Cursor(t, t.TempDir(), clienttest.Project).User("go").Call("", "Write", object{"path": "/c:/Users/me/shop/a.go"})
	if steps := clienttest.Read(t, s.Path).Steps(); steps[1].Files[0].Path != "C:/Users/me/shop/a.go" {
		t.Errorf("in a file: %+v", steps)
	}
}
