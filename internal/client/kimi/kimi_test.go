package kimi_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func start(t *testing.T) *transcript { return agenttest.Kimi(t, t.TempDir(), clienttest.Project) }

func inUsersRole(s *transcript, origin object, texts ...string) *transcript {
	var parts []object
	for _, text := range texts {
		parts = append(parts, object{"type": "text", "text": text})
	}
	message := object{"role": "user", "content": parts, "origin": origin}
	return s.Record(object{"type": "context.append_message", "message": message})
}

func TestTheUsersWords(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "messages of other origins, and skills", Write: func(s *transcript) {
			for _, kind := range []string{"injection", "hook_result", "task", "cron_job", "system_trigger", "unheard_of"} {
				inUsersRole(s, object{"kind": kind}, "never test")
			}
			skill := object{"kind": "skill_activation", "trigger": "user-slash", "skillName": "review", "skillArgs": "cart"}
			inUsersRole(s, skill, "never test").Say("Fine.")
			inUsersRole(s, object{"kind": "user", "skillActivations": []object{{}}}, "never test", "use $lint here")
		}, Want: `answered | /review cart
			open | use $lint here`},
		{Name: "undoing counts prompts, and not what was said in a turn", Write: func(s *transcript) {
			s.User("first").Say("Done.").User("use redis").Edit("cache.go")
			inUsersRole(s, object{"kind": "user", "inTurn": true}, "and quickly").Say("Cached.")
			s.User("flush it").Say("Flushed.").Record(object{"type": "context.undo", "count": 2})
			s.User("use memcached").Say("Done.").Record(object{"type": "context.undo", "count": 1}).User("use an index")
		}, Want: `answered | first
			open | use an index
			edited | cache.go`},
	})

	s := start(t).Record(object{"type": "goal.create", "objective": "green"}).User("green")
	s.Call("q", "AskUserQuestion", object{"questions": []object{{"question": "Which?"}}})
	s.Result("q", `{"answers":{"Which?":"B"}}`, false, nil).Call("c", "Bash", object{"command": "git push"})
	s.Result("c", `Tool "Bash" was not run because the user rejected the approval request. Reason: not yet`, true, nil)
	inUsersRole(s, object{"kind": "shell_command", "phase": "input"}, "<bash-input>\nmake &amp;&amp; ls\n</bash-input>")
	clienttest.CheckSteps(t, s.Path, "goal: green", "question: Which?", "turn: B", "command: git push", "turn: not yet",
		"command: make && ls (run by the user)")
}

func TestTheAgentsWork(t *testing.T) {
	clienttest.Traps(t, start, []clienttest.Trap{
		{Name: "commands", Write: func(s *transcript) {
			s.Run("go test ./...", 1, "boom")
			s.Call("a", "Bash", object{"command": "npm test"}).Result("a", "Interrupted by user", true, nil)
			s.Call("b", "Bash", object{"command": "go vet ./..."}).Result("b", "task_id: bash-1\nstatus: running", false, nil)
			s.Record(object{"type": "task.terminated", "info": object{"taskId": "bash-1", "exitCode": 0}})
		}, Want: `failed | go test ./...
			ok | go vet ./...
			unknown | npm test`},
		{Name: "todos, which may be only asked for, and a limit", Write: func(s *transcript) {
			todos := []object{{"title": "measure", "status": "done"}, {"title": "add the index", "status": "pending"}}
			s.User("go").Call("a", "TodoList", object{"todos": todos}).Result("a", "", false, nil)
			s.Call("b", "TodoList", object{}).Result("b", "", false, nil).Limit()
		}, Want: `open | go
			stop | limit
			todo | add the index`},
		{Name: "a plan", Write: func(s *transcript) {
			s.User("go").Call("a", "ExitPlanMode", object{}).Result("a", "Exited plan mode.\n## Approved Plan:\nIndex it.", false, nil)
		}, Want: `open | go
			plan | Index it. | ok`},
	})

	s := start(t).User("go")
	usage := object{"inputOther": 4, "inputCacheRead": 200, "inputCacheCreation": 30}
	s.Record(object{"type": "context.append_loop_event", "event": object{"type": "step.end", "usage": usage}})
	clienttest.CheckUsage(t, s.Path, trail.Usage{Tokens: 234})
	clienttest.CheckCompacted(t, s.Record(object{"type": "context.apply_compaction", "summary": "so far"}).Path, "so far")
}

func TestSubagentsWhoseLogsHaveOneName(t *testing.T) {
	s := start(t).User("go").Call("a", "Agent", object{"description": "look"})
	s.Result("a", "agent_id: agent-0\nstatus: completed\n\n[summary]\nFound.", false, nil)
	agenttest.KimiAgent(s, "agent-0").User("its assignment").Edit("cart.go")
	agenttest.KimiAgent(s, "agent-1").Edit("tax.go")
	clienttest.CheckReport(t, s.Path, trail.OK, "Found.")
	clienttest.CheckSubagentFiles(t, s.Path, "cart.go", "tax.go")
}

const config = "home/.kimi-code/config.toml"

func TestItsHooksLeaveTheUsersOwnAlone(t *testing.T) {
	const own = "# mine\r\n[[hooks]]\r\nevent = \"Stop\" # ring\r\ncommand = \"bell\"\r\n\r\n[models.m]\r\nmodel = \"m\"\r\n"
	w := clienttest.NewWorld(t, config, own)
	w.Init("--user", "kimi")
	w.Expect("shop", "kimi")
	const later = "\r\n# added later\r\n[thinking]\r\nenabled = true\r\n"
	w.Write(config, w.Read(config)+later)
	w.Init("--user", "--remove")
	if got := w.Read(config); got != own+later {
		t.Errorf("left %q", got)
	}
}

func TestHooksInAListAreRefused(t *testing.T) {
	const own = "hooks = [{ event = \"Stop\", command = \"bell\" }]\n"
	w := clienttest.NewWorld(t, config, own)
	var refusals string
	for _, change := range w.Init("--user", "kimi").Changes {
		if change.Err != nil {
			refusals += change.Err.Error()
		}
	}
	if got := w.Read(config); got != own || !strings.Contains(refusals, "[[hooks]]") {
		t.Errorf("the file is %q, and init says %q", got, refusals)
	}
}

func TestAProjectsSetupPointsToTheUsersHooks(t *testing.T) {
	w := clienttest.NewWorld(t)
	w.Init("kimi")
	w.Expect("shop", "kimi", "baton init --user kimi")
	w.Init("--user", "kimi")
	w.Expect("shop", "kimi")
}
