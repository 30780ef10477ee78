package codex_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

type (
	object     = agenttest.Object
	transcript = agenttest.Transcript
)

func asUser(text string) object {
	return object{"type": "message", "role": "user", "content": []object{{"text": text}}}
}

func completed(item object) object { return object{"type": "item_completed", "item": item} }

func script(printed ...string) []object {
	parts := []object{{"text": "Script completed\nWall time 0.1 seconds\nOutput:\n"}}
	for _, text := range printed {
		parts = append(parts, object{"text": text})
	}
	return parts
}

func TestCodex(t *testing.T) {
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Codex(t, t.TempDir(), clienttest.Project, nil) }, []clienttest.Trap{
		{Name: "messages twice, among the client's own", Write: func(s *transcript) {
			s.Item(asUser("# AGENTS.md instructions for x")).Item(asUser("<environment_context>x</environment_context>")).Item(asUser("new boilerplate"))
			s.User("# Context from my IDE setup:\n## Open tabs\n## My request for Codex:\nfix it").Say("Fixed.").Item(asUser("more boilerplate"))
			s.Record(object{"type": "compacted", "payload": object{"message": "", "replacement_history": []object{asUser("old")}}})
		}, Want: `answered | fix it`},
		{Name: "a limit that an ordinary ending follows", Write: func(s *transcript) {
			s.User("one").Say("Did one.").User("two").Limit()
		}, Want: `answered | one
			open | two
			stop | limit`},
		{Name: "an abort, a retry and a rollback", Write: func(s *transcript) {
			s.User("one").Event(object{"type": "turn_aborted", "reason": "interrupted"}).User("retry").Say("Done.")
			s.User("a mistake").Say("Done too.").Event(object{"type": "thread_rolled_back", "num_turns": 1})
		}, Want: `answered | one
			answered | retry`},
		{Name: "commentary is no answer", Write: func(s *transcript) {
			s.User("one").Event(object{"type": "agent_message", "message": "Looking.", "phase": "commentary"})
		}, Want: `open | one`},
		{Name: "three shell tools", Write: func(s *transcript) {
			s.Call("a", "shell_command", object{"command": "pnpm lint"}).Event(object{"type": "exec_command_end", "call_id": "a", "exit_code": 2}).Result("a", "cut", false, nil)
			s.Call("b", "shell", object{"command": []string{"bash", "-lc", "pnpm build"}}).Result("b", `{"output":"","metadata":{"exit_code":0}}`, false, nil)
			s.Run("pnpm test", 1, "Process exited with code 0\n3 failing")
		}, Want: `failed | pnpm test
			failed | pnpm lint
			ok | pnpm build`},
		{Name: "an exit status that comes later", Write: func(s *transcript) {
			s.Call("a", "exec_command", object{"cmd": "cargo test"}).Result("a", "Process running with session ID 7\nOutput:\n", false, nil)
			s.Call("b", "write_stdin", object{"session_id": 7}).Result("b", "Process running with session ID 7\nOutput:\n", false, nil)
			s.Call("c", "write_stdin", object{"session_id": 7}).Result("c", "Process exited with code 101\nOutput:\n", false, nil)
		}, Want: `failed | cargo test`},
		{Name: "commands in JavaScript", Write: func(s *transcript) {
			s.Call("a", "exec", `const r = await tools.exec_command({cmd:"pnpm test \"x\""}); text(JSON.stringify(r));`).Result("a", script(`{"exit_code":1,"output":""}`), false, nil)
			s.Call("b", "exec", `const r = await tools.exec_command({cmd: 'pnpm lint'}); text(r.output);`).Result("b", script("linting"), false, nil)
			s.Call("c", "exec", "const p = `*** Begin Patch\n*** Add File: a.ts\n*** End Patch`; await tools.apply_patch(p);\n"+
				`await tools.update_plan({plan:[{step:"A",status:"completed"},{"step":"B","status":"pending"}]})`).Result("c", script(), false, nil)
		}, Want: `failed | pnpm test "x"
			unknown | pnpm lint
			todo | B
			edited | a.ts`},
		{Name: "items beside the JavaScript", Write: func(s *transcript) {
			s.Event(completed(object{"type": "UserMessage", "content": []object{{"text": "go"}}}))
			s.Call("a", "exec", `text((await tools.exec_command({cmd:"make test"})).output)`)
			s.Event(completed(object{"type": "CommandExecution", "id": "x", "command": []string{"/bin/bash", "-lc", "make test"}, "cwd": "file://" + clienttest.Project, "exit_code": 3}))
			s.Event(completed(object{"type": "FileChange", "id": "y", "status": "completed", "changes": object{clienttest.Project + "/a.go": object{"type": "update", "move_path": clienttest.Project + "/b.go"}}}))
			s.Result("a", script("fine"), false, nil).Event(completed(object{"type": "HookPrompt"}))
			s.Event(object{"type": "task_complete", "error": object{"message": "no more", "codex_error_info": "usage_limit_exceeded"}})
		}, Want: `open | go
			stop | limit
			failed | make test
			edited | b.go
			removed | a.go`},
		{Name: "a failed patch", Write: func(s *transcript) {
			s.Call("a", "apply_patch", "*** Begin Patch\n*** Update File: never.go\n").Result("a", "apply_patch verification failed", false, nil)
			s.Edit(clienttest.Project + "/a.go").Edit("a.go")
		}, Want: `edited | a.go`},
		{Name: "a finished plan over red tests", Write: func(s *transcript) {
			s.Run("pnpm test", 1, "3 failing").Call("a", "update_plan", object{"plan": []object{{"step": "Test", "status": "completed"}}})
		}, Want: `failed | pnpm test`},
		{Name: "failures that mean little", Write: func(s *transcript) {
			s.Run("rg nothing", 1, "").Run("go get x", 1, "dial tcp: lookup x: no such host")
		}, Want: `blocked | go get x`},
		{Name: "the user's own run", Write: func(s *transcript) {
			s.Run("go test ./ssh", 0, "--- SKIP: TestSSH\nok").User("$ go test ./ssh\n--- FAIL: TestSSH")
		}, Want: `open | $ go test ./ssh
			--- FAIL: TestSSH
			failed | go test ./ssh | pasted by the user`},
		{Name: "subagents", Write: func(s *transcript) {
			for _, id := range []string{"a", "b", "c"} {
				s.Call(id, "spawn_agent", object{"message": "Review " + id}).Result(id, `{"agent_id":"`+id+`"}`, false, nil)
			}
			s.Call("w", "wait_agent", object{}).Result("w", `{"status":{"a":{"completed":"Fine."},"c":"running"}}`, false, nil)
			s.Item(asUser(`<subagent_notification>{"agent_path":"b","status":{"errored":"quota"}}</subagent_notification>`))
		}, Want: `subagent | Review a | ok | Fine.
			subagent | Review b | failed | quota
			subagent | Review c | running`},
		{Name: "directives for the app after a question", Write: func(s *transcript) {
			s.User("push it").Say("Pushed. Shall I open a pull request?\n\n::git-push{cwd=\"/p\" branch=\"fix\"}\n")
			s.User("yes")
		}, Want: `answered | push it
			open | yes | Pushed. Shall I open a pull request?`},
		{Name: "a proposed plan", Write: func(s *transcript) {
			s.User("plan it").Say("Here.\n<proposed_plan>\n# Index\n</proposed_plan>").User("Implement the plan.")
		}, Want: `answered | plan it
			open | Implement the plan.

			# Index | the agent's plan, which the user approved
			plan | # Index | ok`},
		{Name: "the first format, with bare items", Write: func(s *transcript) {
			_ = os.Remove(s.Path)
			s.Record(object{"id": "x", "instructions": nil}).Raw(`{"record_type":"state"}` + "\n")
			s.Record(asUser("<environment_context><cwd>" + clienttest.Project + "</cwd></environment_context>")).Record(asUser("fix it"))
			s.Record(object{"type": "function_call", "name": "shell", "call_id": "a", "arguments": `{"command":["apply_patch","*** Update File: a.go"]}`})
			s.Record(object{"type": "function_call_output", "call_id": "a", "output": `{"output":"Success","metadata":{"exit_code":0}}`})
		}, Want: `open | fix it
			edited | a.go`},
	})
}

