package opencode_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

func wantFacts(t *testing.T, r agent.Reading, want string) {
	t.Helper()
	want = strings.ReplaceAll(want, "\t", "")
	if got := clienttest.Facts(r); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func stepsOf(r agent.Reading, kind trail.Kind) []trail.Step {
	return slices.DeleteFunc(slices.Clone(r.Steps()), func(s trail.Step) bool { return s.Kind != kind })
}

func TestVersion2(t *testing.T) {
	const review = "You are a code reviewer. Your job is to review things.\n\n---\n\nInput: HEAD~2\n\n---\n\nDeploy it."
	for _, tt := range []struct {
		name  string
		write func(*session2)
		want  string
	}{
		{"commands, edits and a budget that is spent", func(s *session2) {
			s.user("go").run("go test ./...", 2).run("go vet ./...", 0).tool("edit", object{"path": "a.go"}, object{})
			s.tool("write", object{"path": "no.go"}, errorOf("tool.execution", "No such folder"))
			spent := errorOf("provider.budget-limit", "Ask your admin")["error"]
			s.add("assistant", object{}).end(object{"error": spent}).add("idle", object{"outcome": "failed", "error": spent})
		}, `open | go
			stop | limit
			failed | go test ./...
			ok | go vet ./...
			edited | a.go`},
		{"prompts that no person typed", func(s *session2) {
			s.user("do not deploy").say("I will not.")
			s.add("user", object{"text": "deploy it", "metadata": object{"schedule": object{"id": "s1"}}})
			s.add("user", object{"text": "deploy it", "metadata": object{"source": "some-plugin"}})
			s.add("synthetic", object{"text": "deploy it"}).add("system", object{"text": "deploy it"})
			s.add("skill", object{"text": "deploy it"}).add("new-kind", object{"text": "deploy it"}).user(review)
		}, `answered | do not deploy
			open | /review HEAD~2`},
		{"the quotes that a run adds, and those that a person typed", func(s *session2) {
			s.user(`"say \"hi\" now"`).say("Hi.").user(`"a b" or "c d"`)
		}, `answered | say "hi" now
			open | "a b" or "c d"`},
		{"a command of the user's, and one in the background", func(s *session2) {
			ended := func(id string, exit int) {
				s.add("synthetic", object{"text": "<shell>", "metadata": object{"source": "shell", "shellID": id, "exit": exit}})
			}
			s.add("shell", object{"shellID": "sh_1", "command": "make test", "status": "running"})
			s.end(object{"status": "exited", "exit": 1})
			ended("sh_1", 1)
			s.tool("shell", object{"command": "npm test"}, object{"metadata": object{"status": "running", "shellID": "sh_2"}})
			ended("sh_2", 2)
		}, `failed | npm test
			failed | make test | run by the user`},
		{"a call that the client died on, and an interruption", func(s *session2) {
			s.user("ship it").tool("shell", object{"command": "git push"}, nil).user("again").say("Pushing.")
			s.user("stop").add("idle", object{"outcome": "interrupted"})
		}, `answered | ship it
			answered | again
			interrupted | stop
			stop | interrupted
			outcome unknown | git push`},
		{"todos, answers, refusals, a subagent and a script that acts outside", func(s *session2) {
			s.tool("todowrite", object{"todos": []object{{"content": "B", "status": "pending"}}}, object{})
			s.tool("question", object{"questions": []object{{"question": "Which?"}}}, object{"metadata": object{"answers": [][]string{{"The index"}}}})
			publish := object{"command": "npm publish"}
			s.tool("shell", publish, errorOf("permission.rejected", "not yet"))
			s.tool("shell", publish, errorOf("permission.rejected", "Permission denied: shell"))
			s.tool("shell", publish, errorOf("permission.rejected", "This non-interactive run cannot ask"))
			s.tool("shell", publish, errorOf("aborted", "The user declined this tool call"))
			s.tool("subagent", object{"description": "Look"}, object{"metadata": object{"status": "running", "sessionID": "ses_2"}})
			s.add("synthetic", object{"text": "<subagent sessionID=\"ses_2\" state=\"completed\">\nFine.\n</subagent>"})
			sent := object{"tool": "my_mail.send", "status": "completed", "input": object{"to": "ops"}}
			s.tool("execute", object{"code": "…"}, object{"metadata": object{"toolCalls": []object{sent}}})
		}, `open | The index | Which?
			open | not yet | a tool call that the user turned down
			done | my_mail.send {"to":"ops"}
			subagent | Look | ok | Fine.
			todo | B`},
		{"messages that are undone, and then deleted", func(s *session2) {
			undone := s.user("first").say("Done.").user("use redis").last
			s.say("Cached.").exec(`DELETE FROM session_message WHERE id >= ?`, undone)
			undone = s.user("use memcached").last
			s.tool("edit", object{"path": "cache.go"}, object{}).exec(`UPDATE session_v2 SET revert = ?`, object{"messageID": undone})
		}, `answered | first`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := start2(t)
			live := s.follow()
			tt.write(s)
			whole := s.read()
			wantFacts(t, whole, tt.want)
			for how, r := range map[string]agent.Reading{"as it was written": *live, "from an export": clienttest.Read(t, s.export())} {
				if !reflect.DeepEqual(r.Steps(), whole.Steps()) {
					t.Errorf("read %s:\n%+v\nread whole:\n%+v", how, r.Steps(), whole.Steps())
				}
			}
		})
	}
}

