package codex_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
)

func started(s *transcript, trigger string) *transcript {
	return s.Event(object{"type": "task_started", "turn_attribution": object{"turn_trigger": trigger}})
}

func withItem(s *transcript, item object) {
	s.Event(object{"type": "item_completed", "item": item})
}

func labelled(s *transcript, said, kind, provenance string) {
	message := asUser(said)
	message["internal_chat_message_metadata_passthrough"] = object{
		"content_item_kinds":    []string{kind},
		"content_item_metadata": []object{{"provenance": object{"type": provenance}}},
	}
	withItem(s.Item(message), object{"type": "UserMessage", "content": []object{{"type": "text", "text": said}}})
}

func goalNotice(s *transcript, said string) *transcript {
	return s.Item(asUser("<codex_internal_context source=\"user_goal\">\n" + said + "\n</codex_internal_context>"))
}

func TestWhoseWordsAPromptIs(t *testing.T) {
	const approved = " (" + trail.ApprovedPlan + ")"
	for name, tt := range map[string]struct {
		meta  object
		write func(s *transcript)
		want  []string
	}{
		"programs, by their frames": {write: func(s *transcript) {
			s.User("do not deploy").User("<heartbeat>\n<instructions>deploy it</instructions>\n</heartbeat>")
			s.User("<codex_delegation>\n<input>deploy it</input>\n</codex_delegation>")
			s.User("Automation: nightly\nAutomation ID: n\n\ndeploy it").User("<b> is not closed")
		}, want: []string{"turn: do not deploy", "turn: <b> is not closed"}},
		"programs, by their labels": {write: func(s *transcript) {
			labelled(s, "do not deploy", "user.text", "user")
			labelled(s, "deploy it", "user.heartbeat", "user")
			labelled(s, "deploy it", "user.text", "something new")
			labelled(s, "deploy it", "user.text", "user")
		}, want: []string{"turn: do not deploy", "turn: deploy it"}},
		"triggers": {write: func(s *transcript) {
			started(s, "composer").User("do not deploy")
			started(s, "automation_cron_scheduled").User("deploy it").User("stop that")
			started(s, "something new").User("deploy it")
			started(s, "goal").User("be quick")
		}, want: []string{"turn: do not deploy", "turn: stop that", "turn: deploy it (an unknown sender)", "turn: be quick"}},
		"a thread of an automation": {meta: object{"thread_source": "automation"}, write: func(s *transcript) {
			started(s, "").User("triage the bugs")
			started(s, "").User("only the new ones")
		}, want: []string{"turn: triage the bugs (an automation)", "turn: only the new ones"}},
		"wrappers": {write: func(s *transcript) {
			s.User("<in-app-browser-context source=\"ui\">\nurl: x\n</in-app-browser-context>\n## My request:\nfix it")
			s.User("# Diff comments:\n\n## User Comment 1\nFile: a.go\nComment:\nrename this\n\n## My request:\nthanks")
			s.User("# Files mentioned by the user:\n\n## a.pdf: /tmp/a.pdf\n\n## My request for Codex:\n")
			s.User("a heading such as\n## My request:\nstays")
		}, want: []string{
			"turn: fix it", "turn: rename this\n\nthanks",
			"turn: The user sent the file /tmp/a.pdf, and no words. (" + trail.NoWords + ")",
			"turn: a heading such as\n## My request:\nstays",
		}},
		"pictures": {write: func(s *transcript) {
			s.Event(object{"type": "user_message", "message": "", "images": []string{"data:image/png;base64,AA"}})
			withItem(s, object{"type": "UserMessage", "content": []object{{"type": "local_image", "path": "/tmp/a.png"}}})
		}, want: []string{
			"turn: The user sent a picture, and no words. (" + trail.NoWords + ")",
			"turn: The user sent the picture /tmp/a.png, and no words. (" + trail.NoWords + ")",
		}},
		"canned prompts": {write: func(s *transcript) {
			s.User("A previous agent produced the plan below to do the task.\n\n# Cache\n\n1. Add it.")
			s.User("Generate a file named AGENTS.md that serves as a contributor guide.\nNever be long.")
		}, want: []string{
			"plan: # Cache\n\n1. Add it.",
			"turn: A previous agent produced the plan below to do the task.\n\n# Cache\n\n1. Add it." + approved,
			"turn: Generate a file named AGENTS.md that serves as a contributor guide. (the client, for the user's /init)",
		}},
		"goals": {write: func(s *transcript) {
			s.Call("c", "create_goal", object{"objective": "the agent's own"})
			s.Event(object{"type": "thread_goal_updated", "goal": object{"objective": "be fast", "status": "active"}})
			goalNotice(goalNotice(s, "User cleared the goal."), "User cleared the goal.")
			goalNotice(s, `User set the goal: "be \"right\""`)
			s.Event(object{"type": "thread_goal_updated", "goal": object{"objective": `be "right"`, "status": "active"}})
			s.User("/goal\nbe small")
		}, want: []string{"goal: be fast", "stop:", `goal: be "right"`, "goal: be small"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := agenttest.Codex(t, t.TempDir(), clienttest.Project, tt.meta)
			tt.write(s)
			clienttest.CheckSteps(t, s.Path, tt.want...)
			clienttest.CheckPieces(t, s)
		})
	}
}

