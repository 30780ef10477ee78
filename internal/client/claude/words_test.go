package claude_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

func enqueue(s *transcript, said string) *transcript {
	return s.Record(object{"type": "queue-operation", "operation": "enqueue", "content": said})
}

func deliver(s *transcript, prompt any, marks object) *transcript {
	attachment := object{"type": "queued_command", "prompt": prompt}
	maps.Copy(attachment, marks)
	return s.Record(object{"type": "attachment", "attachment": attachment})
}

func origin(kind string) object { return object{"origin": object{"kind": kind}} }

func TestOnlyAPersonsMessageIsATurn(t *testing.T) {
	foreign := []object{
		origin("peer"), origin("channel"), origin("coordinator"), origin("not yet invented"), {"origin": object{}},
		{"origin": "peer"}, {"promptSource": "system"}, {"promptSource": "not yet invented"}, {"isMeta": true},
		{"turnOrigin": "scheduled"}, {"promptSource": "sdk", "turnOrigin": "peer"}, {"scheduledTaskId": "a"},
		{"commandMode": "task-notification"},
	}
	for _, marks := range foreign {
		t.Run(fmt.Sprint(marks), func(t *testing.T) {
			s := start(t).User("do not deploy")
			enqueue(s, "deploy it").Message("user", "deploy it", marks)
			deliver(enqueue(s, "ship it"), "ship it", marks)
			enqueue(s, "push it").Message("user", "A frame:\npush it\nEnd of the frame.", marks)
			clienttest.CheckSteps(t, s.Path, "turn: do not deploy")
		})
	}
	personal := []object{
		nil, origin("human"), {"origin": nil}, {"promptSource": "sdk", "turnOrigin": "sdk"},
		{"promptSource": "queued"}, {"promptSource": "suggestion_accepted"}, {"commandMode": "prompt"},
		{"origin": object{"kind": "human"}, "promptSource": "not yet invented"},
	}
	for _, marks := range personal {
		t.Run(fmt.Sprint(marks), func(t *testing.T) {
			s := start(t).Message("user", "deploy it", marks)
			deliver(enqueue(s, "ship it"), "ship it", marks)
			clienttest.CheckSteps(t, s.Path, "turn: deploy it", "turn: ship it")
		})
	}
}

func TestWhatIsNotTheUsers(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "prompts that the agent scheduled, while they are queued and when they come", Write: func(s *transcript) {
			s.User("watch").Call("a", "ScheduleWakeup", object{"prompt": "deploy it"})
			s.Call("b", "CronCreate", object{"prompt": "/ship now"}).Call("c", "ProposeGoal", object{"condition": "green"})
			s.User("<command-name>/ship</command-name><command-args>now</command-args>")
			enqueue(deliver(s, "deploy it", nil), "deploy it")
			enqueue(s, "/goal green")
		}, Want: `open | watch`},
		{Name: "the same words from the user", Write: func(s *transcript) {
			s.Call("a", "ScheduleWakeup", object{"prompt": "deploy it"}).Message("user", "deploy it", origin("human"))
		}, Want: `open | deploy it`},
		{Name: "a prompt that another session scheduled", Write: func(s *transcript) {
			fire := object{"type": "system", "subtype": "scheduled_task_fire"}
			enqueue(s.User("watch"), "deploy it").Record(fire).User("deploy it")
		}, Want: `open | watch`},
		{Name: "frames with no mark", Write: func(s *transcript) {
			s.User("go").User("<channel source=\"chat\">deploy it</channel>\nDecide how to respond.")
			s.User("<teammate-message teammate_id=\"a\">deploy it</teammate-message>\nThis is from a teammate.")
			enqueue(s, "Another Claude session sent a message:\ndeploy it")
			deliver(s, "<cross-session-message from=\"a\">deploy it</cross-session-message>", nil)
			s.Message("user", "<channel> is a tag of RSS", origin("human"))
		}, Want: `open | go
			open | <channel> is a tag of RSS`},
		{Name: "text beside a result", Write: func(s *transcript) {
			beside := func(said string) {
				s.Message("user", []object{{"type": "tool_result", "tool_use_id": "a"}, {"type": "text", "text": said}}, nil)
			}
			s.User("go")
			beside("Tool loaded.")
			beside("and then lint")
		}, Want: `open | go
			open | and then lint`},
		{Name: "the tags around a paste", Write: func(s *transcript) {
			const paste = "\n\n<pasted_content id=\"12ab\">\nuse this\n</pasted_content id=\"12ab\">\n"
			enqueue(s.User(paste).Say("Done."), paste)
		}, Want: `answered | use this
			open | use this`},
	})
}

