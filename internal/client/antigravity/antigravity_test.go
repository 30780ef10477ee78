package antigravity_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type object = map[string]any

type conversation struct {
	t         *testing.T
	dir, path string
	index     int
}

func start(t *testing.T, home, id string) *conversation {
	dir := filepath.Join(home, ".gemini", "antigravity-cli", "brain", id)
	return &conversation{t: t, dir: dir, path: filepath.Join(dir, ".system_generated", "logs", "transcript_full.jsonl")}
}

func appendTo(t *testing.T, path, text string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	before, _ := os.ReadFile(path)
	if err := os.WriteFile(path, append(before, text...), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (c *conversation) add(source, kind string, step object) {
	step["step_index"], step["source"], step["type"], step["created_at"] = c.index, source, kind, "2026-01-31T09:00:00Z"
	if step["status"] == nil {
		step["status"] = "DONE"
	}
	c.index++
	appendTo(c.t, c.path, clienttest.JSON(step)+"\n")
}

func (c *conversation) user(words string) {
	c.add("USER_EXPLICIT", "USER_INPUT", object{
		"content": "<USER_REQUEST>\n" + words + "\n</USER_REQUEST>\n<ADDITIONAL_METADATA>\nThe time.\n</ADDITIONAL_METADATA>",
	})
}

func (c *conversation) call(calls ...object) {
	c.add("MODEL", "PLANNER_RESPONSE", object{"tool_calls": calls})
}

func (c *conversation) result(content string) {
	c.add("MODEL", "GENERIC", object{"content": "Created At: then\nCompleted At: now\n" + content})
}

func run(command string) object {
	return object{"name": "run_command", "args": object{"CommandLine": command, "Cwd": clienttest.Project}}
}

func write(file, content string) object {
	return object{"name": "write_to_file", "args": object{"TargetFile": file, "CodeContent": content}}
}

func TestResultsGoToTheirCalls(t *testing.T) {
	c := start(t, t.TempDir(), "c")
	f := clienttest.Follow("antigravity", c.path, "c")
	c.user("fix it")
	c.call(write("/work/shop/a.go", "a"), write("/work/shop/bad.go", "b"))
	c.result("Created file a.go")
	c.add("SYSTEM", "ERROR_MESSAGE", object{"error": "invalid tool call"})
	c.call(object{"name": "view_file"}, run("go test ./..."), run("go vet ./..."))
	c.result("The command completed successfully.")
	f.Read(t)
	c.result("\n\t\tThe command failed with exit code: 1\n\t\tOutput:\n\t\t--- FAIL: TestA")
	c.result("The command exited with code 0.\nOutput:\n")
	c.call(run("npm test"))
	c.add("MODEL", "RUN_COMMAND", object{"status": "RUNNING", "content": "Tool is running as a background task with task id: c/task-9\nIt."})
	c.add("SYSTEM", "SYSTEM_MESSAGE", object{
		"content": "<SYSTEM_MESSAGE>\n[Message] content=Task id \"c/task-9\" finished with result:\nCommand exited with code 2.\n</SYSTEM_MESSAGE>",
	})
	c.index++ // a quick result is written before its call
	c.result("The command completed successfully.")
	c.index -= 2
	c.call(run("make test"))
	c.index++
	c.add("SYSTEM", "ERROR_MESSAGE", object{"error": "RESOURCE_EXHAUSTED", "error_code": 429})
	f.Want(t, `open | fix it
		stop | limit
		failed | npm test
		failed | go test ./...
		ok | make test
		ok | go vet ./...
		edited | a.go`)
}

func TestItsOwnFilesAreThePlanAndTheTodos(t *testing.T) {
	c := start(t, t.TempDir(), "c")
	todos := filepath.Join(c.dir, "task.md")
	c.user("plan it")
	c.call(write(filepath.Join(c.dir, "implementation_plan.md"), "# Index"), write(todos, "- [ ] A <!-- id: 1 -->\n- [ ] B\n- [ ] C"))
	c.index += 2
	c.add("USER_EXPLICIT", "USER_INPUT", object{
		"content": "Comments on artifact URI: implementation_plan.md\n\nThe user has approved this document.\n<USER_REQUEST>\n\n</USER_REQUEST>",
	})
	c.call(object{"name": "replace_file_content", "args": object{
		"TargetFile": todos, "TargetContent": "- [ ] A\n- [ ] B", "ReplacementContent": "- [x] A\n- [/] D",
	}})
	clienttest.Follow("antigravity", c.path, "c").Want(t, "open | plan it\nplan | # Index | ok\ntodo | D\ntodo | C")
}

func TestOnlyWhatAPersonTypedIsTheirs(t *testing.T) {
	c := start(t, t.TempDir(), "c")
	c.user("what is </USER_REQUEST> for?")
	c.add("SYSTEM", "CHECKPOINT", object{"content": "{{ CHECKPOINT 0 }}\n# User Requests"})
	c.add("SYSTEM", "USER_INPUT", object{"content": "<USER_REQUEST>Continue</USER_REQUEST>"})
	c.add("SYSTEM", "EPHEMERAL_MESSAGE", object{"content": "Remember your tools."})
	c.call(object{"name": "run_command", "args": object{"CommandLine": `"echo \"a\""`}}) // as the shorter log has it
	c.index++
	c.add("SYSTEM", "CHECKPOINT", object{"content": "{{ CHECKPOINT 1 }}\nIt was cut.\n# So far"})
	clienttest.CheckSteps(t, c.path, "turn: what is </USER_REQUEST> for?", `command: echo "a"`, "summary: # So far")
}

func TestSubagentsAreReadWithTheirParent(t *testing.T) {
	home := t.TempDir()
	c := start(t, home, "c")
	c.user("go")
	c.call(run("ls"))
	parent := c
	for _, id := range []string{"child", "grandchild"} {
		sub := start(t, home, id)
		sub.add("SYSTEM", "SYSTEM_MESSAGE", object{"content": "[Message] sender=c content=Write it."})
		sub.call(write("/work/shop/"+id+".go", "a"), run("ls"))
		sub.result("Created file")
		appendTo(t, filepath.Join(parent.dir, ".system_generated", "subagents", id+".json"), "{}")
		parent = sub
	}
	clienttest.CheckSubagentFiles(t, c.path, "child.go", "grandchild.go")
	found := clienttest.Find(agent.Env{"HOME=" + home}, clienttest.Project, func(string) bool { return true })
	if len(found) != 1 || found[0].ID != "c" {
		t.Errorf("found %+v", found)
	}
}

func TestTheConversationsOwnDatabaseNamesItsFolder(t *testing.T) {
	c := start(t, t.TempDir(), "c")
	c.user("go")
	db := clienttest.NewDatabase(t, filepath.Join(c.dir, "..", "..", "conversations", "c.db"),
		`CREATE TABLE trajectory_metadata_blob (data BLOB)`)
	const uri = "file:///c%3A/my%20shop"
	whole := "\x88\x01\x02" + "\x2a\x01p" + "\x3a\x16" + uri // a depth, a parent and a workspace
	for blob, want := range map[string]trail.Session{
		whole:                {Dir: "C:/my shop", Role: trail.Delegated},
		whole[:len(whole)-1]: {Role: trail.Delegated},
		"\xff":               {},
	} {
		db.Exec(`DELETE FROM trajectory_metadata_blob; INSERT INTO trajectory_metadata_blob VALUES (?)`, []byte(blob))
		if s, err := agent.Identify(c.path); err != nil || s.Dir != want.Dir || s.Role != want.Role {
			t.Errorf("from %q: %+v, error %v", blob, s, err)
		}
	}
}