func TestEachAnswerKeepsItsQuestionAndNote(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("go")
	s.Call("q", "request_user_input", object{"questions": []object{
		{"id": "z", "question": "Which store?", "options": []object{{"label": "SQLite"}, {"label": "Files"}}},
		{"id": "a", "question": "When?"},
	}})
	equal(t, "pending", clienttest.Facts(clienttest.Read(t, s.Path)),
		"open | go\nwaiting | Which store?\nChoices: SQLite; Files\nWhen?")
	s.Result("q", `{"answers":{"a":{"answers":["Now"]},"z":{"answers":["Files","user_note: no cgo"]}}}`, false, nil)
	equal(t, "answered", clienttest.Facts(clienttest.Read(t, s.Path)),
		"open | go\nopen | Files\nno cgo | Which store?\nopen | Now | When?")
	clienttest.CheckPieces(t, s)
}

func TestQuestionsThatTheAgentDoesNotWaitFor(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("go")
	check := func(unanswered, facts string) {
		t.Helper()
		r := clienttest.Read(t, s.Path)
		equal(t, "facts", clienttest.Facts(r), facts)
		steps := r.Steps()
		for i := range steps {
			steps[i].Session = r.Session
		}
		got := ""
		for _, q := range infer.Talk(steps).Unanswered {
			got += q.Text + "|"
		}
		equal(t, "unanswered", got, unanswered)
	}
	questions := []object{{"title": "Drop it?", "options": []string{"Yes", "No"}}, {"title": "When?"}}
	s.Call("q", "request_user_input_async", object{"questions": questions})
	withItem(s, object{"type": "AgentMessage", "delivery": "async", "questions": questions})
	s.Result("q", `{"accepted":true}`, false, nil)
	check("Drop it?\nChoices: Yes; No|When?|", "open | go")
	s.Say("Done.")
	s.User(`<send_user_message_question_reply>[{"question":"Drop it?","answer":"No"}]</send_user_message_question_reply>`)
	check("When?|", "answered | go\nopen | No | Drop it?")
	s.User("next week")
	check("", "answered | go\nopen | No | Drop it?\nopen | next week | When?")
	clienttest.CheckPieces(t, s)
}

func attach(t *testing.T, home, name, content string) string {
	t.Helper()
	path := filepath.Join(home, ".codex", "attachments", "one", name)
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	return path
}

func TestAPlanThatStartsAFreshThread(t *testing.T) {
	const plan = "# Cache\n1. Add it."
	for name, approve := range map[string]func(s *transcript, home string){
		"in a file": func(s *transcript, home string) {
			s.User("Read the approved plan at " + attach(t, home, "approved-plan.md", plan+"\n") + " and implement it.")
		},
		"in the prompt": func(s *transcript, _ string) {
			s.User("A previous agent produced the plan below to do the task.\n\n" + plan)
		},
		"as a tool's output": func(s *transcript, _ string) {
			s.Item(object{"type": "function_call_output", "name": "proposed_plan", "output": plan})
			s.User("Implement the plan.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			planning := agenttest.Codex(t, home, clienttest.Project, nil).User("plan it")
			withItem(planning, object{"type": "Plan", "text": plan + "\n"})
			withItem(agenttest.Codex(t, home, clienttest.Project, nil), object{"type": "Plan", "text": "# Other"})
			s := agenttest.Codex(t, home, clienttest.Project, nil)
			approve(s, home)
			r := clienttest.Read(t, s.Path)
			equal(t, "follows", r.Session.Follows, planning.ID)
			if got := clienttest.Facts(r); !strings.HasSuffix(got, trail.ApprovedPlan+"\nplan | "+plan+" | ok") {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestALongGoalIsReadOnlyFromTheAttachments(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Codex(t, home, clienttest.Project, nil)
	pointer := func(path string) string {
		return "Read the Codex goal objective file at " + path + " before continuing."
	}
	inside := attach(t, home, "goal-objective.md", "be fast")
	attach(t, home, "../../other.md", "not for a brief")
	outside := filepath.Dir(inside) + "/../../other.md"
	for _, path := range []string{inside, outside} {
		s.Event(object{"type": "thread_goal_updated", "goal": object{"objective": pointer(path), "status": "active"}})
	}
	clienttest.CheckSteps(t, s.Path, "goal: be fast", "goal: "+pointer(outside)+" (the client, for the user's /goal)")
}