func TestCodexFork(t *testing.T) {
	home := t.TempDir()
	parent := agenttest.Codex(t, home, clienttest.Project, nil).User("go").Call("a", "spawn_agent", object{"message": "Fix"})
	fork := agenttest.Codex(t, home, clienttest.Project, object{
		"id": "019d7e36-577c-7000", "forked_from_id": parent.ID, "source": object{"subagent": object{"thread_spawn": object{"parent_thread_id": parent.ID}}},
	})
	fork.Record(object{"type": "session_meta", "payload": object{"id": parent.ID, "source": "cli"}})
	fork.Event(object{"type": "task_started", "turn_id": "019d7d08-0000-7000"}).User("go").Edit("inherited.go")
	fork.Call("p", "update_plan", object{"plan": []object{{"step": "The parent's", "status": "pending"}}}).Say("Started.")
	fork.Event(object{"type": "task_started", "turn_id": "019d7e36-57aa-7000"}).User("Fix").Edit("own.go")

	if got, want := clienttest.Facts(clienttest.Read(t, parent.Path)), "open | go\nsubagent | Fix\nedited | own.go"; got != want {
		t.Errorf("the parent:\n%s\nwant\n%s", got, want)
	}
	r := clienttest.Read(t, fork.Path)
	if got, want := clienttest.Facts(r), "answered | go\nopen | Fix | the parent agent\nedited | inherited.go own.go"; got != want || r.Session.Role != trail.Delegated {
		t.Errorf("the fork, a %q session:\n%s\nwant\n%s", r.Session.Role, got, want)
	}
}