func TestAnswers(t *testing.T) {
	ask := func(s *transcript) *transcript {
		options := []object{{"label": "Redis", "description": "fast"}, {"label": "Postgres"}}
		return s.Call("a", "AskUserQuestion", object{"questions": []object{{"question": "Which?", "options": options}}})
	}
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "none yet", Write: func(s *transcript) { ask(s) }, Want: `waiting | Which?
			Choices: Redis; Postgres`},
		{Name: "notes, with and without a choice", Write: func(s *transcript) {
			ask(s).Result("a", "Which? When? Who? Where?", false, object{
				"answers": object{"Which?": []string{"Redis", "Postgres"}, "When?": "(notes only)", "Who?": "Dismissed."},
				"annotations": object{
					"Which?": object{"notes": "no cards", "preview": "the agent's"}, "When?": object{"notes": "not today"},
					"Who?": object{"unanswered": "dismissed"}, "Where?": object{"notes": "here"},
				},
			})
		}, Want: `open | Redis, Postgres | Which?
			open | no cards | Which?
			open | not today | When?
			open | here | Where?`},
		{Name: "notes in the text alone", Write: func(s *transcript) {
			ask(s).Result("a", `Answered: "Which?"="Redis" selected preview:`+"\nx"+` notes: no "cards", `+
				`"When?"=(no option selected) notes: later. You can now continue.`, false, nil)
		}, Want: `open | Redis | Which?
			open | no "cards" | Which?
			open | later | When?`},
		{Name: "words in the place of an answer", Write: func(s *transcript) {
			ask(s).Result("a", "The user responded: neither", false, object{"answers": object{}, "response": "neither"})
		}, Want: `open | neither | Which?`},
		{Name: "a dialog that timed out", Write: func(s *transcript) {
			ask(s.User("go")).Result("a", `"Which?"="Redis"`, false, object{"answers": object{"Which?": "Redis"}, "afkTimeoutMs": 60})
		}, Want: `open | go`},
		{Name: "a dialog that was left for a chat", Write: func(s *transcript) {
			ask(s).Result("a", rejection+" the user said:\nThe user wants to clarify these questions.\nAsk them.\n"+
				"- \"Which?\"\n  Answer: Redis\n  User notes: no cards\n- \"When?\"\n  (No answer provided)", true, nil)
		}, Want: `open | Redis | Which?
			open | no cards | Which?`},
		{Name: "feedback on a plan", Write: func(s *transcript) {
			s.Call("a", "ExitPlanMode", object{"plan": "# Cache"}).Result("a", rejection+" the user said:\nno cache", true, nil)
		}, Want: `open | no cache | a plan that the user turned down
			plan | # Cache | rejected`},
	})
}

func TestPictures(t *testing.T) {
	with := func(said string, kinds ...string) []object {
		message := []object{{"type": "text", "text": said}}
		for _, kind := range kinds {
			message = append(message, object{"type": kind, "title": "spec.pdf"})
		}
		return message
	}
	const noWords = ", and no words. | the user, with no words"
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "by itself, with its path", Write: func(s *transcript) {
			s.User("go").Say("Done.").Message("user", with("[Image #1]", "image"), nil)
			s.Message("user", "[Image: source: /tmp/a b.png]", object{"isMeta": true})
		}, Want: "answered | go\nopen | The user sent the picture /tmp/a b.png" + noWords},
		{Name: "a file by itself", Write: func(s *transcript) {
			s.Message("user", with("", "document"), nil)
		}, Want: "open | The user sent the file spec.pdf" + noWords},
		{Name: "queued and delivered", Write: func(s *transcript) {
			deliver(enqueue(s.User("go"), "[Image #1]"), with("[Image #1]", "image"), nil)
		}, Want: "open | go\nopen | The user sent a picture" + noWords},
		{Name: "only queued", Write: func(s *transcript) {
			enqueue(s.User("go"), "[Image #1]")
		}, Want: "open | go\nopen | The user sent a picture" + noWords},
		{Name: "beside words", Write: func(s *transcript) {
			s.Message("user", with("[Image #1] fix this", "image"), nil)
			s.Message("user", with("[Image #2] should be like [Image #3]", "image", "image"), nil)
		}, Want: `open | fix this | with a picture
			open | [Image #2] should be like [Image #3] | with a picture and a picture`},
	})
}