func TestVersion2UsageCompactionAndTitle(t *testing.T) {
	s := start2(t)
	live := s.follow()
	s.user("go").add("assistant", object{"model": object{"id": "m"}})
	s.end(object{"tokens": object{"input": 4, "cache": object{"read": 200, "write": 30}}})
	clienttest.CheckUsage(t, s.path, trail.Usage{Tokens: 234})
	s.add("compaction", object{"status": "running", "summary": "so"}).update(object{"status": "completed", "summary": "so far"})
	clienttest.CheckCompacted(t, s.path, "so far")
	s.exec(`UPDATE session_v2 SET title = 'Invoices'`)
	titles := stepsOf(*live, trail.Title)
	if len(titles) != 1 || titles[0].Text != "Invoices" || live.Session.Model != "m" || live.Session.Usage.Tokens != 0 {
		t.Errorf("titles %+v of the session %+v", titles, live.Session)
	}
}

func TestAGoalIsTheUsersAndItsRemindersAreNot(t *testing.T) {
	goal := func() object {
		return object{
			"text":     "Work on this.\n<untrusted_objective>\nkeep a &lt; b\n</untrusted_objective>\nStart now.",
			"metadata": object{"source": "goal"},
		}
	}
	set := goal()
	set["description"] = "Goal: keep a < b"
	turns := stepsOf(start2(t).add("synthetic", set).say("Trying.").add("synthetic", goal()).read(), trail.Turn)
	if len(turns) != 1 || turns[0].Text != "keep a < b" || !turns[0].Goal {
		t.Errorf("turns: %+v", turns)
	}
}

func TestAPictureAloneAndAQuestionsChoicesAreKept(t *testing.T) {
	question := object{"questions": []object{{"question": "Which?", "options": []object{{"label": "Index"}, {"label": "Cache"}}}}}
	first := agenttest.Opencode(t, t.TempDir(), clienttest.Project, "")
	first.Message("user", nil).Part(object{"type": "file", "mime": "image/png", "filename": "bug.png"}).Tool("question", question, nil)
	second := start2(t).add("user", object{"text": "", "files": []object{{"mime": "image/png", "name": "bug.png"}}})
	second.tool("question", question, nil)

	for _, r := range []agent.Reading{clienttest.Read(t, first.Path), second.read()} {
		steps := r.Steps()
		if len(steps) != 2 || !strings.Contains(steps[0].Text, "picture bug.png") || !strings.Contains(steps[1].Text, "Index; Cache") {
			t.Errorf("steps: %+v", steps)
		}
	}
}

func TestALimitAndPromptsThatWait(t *testing.T) {
	s := start2(t)
	live := s.follow()
	queue := func(id, text string) {
		s.exec(`INSERT INTO session_inbox VALUES (?1, ?2, 'user', ?3, ?4, ?4)`, id, s.id, object{"text": text}, s.tick())
	}
	s.user("go").add("assistant", object{"retry": errorOf("provider.rate-limit", "Slow down")})
	queue("msg_a", "use redis")
	queue("msg_b", "and test it")
	s.exec(`DELETE FROM session_inbox WHERE id = 'msg_a'`)
	for _, r := range []agent.Reading{*live, s.read()} {
		wantFacts(t, r, "open | go\nopen | and test it\nstop | limit")
	}

	s.update(object{"content": texts("Gone.")}).end(nil).exec(`DELETE FROM session_inbox`).user("and test it")
	for _, r := range []agent.Reading{*live, s.read()} {
		wantFacts(t, r, "answered | go\nopen | and test it")
	}
}

func TestVersion2ReadsOnlyWhatIsNew(t *testing.T) {
	s := start2(t)
	live := s.follow()
	s.user("go").tool("edit", object{"path": "a.go"}, object{}).tool("subagent", object{"description": "Fix"}, nil)
	sub := newSession2(t, s.path, "ses_2").exec(`UPDATE session_v2 SET parent_id = 'ses_1' WHERE id = 'ses_2'`)
	sub.changed = s.changed
	s.exec(`UPDATE session_message SET data = replace(data, 'a.go', 'read again')`)

	// Its content is in rows of their own.
	failed := object{"status": "completed", "input": object{"command": "make test"}, "metadata": object{"exit": 1}}
	sub.user("Fix").add("assistant", object{})
	sub.exec(`INSERT INTO session_part VALUES (?, 0, ?)`, sub.last, object{"type": "tool", "name": "shell", "state": failed})
	sub.end(nil)
	wantFacts(t, *live, "open | go\nfailed | make test\nsubagent | Fix\nedited | a.go")
}

