package opencode_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object = agenttest.Object
)

type stored = agenttest.Stored

// follow reads a session after every write to its database.
func follow(t *testing.T, s *stored) *agent.Reading {
	r := clienttest.Read(t, s.Path)
	s.Changed = catchUp(t, &r)
	return &r
}

// catchUp returns a function that reads on after a write, which must show as something to read.
func catchUp(t *testing.T, r *agent.Reading) func() {
	return func() {
		t.Helper()
		behind := agent.Behind(*r.Session)
		var err error
		if *r, err = agent.Read(t.Context(), r.Session, r.Steps(), nil); err != nil || len(r.Warnings) > 0 {
			t.Fatal(err, r.Warnings)
		}
		if !behind && len(r.Changed()) > 0 || agent.Behind(*r.Session) {
			t.Fatalf("behind: %v before reading %+v, and %v after", behind, r.Changed(), agent.Behind(*r.Session))
		}
	}
}

func TestOpencode(t *testing.T) {
	synthetic := func(text string) object { return object{"type": "text", "synthetic": true, "text": text} }
	for _, tt := range []struct {
		name  string
		write func(*stored)
		want  string
	}{
		{"a failure that is completed, under one call id", func(s *stored) {
			s.User("go").Run("go test ./...", 2, "boom").Run("go vet ./...", 0, "(no output)").Edit("a.go")
			s.Tool("write", object{"filePath": "no.go"}, object{"status": "error", "error": "You must read it first"})
			s.Tool("bash", object{"command": "npm test"}, object{"output": "killed", "metadata": object{}}).Limit()
		}, `open | go
			stop | limit
			failed | go test ./...
			ok | go vet ./...
			unknown | npm test
			edited | a.go`},
		{"synthetic parts, and a command of the user's", func(s *stored) {
			s.User("read @a.md").Part(synthetic("Called the Read tool with the following input: {}")).Part(synthetic(clienttest.Nudge)).Say("Read it.")
			s.Message("user", nil).Part(synthetic("The following tool was executed by the user")).Run("make test", 1, "")
		}, `answered | read @a.md
			failed | make test | run by the user`},
		{"the quotes that a headless run adds", func(s *stored) {
			s.Exec(`UPDATE session SET permission = '[{"permission":"question","action":"deny"}]'`).User(`"say \"hi\" now"`)
		}, `open | say "hi" now`},
		{"the templates of commands", func(s *stored) {
			s.User("Create or update `AGENTS.md` for this repository.\n\nFocus (honor these):\n\n\n## How to investigate\n").Say("Written.")
			s.Message("user", nil).Part(object{"type": "text", "text": "Deploy to staging", "metadata": object{"batonTyped": "/ship staging"}})
		}, `answered | /init
			open | /ship staging`},
		{"a call that the client died on, and an interruption", func(s *stored) {
			s.User("ship it").Tool("bash", object{"command": "git push"}, nil).User("again").Say("Pushing.")
			s.User("stop").Message("assistant", nil).Part(object{"type": "text", "text": "Shall I?"}).End(object{"error": object{"name": "MessageAbortedError"}})
		}, `answered | ship it
			answered | again
			interrupted | stop
			stop | interrupted
			outcome unknown | git push`},
		{"todos, answers, a subagent and a tool that acts outside", func(s *stored) {
			s.Tool("todowrite", object{"todos": []object{{"content": "A", "status": "completed"}, {"content": "B", "status": "pending"}}}, object{})
			s.Tool("question", object{"questions": []object{{"question": "Which?"}}}, object{"metadata": object{"answers": [][]string{{"The index"}}}})
			s.Tool("bash", object{"command": "npm publish"}, object{"status": "error", "error": "The user rejected permission to use it with the following feedback: not yet"})
			s.Tool("task", object{"description": "Look"}, object{"output": "<task state=\"completed\">\n<task_result>\nFine.\n</task_result>\n</task>"})
			s.Tool("mail_send", object{"to": "ops"}, object{"output": "sent"})
		}, `open | The index | Which?
			open | not yet | a tool call that the user turned down
			done | mail.send {"to":"ops"}
			subagent | Look | ok | Fine.
			todo | B`},
		{"messages that are undone, and then deleted", func(s *stored) {
			undone := s.User("first").Say("Done.").User("use redis").LastMessage
			s.Say("Cached.").Exec(`DELETE FROM message WHERE id >= ?`, undone)
			undone = s.User("use memcached").LastMessage
			s.Edit("cache.go").Exec(`UPDATE session SET revert = ?`, object{"messageID": undone})
		}, `answered | first`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "")
			live := follow(t, s)
			tt.write(s)
			whole := clienttest.Read(t, s.Path)
			if got, want := clienttest.Facts(whole), strings.ReplaceAll(tt.want, "\t", ""); got != want {
				t.Fatalf("got\n%s\nwant\n%s", got, want)
			}
			for how, r := range map[string]agent.Reading{"as it was written": *live, "from an export": clienttest.Read(t, s.Export())} {
				if !reflect.DeepEqual(r.Steps(), whole.Steps()) {
					t.Errorf("read %s:\n%+v\nread whole:\n%+v", how, r.Steps(), whole.Steps())
				}
			}
		})
	}
}

