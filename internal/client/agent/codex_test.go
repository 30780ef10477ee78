package agent_test

import (
	"os"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/trail"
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
	testTraps(t, func(t *testing.T) *transcript { return agenttest.Codex(t, t.TempDir(), project, nil) }, []trap{
		{"messages twice, among the client's own", func(s *transcript) {
			s.Item(asUser("# AGENTS.md instructions for x")).Item(asUser("<environment_context>x</environment_context>")).Item(asUser("new boilerplate"))
			s.User("# Context from my IDE setup:\n## Open tabs\n## My request for Codex:\nfix it").Say("Fixed.").Item(asUser("more boilerplate"))
			s.Record(object{"type": "compacted", "payload": object{"message": "", "replacement_history": []object{asUser("old")}}})
		}, `answered | fix it`},
		{"a limit that an ordinary ending follows", func(s *transcript) {
			s.User("one").Say("Did one.").User("two").Limit()
		}, `answered | one
			open | two
			stop | limit`},
		{"an abort, a retry and a rollback", func(s *transcript) {
			s.User("one").Event(object{"type": "turn_aborted", "reason": "interrupted"}).User("retry").Say("Done.")
			s.User("a mistake").Say("Done too.").Event(object{"type": "thread_rolled_back", "num_turns": 1})
		}, `answered | one
			answered | retry`},
		{"commentary is no answer", func(s *transcript) {
			s.User("one").Event(object{"type": "agent_message", "message": "Looking.", "phase": "commentary"})
		}, `open | one`},
		{"three shell tools", func(s *transcript) {
			s.Call("a", "shell_command", object{"command": "pnpm lint"}).Event(object{"type": "exec_command_end", "call_id": "a", "exit_code": 2}).Result("a", "cut", false, nil)
			s.Call("b", "shell", object{"command": []string{"bash", "-lc", "pnpm build"}}).Result("b", `{"output":"","metadata":{"exit_code":0}}`, false, nil)
			s.Run("pnpm test", 1, "Process exited with code 0\n3 failing")
		}, `failed | pnpm test
			failed | pnpm lint
			ok | pnpm build`},
		{"an exit status that comes later", func(s *transcript) {
			s.Call("a", "exec_command", object{"cmd": "cargo test"}).Result("a", "Process running with session ID 7\nOutput:\n", false, nil)
			s.Call("b", "write_stdin", object{"session_id": 7}).Result("b", "Process running with session ID 7\nOutput:\n", false, nil)
			s.Call("c", "write_stdin", object{"session_id": 7}).Result("c", "Process exited with code 101\nOutput:\n", false, nil)
		}, `failed | cargo test`},
		{"commands in JavaScript", func(s *transcript) {
			s.Call("a", "exec", `const r = await tools.exec_command({cmd:"pnpm test \"x\""}); text(JSON.stringify(r));`).Result("a", script(`{"exit_code":1,"output":""}`), false, nil)
			s.Call("b", "exec", `const r = await tools.exec_command({cmd: 'pnpm lint'}); text(r.output);`).Result("b", script("linting"), false, nil)
			s.Call("c", "exec", "const p = `*** Begin Patch\n*** Add File: a.ts\n*** End Patch`; await tools.apply_patch(p);\n"+
				`await tools.update_plan({plan:[{step:"A",status:"completed"},{"step":"B","status":"pending"}]})`).Result("c", script(), false, nil)
		}, `failed | pnpm test "x"
			unknown | pnpm lint
			todo | B
			edited | a.ts`},
		{"items beside the JavaScript", func(s *transcript) {
			s.Event(completed(object{"type": "UserMessage", "content": []object{{"text": "go"}}}))
			s.Call("a", "exec", `text((await tools.exec_command({cmd:"make test"})).output)`)
			s.Event(completed(object{"type": "CommandExecution", "id": "x", "command": []string{"/bin/bash", "-lc", "make test"}, "cwd": "file://" + project, "exit_code": 3}))
			s.Event(completed(object{"type": "FileChange", "id": "y", "status": "completed", "changes": object{project + "/a.go": object{"type": "update", "move_path": project + "/b.go"}}}))
			s.Result("a", script("fine"), false, nil).Event(completed(object{"type": "HookPrompt"}))
			s.Event(object{"type": "task_complete", "error": object{"message": "no more", "codex_error_info": "usage_limit_exceeded"}})
		}, `open | go
			stop | limit
			failed | make test
			edited | b.go
			removed | a.go`},
		{"a failed patch", func(s *transcript) {
			s.Call("a", "apply_patch", "*** Begin Patch\n*** Update File: never.go\n").Result("a", "apply_patch verification failed", false, nil)
			s.Edit(project + "/a.go").Edit("a.go")
		}, `edited | a.go`},
		{"a finished plan over red tests", func(s *transcript) {
			s.Run("pnpm test", 1, "3 failing").Call("a", "update_plan", object{"plan": []object{{"step": "Test", "status": "completed"}}})
		}, `failed | pnpm test`},
		{"failures that mean little", func(s *transcript) {
			s.Run("rg nothing", 1, "").Run("go get x", 1, "dial tcp: lookup x: no such host")
		}, `blocked | go get x`},
		{"the user's own run", func(s *transcript) {
			s.Run("go test ./ssh", 0, "--- SKIP: TestSSH\nok").User("$ go test ./ssh\n--- FAIL: TestSSH")
		}, `open | $ go test ./ssh
			--- FAIL: TestSSH
			failed | go test ./ssh | pasted by the user`},
		{"subagents", func(s *transcript) {
			for _, id := range []string{"a", "b", "c"} {
				s.Call(id, "spawn_agent", object{"message": "Review " + id}).Result(id, `{"agent_id":"`+id+`"}`, false, nil)
			}
			s.Call("w", "wait_agent", object{}).Result("w", `{"status":{"a":{"completed":"Fine."},"c":"running"}}`, false, nil)
			s.Item(asUser(`<subagent_notification>{"agent_path":"b","status":{"errored":"quota"}}</subagent_notification>`))
		}, `subagent | Review a | ok | Fine.
			subagent | Review b | failed | quota
			subagent | Review c | running`},
		{"directives for the app after a question", func(s *transcript) {
			s.User("push it").Say("Pushed. Shall I open a pull request?\n\n::git-push{cwd=\"/p\" branch=\"fix\"}\n")
			s.User("yes")
		}, `answered | push it
			open | yes | Pushed. Shall I open a pull request?`},
		{"a proposed plan", func(s *transcript) {
			s.User("plan it").Say("Here.\n<proposed_plan>\n# Index\n</proposed_plan>").User("Implement the plan.")
		}, `answered | plan it
			open | Implement the plan.
			plan | # Index | ok`},
		{"the first format, with bare items", func(s *transcript) {
			_ = os.Remove(s.Path)
			s.Record(object{"id": "x", "instructions": nil}).Raw(`{"record_type":"state"}` + "\n")
			s.Record(asUser("<environment_context><cwd>" + project + "</cwd></environment_context>")).Record(asUser("fix it"))
			s.Record(object{"type": "function_call", "name": "shell", "call_id": "a", "arguments": `{"command":["apply_patch","*** Update File: a.go"]}`})
			s.Record(object{"type": "function_call_output", "call_id": "a", "output": `{"output":"Success","metadata":{"exit_code":0}}`})
		}, `open | fix it
			edited | a.go`},
	})
}