func TestCodexOutsideActions(t *testing.T) {
	call := func(s *transcript, id, tool string) *transcript {
		return s.Item(object{"type": "function_call", "call_id": id, "namespace": "mcp__mail", "name": tool, "arguments": `{"to":"` + id + `"}`})
	}
	end := func(s *transcript, id, status string) {
		s.Event(object{"type": "item_completed", "item": object{
			"type": "McpToolCall", "id": id, "server": "mail", "tool": "send", "arguments": object{"to": id}, "status": status,
		}})
	}
	clienttest.Traps(t, func(t *testing.T) *transcript { return agenttest.Codex(t, t.TempDir(), clienttest.Project, nil) }, []clienttest.Trap{
		{Name: "a call that ended, one that failed, a read, and one with no result", Write: func(s *transcript) {
			end(call(s, "a", "send"), "a", "completed")
			end(call(s, "b", "send"), "b", "failed")
			call(call(s, "c", "list_threads"), "d", "send")
		}, Want: `done | mail.send {"to":"a"}
			outcome unknown | mail.send {"to":"d"}`},
	})
}

func TestCodexEventsKeepTheDelta(t *testing.T) {
	s := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("go")
	s.Call("e", "apply_patch", "*** Begin Patch\n*** Update File: a.go\n@@\n-a\n+b\n*** End Patch")
	changes := object{clienttest.Project + "/a.go": object{"type": "update"}}
	s.Event(object{"type": "patch_apply_end", "call_id": "e", "success": true, "changes": changes})
	if got := clienttest.LastDelta(t, s.Path); got != shell.Delta("a", "b") {
		t.Errorf("after an event with no diff: got %d", got)
	}

	changes = object{clienttest.Project + "/a.go": object{"type": "update", "unified_diff": "@@ -1 +1 @@\n-b\n+c\n"}}
	item := object{"type": "FileChange", "id": "f", "status": "completed", "changes": changes}
	s.Event(object{"type": "item_completed", "item": item})
	if got := clienttest.LastDelta(t, s.Path); got != shell.Delta("b", "c") {
		t.Errorf("of an event with no call: got %d", got)
	}
}

func TestCodexSubagentsOfSubagents(t *testing.T) {
	home := t.TempDir()
	childOf := func(parent *transcript, dir string) *transcript {
		spawn := object{"thread_spawn": object{"parent_thread_id": parent.ID}}
		return agenttest.Codex(t, home, dir, object{"source": object{"subagent": spawn}})
	}
	s := agenttest.Codex(t, home, clienttest.Project, nil).User("go")
	s.Call("x", "exec", "await tools.agents__spawn_agent(job)").Call("p", "apply_patch", "*** Update File: own.go")
	child := childOf(s, clienttest.Project)
	changes := object{clienttest.Project + "/child.go": object{"type": "add"}}
	item := object{"type": "FileChange", "id": "f", "status": "completed", "changes": changes}
	child.Event(object{"type": "item_completed", "item": item})
	grandchild := childOf(child, clienttest.Project+"/db").Edit("grandchild.go")
	childOf(agenttest.Codex(t, home, clienttest.Project, nil), clienttest.Project).Edit("another.go")
	clienttest.CheckSubagentFiles(t, s.Path, "child.go", "db/grandchild.go")

	move := func(s *transcript, dir string) {
		from := s.Path
		s.Path = filepath.Join(dir, filepath.Base(from))
		if err := os.Rename(from, s.Raw("").Path); err != nil {
			t.Fatal(err)
		}
	}
	move(child, filepath.Join(home, ".codex", "archived_sessions"))
	clienttest.CheckSubagentFiles(t, s.Path, "child.go", "db/grandchild.go")

	copies := t.TempDir()
	for _, thread := range []*transcript{s, child, grandchild} {
		move(thread, copies)
	}
	clienttest.CheckSubagentFiles(t, s.Path, "child.go", "db/grandchild.go")
}