func TestOpencodeNudgeAndCompaction(t *testing.T) {
	s := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "")
	live := follow(t, s)
	s.User("fix it").Say("Fixed.").User(clienttest.Nudge).Run("baton add todo docs", 0, "").Say("Recorded.")
	clienttest.CheckNudge(t, *live)

	tokens := object{"tokens": object{"input": 4, "cache": object{"read": 200, "write": 30}}}
	clienttest.CheckUsage(t, s.Message("assistant", nil).End(tokens).Path, trail.Usage{Tokens: 234})
	s.Message("user", nil).Part(object{"type": "compaction"}).Message("assistant", object{"summary": true})
	s.Part(object{"type": "text", "text": "so far", "time": object{"end": 1}}).End(tokens)
	s.Message("user", nil).Part(object{"type": "text", "synthetic": true, "text": "Continue if you have next steps."})
	clienttest.CheckCompacted(t, s.Path, "so far")
	if whole := clienttest.Read(t, s.Path); !reflect.DeepEqual(live.Steps(), whole.Steps()) || live.Session.Usage.Tokens != 0 {
		t.Errorf("read as it was written:\n%+v\nread whole:\n%+v", live.Steps(), whole.Steps())
	}
}

func TestOpencodeReadsOnlyWhatIsNew(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Opencode(t, home, clienttest.Project, "")
	live := follow(t, s)
	s.User("go").Edit("a.go").Tool("task", object{"description": "Fix"}, nil)

	sub := agenttest.Opencode(t, home, clienttest.Project, s.ID)
	sub.Changed = s.Changed
	sub.User("Fix").Tool("bash", object{"command": "make test"}, nil)
	s.Exec(`UPDATE part SET data = replace(data, 'a.go', 'read again')`)
	sub.Update(object{"state": object{"status": "completed", "metadata": object{"exit": 1}}})
	if got, want := clienttest.Facts(*live), "open | go\nfailed | make test\nsubagent | Fix\nedited | a.go"; got != want || len(live.Changed()) != 1 {
		t.Errorf("got\n%s\nwant\n%s\nchanged %+v", got, want, live.Changed())
	}
	if list, err := agent.Sessions(s.Path); err != nil || len(list) != 2 || list[0].ID != s.ID || list[1].Parent != s.ID {
		t.Errorf("sessions %+v, error %v", list, err)
	}

	s.Changed = nil
	s.Exec(`DELETE FROM session`)
	if _, err := agent.Read(t.Context(), live.Session, live.Steps(), nil); !errors.Is(err, fs.ErrNotExist) || agent.Behind(*live.Session) {
		t.Errorf("of a deleted session: %v", err)
	}
}

func TestOpencodeDatabaseIsLeftAsItIs(t *testing.T) {
	s := agenttest.Opencode(t, t.TempDir()+"/odd #name", clienttest.Project, "").User("go")
	s.Close()
	before, _ := os.ReadFile(s.Path)
	got := clienttest.Facts(clienttest.Read(t, s.Path))
	if after, _ := os.ReadFile(s.Path); got != "open | go" || !bytes.Equal(before, after) {
		t.Errorf("got %s; the file is the same: %v", got, bytes.Equal(before, after))
	}

	other := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").Exec(`DROP TABLE session`)
	if _, err := agent.Identify(other.Path); err == nil || !strings.Contains(err.Error(), ", and not opencode's") {
		t.Errorf("of another database: %v", err)
	}
}

func TestOpencodeSubagents(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Opencode(t, home, clienttest.Project, "").User("go")
	s.Tool("task", object{"description": "Fix"}, object{"output": `<task id="ses_1" state="running">` + "\n</task>"})
	s.Part(object{"type": "patch", "files": []string{clienttest.Project + "/early.go"}})
	grandchild := agenttest.Opencode(t, home, clienttest.Project, agenttest.Opencode(t, home, clienttest.Project, s.ID).ID)
	ended := `<task id="ses_1" state="completed">` + "\n<task_result>\nFixed.\n</task_result>\n</task>"
	s.Message("user", nil).Part(object{"type": "text", "synthetic": true, "text": ended})

	export := s.Export()
	clienttest.CheckSubagentFiles(t, export, "early.go")
	clienttest.CheckReport(t, export, trail.OK, "Fixed.")

	session := trail.Session{Client: "opencode", ID: s.ID, Path: s.Path}
	if _, err := agent.Read(t.Context(), &session, nil, nil); err != nil || agent.Behind(session) {
		t.Fatal("behind after reading all; error:", err)
	}
	grandchild.Edit("deep.go")
	if !agent.Behind(session) {
		t.Error("not behind the work of a subagent's subagent")
	}
}

func TestASecretIsMaskedAsItsRowIsRead(t *testing.T) {
	const value = "zq81-correct-horse-battery"
	s := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "").User("Log in with " + value)
	sessions, err := agent.Sessions(s.Path)
	if err != nil {
		t.Fatal(err)
	}
	opts := &agent.ReadOptions{Secrets: secret.NewKnown([]string{"DB_PASSWORD=" + value})}
	r, err := agent.Read(t.Context(), &sessions[0], nil, opts)
	if err != nil || len(r.Steps()) == 0 || strings.Contains(r.Steps()[0].Text, value) {
		t.Errorf("got %+v, error %v", r.Steps(), err)
	}
}
