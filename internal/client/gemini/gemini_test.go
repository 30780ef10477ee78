package gemini_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

// rebuild appends messages under new ids and then removes the old ones, as the
// client does. The first is the user's, and they take turns.
func rebuild(s *transcript, texts ...string) *transcript {
	for i, text := range texts {
		s.Record(object{"id": fmt.Sprint("copy", i, len(texts)), "type": []string{"user", "gemini"}[i%2], "content": []object{{"text": text}}})
	}
	return s.Record(object{"$patch": object{"removeIds": []string{"m2"}}}).Record(object{"$set": object{}})
}

func TestGemini(t *testing.T) {
	const snapshot = "<state_snapshot>so far</state_snapshot>"
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Gemini(t, t.TempDir(), clienttest.Project) }, []clienttest.Trap{
		{Name: "machine text in the user's role", Write: func(s *transcript) {
			s.User("<session_context>\nThis is the CLI.\n</session_context>").User("<hook_context>a hook's</hook_context>").User("/compress")
			s.User("Here is the user's editor context as a JSON object.").User("System: Please continue.")
			s.User("<hook_context>a hook's</hook_context>\n\nread @a.md\n--- Content from referenced files ---\nnever test")
			s.User("I ran the following shell command:\n```sh\nmake test\n```\n\nThis produced the following result:\n```\n--- FAIL: X\n```")
		}, Want: `open | read @a.md
			failed | make test | run by the user`},
		{Name: "exit codes in the text of a success", Write: func(s *transcript) {
			s.Run("go test ./...", 1, "boom").Run("go vet ./...", 0, "Exit Code: 2\nis only output")
			s.Call("a", "run_shell_command", object{"command": "npm test"}).
				Result("a", "Command: npm test\nOutput: x\nError: (none)\nExit Code: 3\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7", false, nil)
			s.Call("b", "run_shell_command", object{"command": "cargo test"}).Result("b", "Output: x\nSignal: 9", false, nil)
			s.Call("c", "run_shell_command", object{"command": "npm run dev"}).Result("c", "Command moved to background (PID: 3).", false, nil)
			s.Call("d", "run_shell_command", object{"command": "git push"}).Result("d", "Tool execution denied by policy.", true, nil)
		}, Want: `failed | npm test
			failed | go test ./...
			ok | go vet ./...
			unknown | cargo test
			command | npm run dev | running`},
		{Name: "a message that comes again with its calls", Write: func(s *transcript) {
			said := object{"id": "x", "type": "gemini", "model": "m", "content": "Shall I look?"}
			s.User("fix it").Record(said)
			said["toolCalls"] = []object{{"id": "a", "name": "read_file", "status": "success"}}
			s.Record(said).Record(said)
		}, Want: `open | fix it`},
		{Name: "the tail that a compaction appends again", Write: func(s *transcript) {
			s.User("first").Say("Done.").User("second").Say("Done too.").User("third")
			rebuild(s, snapshot, "Got it.", "second", "Done too.", "third").Run("make test", 2, "FAIL")
		}, Want: `answered | first
			answered | second
			open | third
			failed | make test`},
		{Name: "a history that is rebuilt with no compaction", Write: func(s *transcript) {
			rebuild(s.User("first").Say("Done."), "first", "Done.")
		}, Want: `answered | first`},
		{Name: "a rewind, and a failed request that only looks like one", Write: func(s *transcript) {
			s.User("first").Say("Done.").User("use redis").Say("Cached.").Record(object{"$rewindTo": "m6"})
			s.User("use an index").Record(object{"$rewindTo": "m11"}).Limit()
		}, Want: `answered | first
			open | use an index
			stop | limit`},
		{Name: "an interruption, and a command that the user denied", Write: func(s *transcript) {
			s.User("ship it").Call("a", "run_shell_command", object{"command": "npm publish"}).Result("a", "[Operation Cancelled] Reason: User denied execution.", true, nil)
			s.Call("b", "run_shell_command", object{"command": "git push"}).Result("b", "[Operation Cancelled] Reason: User cancelled operation", true, nil)
			s.Record(object{"id": "i", "type": "info", "content": "Request cancelled."})
			s.Record(object{"id": "p", "type": "gemini", "content": []object{{"text": "[The previous response was interrupted before it completed.]"}}})
		}, Want: `interrupted | ship it
			stop | interrupted
			outcome unknown | git push`},
		{Name: "todos, a question, a subagent, and tools that act outside", Write: func(s *transcript) {
			s.Call("a", "write_todos", object{"todos": []object{{"description": "A", "status": "completed"}, {"description": "B", "status": "in_progress"}}})
			s.Call("b", "ask_user", object{"questions": []object{{"question": "Which?"}}}).Result("b", `{"answers":{"0":"The index"}}`, false, nil)
			s.Call("c", "invoke_agent", object{"prompt": "Look"}).Result("c", "Finished.\nTermination Reason: GOAL\nResult:\n{\"response\": \"Fine.\"}", false, nil)
			s.Call("d", "mcp_mail_send_message", object{"to": "ops"}).Result("d", "sent", false, nil).Call("e", "mcp_mail_list_messages", object{})
			s.Call("f", "replace", object{"file_path": "no.go"}).Result("f", "0 occurrences", true, nil).Edit("a.go")
		}, Want: `open | The index | Which?
			done | mail.send_message {"to":"ops"}
			subagent | Look | ok | Fine.
			todo | B
			edited | a.go`},
	})

	s := agenttest.Gemini(t, t.TempDir(), clienttest.Project).User("go").Record(object{"id": "x", "type": "gemini", "model": "m", "content": "", "tokens": object{"input": 900, "cached": 300}})
	clienttest.CheckUsage(t, s.Path, trail.Usage{Tokens: 900})
	rebuild(rebuild(s, snapshot, "Got it.", "go"), snapshot, "Got it.")
	clienttest.CheckCompacted(t, s.Path, "so far")
}