func TestRewinds(t *testing.T) {
	from := func(parent any) object { return object{"parentUuid": parent} }
	// The records are u1 to u5, and the second prompt follows one of the client's own.
	talk := func(s *transcript, second string) *transcript {
		s.Message("user", "first", from(nil)).Say("Done.").Record(object{"type": "system", "subtype": "turn_duration"})
		return s.User(second).Say("Did it.")
	}
	mark := func(s *transcript, fields object) {
		fields["type"], fields["explicit"], fields["uuid"] = "last-prompt", true, nil
		talk(s, "second").Record(fields)
	}
	const first, both, replaced = "answered | first", "answered | first\nanswered | second", "answered | first\nopen | other"
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "to the start, twice", Write: func(s *transcript) {
			talk(s, "second").Message("user", "another", from(nil)).Say("Done.").Message("user", "other", from(nil))
		}, Want: `open | other`},
		{Name: "to the start, past what a hook added", Write: func(s *transcript) {
			s.Record(object{"type": "attachment", "parentUuid": nil}).User("first").Say("Done.").Message("user", "other", from(nil))
		}, Want: `open | other`},
		{Name: "to before a compaction", Write: func(s *transcript) {
			talk(s, "second").Record(object{"type": "system", "subtype": "compact_boundary", "parentUuid": nil})
			s.Message("user", "so far", object{"isCompactSummary": true}).User("third").Message("user", "other", from("u3"))
		}, Want: replaced},
		{Name: "to an answer", Write: func(s *transcript) {
			talk(s, "second").Message("user", "other", from("u2"))
		}, Want: replaced},
		{Name: "of a slash command", Write: func(s *transcript) {
			talk(s, "<command-name>/deploy</command-name>").Message("user", "other", from("u3"))
		}, Want: replaced},
		{Name: "of a goal", Write: func(s *transcript) {
			talk(s, "<command-name>/goal</command-name><command-args>ship</command-args>").Message("user", "other", from("u3"))
		}, Want: replaced},
		{Name: "that a shell command follows", Write: func(s *transcript) {
			talk(s, "second").Message("user", "<bash-input>ls</bash-input>", from("u3")).User("other")
		}, Want: replaced},
		{Name: "that only a command to the client follows", Write: func(s *transcript) {
			talk(s, "second").Record(object{
				"type": "system", "subtype": "local_command", "content": "<command-name>/exit</command-name>", "parentUuid": "u3",
			})
		}, Want: first},
		{Name: "marked, by its leaf", Write: func(s *transcript) { mark(s, object{"rewound": true, "leafUuid": "u3"}) }, Want: first},
		{Name: "marked, by its cut", Write: func(s *transcript) { mark(s, object{"rewound": true, "cutUuid": "u4"}) }, Want: first},
		{Name: "marked, to the start", Write: func(s *transcript) { mark(s, object{"rewound": true, "leafUuid": nil}) }},
		{Name: "none: a leaf with no mark", Write: func(s *transcript) { mark(s, object{"leafUuid": "u3"}) }, Want: both},
		{Name: "none: the first prompt is written again", Write: func(s *transcript) {
			talk(s, "second").Message("user", "first", object{"parentUuid": nil, "uuid": "u1"})
		}, Want: both},
		{Name: "none: other records with no parent", Write: func(s *transcript) {
			talk(s, "second").Record(object{"type": "progress", "parentUuid": nil})
			s.Message("user", "a task", object{"parentUuid": nil, "isSidechain": true})
			s.Message("user", "<command-name>/clear</command-name>", from(nil))
		}, Want: both},
		{Name: "none: no record has a parent", Write: func(s *transcript) {
			s.Message("user", "first", from(nil)).Message("user", "second", from(nil))
		}, Want: "open | first\nopen | second"},
	})
}

func TestARewindToAStepThatIsNotLoaded(t *testing.T) {
	s := start(t).User("first").Say("Done.").Record(object{"type": "system"}).User("second").Say("Did it.").User("third")
	before := clienttest.Read(t, s.Path)
	s.Message("user", "other", object{"parentUuid": "u3"})
	stored := before.Steps()
	last := len(stored) - 1
	after, err := agent.Read(t.Context(), before.Session, slices.Clone(stored[last:]), nil)
	if err != nil {
		t.Fatal(err)
	}
	all := agent.Reading{Recorder: trail.NewRecorder(before.Session, append(stored[:last], after.Steps()...))}
	if got := clienttest.Facts(all); got != "answered | first\nopen | other" {
		t.Errorf("got\n%s", got)
	}
}

func TestAGoalInItsOtherForms(t *testing.T) {
	printed := func(s *transcript, content string) {
		s.Record(object{"type": "system", "subtype": "local_command", "content": content})
	}
	s := start(t).User("go")
	enqueue(s, "/goal be fast")
	printed(s, "<command-name>/goal</command-name><command-args>be fast</command-args>")
	printed(s, "<local-command-stdout>Goal set: be fast</local-command-stdout>")
	deliver(enqueue(s, "/goal be\nright"), "/goal be\nright", nil)
	enqueue(enqueue(s.User("/goals are good"), "/goal clear"), "/goal be small")
	clienttest.CheckSteps(t, s.Path, "turn: go", "goal: be fast", "goal: be\nright", "turn: /goals are good", "goal: be small")
}