func TestCodexFork(t *testing.T) {
	home := t.TempDir()
	parent := agenttest.Codex(t, home, project, nil).User("go").Call("a", "spawn_agent", object{"message": "Fix"})
	fork := agenttest.Codex(t, home, project, object{
		"id": "019d7e36-577c-7000", "forked_from_id": parent.ID, "source": object{"subagent": object{"thread_spawn": object{"parent_thread_id": parent.ID}}},
	})
	fork.Record(object{"type": "session_meta", "payload": object{"id": parent.ID, "source": "cli"}})
	fork.Event(object{"type": "task_started", "turn_id": "019d7d08-0000-7000"}).User("go").Edit("inherited.go")
	fork.Call("p", "update_plan", object{"plan": []object{{"step": "The parent's", "status": "pending"}}}).Say("Started.")
	fork.Event(object{"type": "task_started", "turn_id": "019d7e36-57aa-7000"}).User("Fix").Edit("own.go")

	if got, want := facts(read(t, parent.Path)), "open | go\nsubagent | Fix\nedited | own.go"; got != want {
		t.Errorf("the parent:\n%s\nwant\n%s", got, want)
	}
	r := read(t, fork.Path)
	if got, want := facts(r), "answered | go\nopen | Fix | the parent agent\nedited | inherited.go own.go"; got != want || r.Session.Role != trail.Delegated {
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
	testTraps(t, func(t *testing.T) *transcript { return agenttest.Codex(t, t.TempDir(), project, nil) }, []trap{
		{"a call that ended, one that failed, a read, and one with no result", func(s *transcript) {
			end(call(s, "a", "send"), "a", "completed")
			end(call(s, "b", "send"), "b", "failed")
			call(call(s, "c", "list_threads"), "d", "send")
		}, `done | mail.send {"to":"a"}
			outcome unknown | mail.send {"to":"d"}`},
	})
}