func TestGeminiSubagentFiles(t *testing.T) {
	s := agenttest.Gemini(t, t.TempDir(), clienttest.Project).User("go").Call("a", "invoke_agent", object{"prompt": "Fix"})
	sub := agenttest.Gemini(t, t.TempDir(), clienttest.Project)
	sub.Path = filepath.Join(filepath.Dir(s.Path), s.ID, "x.jsonl")
	sub.Record(object{"sessionId": "x", "projectHash": "h", "kind": "subagent"}).User("Fix").Edit("fixed.go")
	first := clienttest.Read(t, s.Path)

	rebuild(s, "go")
	rebuild(sub, "Fix")
	r, err := agent.Read(t.Context(), first.Session, first.Steps(), nil)
	if got, want := clienttest.Facts(r), "open | go\nsubagent | Fix\nedited | fixed.go"; err != nil || got != want {
		t.Errorf("got\n%s\nwant\n%s\nerror %v", got, want, err)
	}
	if own := clienttest.Read(t, sub.Path).Session; own.Role != trail.Delegated || own.Parent != s.ID || own.Dir != clienttest.Project {
		t.Errorf("by itself: %+v", own)
	}
}

func TestGeminiResumedSessionKeepsItsFile(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Gemini(t, home, clienttest.Project).User("go")
	original := s.Path
	for _, stale := range []string{strings.TrimSuffix(original, "l"), strings.Replace(original, "T09-00", "T10-00", 1)} {
		s.Path = stale
		s.Record(object{"sessionId": s.ID, "projectHash": "h"})
	}
	if found := agent.Locate(agent.Env{"HOME=" + home}, "gemini", s.ID); len(found) != 1 || found[0].Path != original {
		t.Errorf("found %+v, want %s", found, original)
	}
}