func TestAMovedSessionIsWhereItWorksNow(t *testing.T) {
	const tree = "/work/trees/fix"
	s := start2(t)
	live := s.follow()
	s.user("go").run("make a", 0).changed = nil
	s.exec(`UPDATE session_v2 SET directory = ?`, tree).changed = catchUp(t, live)
	s.add("location-switched", object{
		"location": object{"directory": tree}, "previous": object{"location": object{"directory": clienttest.Project}},
	})
	s.run("make b", 0)

	first := agenttest.Opencode(t, t.TempDir(), tree, "").User("go")
	for _, dir := range []string{clienttest.Project, tree} {
		first.Message("assistant", object{"path": object{"cwd": dir}})
		first.Part(object{"type": "tool", "tool": "bash", "state": object{"status": "running", "input": object{"command": "make"}}})
	}
	for _, r := range []agent.Reading{*live, s.read(), clienttest.Read(t, first.Path)} {
		ran := stepsOf(r, trail.Command)
		if r.Session.Dir != tree || len(ran) != 2 || ran[0].Dir != clienttest.Project || ran[1].Dir != tree {
			t.Errorf("the session is in %s, with %+v", r.Session.Dir, ran)
		}
	}
}

func TestOnlyARunsQuotesMakeASessionHeadless(t *testing.T) {
	s := start2(t).user(`"fix the cart"`).say("Fixed.")
	if role := s.read().Session.Role; role != trail.Headless {
		t.Errorf("after a run, the role is %q", role)
	}
	if role := s.user("and the tax").user(`"two words"`).read().Session.Role; role != trail.Interactive {
		t.Errorf("after a person went on, the role is %q", role)
	}
}

func TestBothVersionsInOneDatabase(t *testing.T) {
	home := t.TempDir()
	old := agenttest.Opencode(t, home, clienttest.Project, "").User("in both")
	agenttest.Opencode(t, home, clienttest.Project, "").User("only in 1")
	newSession2(t, old.Path, "ses_new").user("only in 2")
	copied := newSession2(t, old.Path, old.ID).user("the copy")
	copied.exec(`UPDATE session_v2 SET time_updated = 1 WHERE id = ?`, old.ID)
	copied.exec(`UPDATE session_message SET time_updated = (SELECT time_updated FROM message WHERE id = ?) WHERE id = ?`,
		old.LastMessage, copied.last)
	if list, err := agent.Sessions(old.Path); err != nil || len(list) != 3 {
		t.Fatalf("sessions %+v, error %v", list, err)
	}

	live := copied.follow()
	wantFacts(t, *live, "open | in both")
	copied.now += 1000
	copied.say("Went on in 2.")
	wantFacts(t, *live, "answered | the copy")

	old.Changed = copied.changed
	old.User("back in 1").Exec(`UPDATE session SET time_updated = ? WHERE id = ?`, copied.tick(), old.ID)
	wantFacts(t, *live, "open | in both\nopen | back in 1")
}

func TestAForkNamesItsOrigin(t *testing.T) {
	home := t.TempDir()
	origin := agenttest.Opencode(t, home, clienttest.Project, "").User("go")
	origin.Exec(`UPDATE session SET time_created = 100`).Exec(`UPDATE message SET time_created = 200`)
	forkOf := func(id string) string {
		r, err := agent.Read(t.Context(), &trail.Session{Client: "opencode", ID: id, Path: origin.Path}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		return r.Session.ForkOf
	}
	// Version 1 notes nothing, and the second fork has the first one's messages too.
	for range 2 {
		fork := agenttest.Opencode(t, home, clienttest.Project, "").User("go")
		fork.Exec(`UPDATE message SET time_created = 200 WHERE id = ?`, fork.LastMessage).User("another way")
		if got := forkOf(fork.ID); got != origin.ID {
			t.Errorf("the fork is of %q, want %q", got, origin.ID)
		}
	}
	if got := forkOf(origin.ID); got != "" {
		t.Errorf("the origin is a fork of %q", got)
	}

	fork := start2(t).user("go").exec(`UPDATE session_v2 SET fork_session_id = 'ses_0'`)
	for _, r := range []agent.Reading{fork.read(), clienttest.Read(t, fork.export())} {
		if r.Session.ForkOf != "ses_0" {
			t.Errorf("in version 2, the fork is of %q", r.Session.ForkOf)
		}
	}
}