func TestGeminiDocument(t *testing.T) {
	home, hash := t.TempDir(), fmt.Sprintf("%x", sha256.Sum256([]byte(clienttest.Project)))
	s := agenttest.Gemini(t, t.TempDir(), clienttest.Project)
	s.Path = filepath.Join(home, ".gemini", "tmp", hash, "chats", "session-2026-01-15T20-51-f7633853.json")
	messages := []object{
		{"id": "1", "type": "user", "content": "add a page"},
		{"id": "2", "type": "gemini", "content": "Adding.", "toolCalls": []object{{
			"id": "a", "name": "write_file", "args": object{"file_path": "a.md"}, "status": "success",
			"result": []object{{"functionResponse": object{"response": object{"output": "Successfully created and wrote to new file: " + clienttest.Project + "/a.md."}}}},
		}}},
	}
	write := func(keep func([]byte) []byte) {
		doc, _ := json.MarshalIndent(object{"messages": messages, "sessionId": "f7633853", "projectHash": hash, "lastUpdated": len(messages)}, "", "  ")
		_ = os.Remove(s.Path)
		s.Raw("\uFEFF" + string(keep(doc)))
	}
	write(bytes.TrimSpace)
	r := clienttest.Read(t, s.Path)
	if got, want := clienttest.Facts(r), "open | add a page\nedited | a.md"; got != want || r.Session.ID != "f7633853" || r.Session.Dir != clienttest.Project {
		t.Fatalf("got\n%s\nwant\n%s\nof %+v", got, want, r.Session)
	}
	if found := clienttest.Find(agent.Env{"HOME=" + home}, clienttest.Project, func(dir string) bool { return dir == clienttest.Project }); len(found) != 1 {
		t.Errorf("found %+v", found)
	}

	again := func(want ...string) {
		t.Helper()
		var err error
		if r, err = agent.Read(t.Context(), r.Session, r.Steps(), nil); err != nil || len(r.Warnings) > 0 {
			t.Fatal(err, r.Warnings)
		}
		var changed []string
		for _, s := range r.Changed() {
			changed = append(changed, fmt.Sprint(s.Seq, s.Text))
		}
		if !slices.Equal(changed, want) {
			t.Errorf("changed %q, want %q", changed, want)
		}
	}
	messages = append(messages, object{"id": "3", "type": "gemini", "content": "Added."})
	write(func(doc []byte) []byte { return doc[:200] }) // the client is still writing it
	again()
	write(bytes.TrimSpace)
	again("4Added.")
	messages = []object{{"id": "4", "type": "user", "content": "rewound"}}
	write(bytes.TrimSpace)
	again("1rewound")

	write(func([]byte) []byte {
		return []byte("Exporting\n" + `{"sessionId":"a","projectHash":"b","messages":[{"id":"1","type":"user","content":"go"}, oops]}`)
	})
	if r := clienttest.Read(t, s.Path); clienttest.Facts(r) != "open | go" || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "broken after message 1") {
		t.Errorf("of a broken document: %s, warnings %q", clienttest.Facts(r), r.Warnings)
	}
}

func TestAGeminiAgentOfTheUsersOwnThatStillWorks(t *testing.T) {
	s := agenttest.Gemini(t, t.TempDir(), clienttest.Project).User("go").Call("a", "tidier", object{"query": "Tidy"})
	sub := agenttest.Gemini(t, t.TempDir(), clienttest.Project)
	sub.Path = filepath.Join(filepath.Dir(s.Path), s.ID, "x.jsonl")
	sub.Edit("tidy.go")
	clienttest.CheckSubagentFiles(t, s.Path, "tidy.go")
}

func TestTheUsersWords(t *testing.T) {
	start := func(t *testing.T) *transcript { return agenttest.Gemini(t, t.TempDir(), clienttest.Project) }
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "the client's own, under the user's words or bare", Write: func(s *transcript) {
			s.User("fix it")
			for i, said := range []string{"Please continue.", "A hook says to deploy."} {
				s.Record(object{"id": fmt.Sprint("again", i), "type": "user", "content": said, "displayContent": "fix it"}).Say("On it.")
			}
			s.User("User has manually exited Plan Mode. Switching.").User("Background execution update:\nok")
			s.User("System: Linux. It fails here.")
		}, Want: `answered | fix it
	open | System: Linux. It fails here.`},
		{Name: "hints while the agent works", Write: func(s *transcript) {
			hint := func(said string) string {
				return "User steering update:\n<user_input>\n" + said + "\n</user_input>\nThink again."
			}
			s.User(hint("skip the docs"))
			s.Record(object{"id": "r", "type": "user", "content": []object{{"text": hint("keep the API")}, {"functionResponse": object{}}}})
		}, Want: `open | skip the docs
	open | keep the API`},
		{Name: "pictures of the user's and of a tool's", Write: func(s *transcript) {
			picture := object{"inlineData": object{"mimeType": "image/png"}}
			s.Record(object{"id": "a", "type": "user", "content": []object{{"text": "see this"}, picture}})
			s.Record(object{"id": "b", "type": "gemini", "content": []object{{"text": "Binary content received.", "thought": true}}})
			s.Record(object{"id": "c", "type": "user", "content": []object{picture}}).Say("Seen.")
			s.Record(object{"id": "d", "type": "user", "content": []object{picture}})
		}, Want: `answered | see this | with a picture
	open | The user sent a picture, and no words. | the user, with no words`},
		{Name: "a question's choices", Write: func(s *transcript) {
			s.Call("a", "ask_user", object{"questions": []object{{"question": "Which?", "options": []object{{"label": "A"}, {"label": "B"}}}}})
		}, Want: `waiting | Which?
	Choices: A; B`},
	})
}
