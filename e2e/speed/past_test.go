package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
)

// This file writes a project's past. Its sizes and rates are those of 98 sessions of two public repositories,
// which docs/performance.md lists.

type object = agenttest.Object

// A pastSession is one that is being written.
type pastSession struct {
	writer
	*agenttest.Transcript
	dir     string
	isCodex bool
}

// fillPast writes sessions, five a day until yesterday. The latest are the same for any count.
func (s site) fillPast(count int) {
	for i := range count {
		p := pastSession{writer: newWriter(uint64(i)), dir: s.dir, isCodex: i%6 == 5}
		began := time.Now().Add(-24*time.Hour - time.Duration(i)*24*time.Hour/5)
		turns, tools := p.around(3, 4), 5.0
		if p.isCodex {
			turns, tools = p.around(7, 8.5), 9
			p.startCodex(s, began)
		} else {
			p.Transcript = agenttest.Claude(s, s.home, s.dir)
			p.Now = began
			p.Common = object{
				"isSidechain": false, "userType": "external", "entrypoint": "cli", "version": "2.1.0",
				"gitBranch": "main", "slug": p.words(3), "promptId": p.opaque(36),
			}
		}
		for range turns {
			p.exchange(p.around(tools/2, tools))
		}
		s.must(os.Chtimes(p.Path, p.Now, p.Now))
	}
}

// startCodex files the session in the folder of its day, as the client does.
func (p *pastSession) startCodex(s site, began time.Time) {
	meta := object{"base_instructions": object{"text": p.prose(18_000)}}
	p.Transcript = agenttest.CodexAt(s, s.home, s.dir, began, meta)
	name := began.Format("2006/01/02/rollout-2006-01-02T15-04-05-") + p.ID + ".jsonl"
	path := filepath.Join(s.home, ".codex", "sessions", name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.Rename(p.Path, path))
	p.Path = path
}

// exchange writes a request about one part of the project, the use of some tools and a conclusion.
func (p pastSession) exchange(tools int) {
	part := p.term()
	p.User(p.request(part))
	if p.isCodex {
		p.Record(object{"type": "turn_context", "payload": object{"cwd": p.dir, "user_instructions": p.prose(3500)}})
	} else {
		p.Record(object{"type": "attachment", "attachment": object{"type": "skill_listing", "content": p.prose(4000)}})
	}
	for range tools {
		if p.chance(0.27) {
			p.say(p.prose(p.around(90, 130)))
		}
		p.useTool()
	}
	if p.chance(0.1) {
		p.failAndFix(part)
	}
	p.say(p.lesson(part) + p.prose(p.around(450, 800)))
}

func (p pastSession) request(part string) string {
	said := fmt.Sprintf("%s the %s %s", p.pick("Fix", "Add", "Look into", "Review", "Speed up"), part, p.words(6))
	switch n := p.IntN(100); {
	case n < 2:
		return said + ". " + fmt.Sprintf(p.pick("From now on, keep %s out of %s.", "Never call %s from %s."), part, p.term())
	case n < 9:
		return said + ". " + p.pick("Use table tests.", "Keep the changelog current.", "Run the linter first.")
	case n < 22:
		return said + ". " + fmt.Sprintf(p.pick("The %s must not depend on %s.", "The %s should be able to replace the %s."), part, p.term())
	case n < 45:
		return said + "\n\n" + p.prose(p.around(300, 1000))
	}
	return said
}

func (p pastSession) lesson(part string) string {
	if !p.chance(0.12) {
		return ""
	}
	form := p.pick("The root cause is that the %s keeps the %s %s. ", "The %s is 40%% slower with the %s %s. ")
	return fmt.Sprintf(form, part, p.term(), p.words(6))
}

func (p pastSession) failAndFix(part string) {
	command := "go test ./internal/" + part + "/..."
	failure := fmt.Sprintf("--- FAIL: Test%s (0.02s)\n    %s_test.go:41: cannot open the %s: %s\nFAIL\n",
		capitalized(part), part, p.term(), p.words(4))
	p.Run(command, 1, failure)
	p.say(fmt.Sprintf("It fails because the %s is closed before the %s.", part, p.words(3)))
	p.edit("call_" + p.opaque(24))
	p.Run(command, 0, "ok  \tshop/internal/"+part+"\t0.4s\n")
}

// useTool writes a call and its result, with the records around them that hold no step.
func (p pastSession) useTool() {
	p.Now = p.Now.Add(15 * time.Second)
	id := "call_" + p.opaque(24)
	switch n := p.IntN(100); {
	case n < 17:
		p.edit(id)
	case n < 42 && !p.isCodex:
		path, content := filepath.Join(p.dir, p.path()), p.code(p.around(3200, 6800))
		p.call(id, "Read", object{"file_path": path})
		p.Result(id, content, false, object{"type": "text", "file": object{"filePath": path, "content": content}})
	default:
		p.runCommand(id)
	}
	if p.isCodex {
		p.Event(object{"type": "token_count", "info": object{"total_token_usage": p.usage(), "last_token_usage": p.usage()}})
		p.Item(object{"type": "reasoning", "encrypted_content": p.opaque(300)})
		return
	}
	if p.chance(0.5) {
		p.assistant(object{"type": "thinking", "thinking": p.prose(p.around(200, 600)), "signature": p.opaque(1000)})
	}
	p.Record(object{"type": "progress", "toolUseID": id, "data": object{"type": "hook_progress", "command": p.code(900)}})
}

// assistant writes a block of a message of Claude Code's, with all that the client wraps around it.
func (p pastSession) assistant(block object) {
	usage := p.usage()
	usage["cache_creation"], usage["server_tool_use"], usage["service_tier"] = p.usage(), p.usage(), "standard"
	p.Record(object{"type": "assistant", "requestId": "req_" + p.opaque(24), "message": object{
		"type": "message", "role": "assistant", "model": "claude-opus", "id": "msg_" + p.opaque(24),
		"content": []object{block}, "stop_reason": nil, "stop_sequence": nil, "usage": usage,
	}})
}

func (p pastSession) call(id, tool string, input object) {
	p.assistant(object{"type": "tool_use", "id": id, "name": tool, "input": input})
}

func (p pastSession) say(text string) {
	if p.isCodex {
		p.Say(text)
		return
	}
	p.assistant(object{"type": "text", "text": text})
}

// edit writes a change to a file. Claude Code records all that the file held before.
func (p pastSession) edit(id string) {
	path, removed, added := p.path(), p.code(p.around(280, 420)), p.code(p.around(400, 620))
	if p.isCodex {
		p.Replace(path, removed, added)
		return
	}
	path = filepath.Join(p.dir, path)
	p.call(id, "Edit", object{"file_path": path, "old_string": removed, "new_string": added})
	lines := strings.Split("+"+strings.ReplaceAll(added, "\n", "\n+"), "\n")
	p.Result(id, "The file has been updated.", false, object{
		"filePath": path, "oldString": removed, "newString": added, "originalFile": p.code(p.around(4000, 6000)),
		"structuredPatch": []object{{"oldStart": 1, "newStart": 1, "lines": lines}},
	})
}

func (p pastSession) usage() object {
	return object{"input_tokens": p.IntN(50_000), "cached_input_tokens": p.IntN(50_000), "output_tokens": p.IntN(900)}
}

func (p pastSession) runCommand(id string) {
	command, output := p.commandAndOutput()
	if !p.isCodex {
		p.call(id, "Bash", object{"command": command, "description": p.words(6)})
		p.Result(id, output, false, object{"stdout": output, "stderr": "", "interrupted": false})
		return
	}
	p.Call(id, "exec_command", object{"cmd": command, "workdir": p.dir})
	p.Event(object{"type": "exec_command_end", "call_id": id, "exit_code": 0, "aggregated_output": output})
	p.Result(id, "Wall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n"+output, false, nil)
}

func (p pastSession) commandAndOutput() (command, output string) {
	size := p.around(270, 900)
	if p.isCodex { // which reads files by commands too
		size = p.around(800, 3900)
	}
	switch p.IntN(8) {
	case 0, 1:
		line := func() string { return fmt.Sprintf("ok  \tshop/internal/%s\t0.%ds\n", p.term(), p.IntN(999)) }
		return fmt.Sprintf("go test ./internal/%s/... -run Test%s 2>&1 | tail -20", p.term(), p.identifier()), fill(size/3, line)
	case 2, 3:
		line := func() string { return fmt.Sprintf("%s:%d:%s", p.path(), p.IntN(900), p.code(1)) }
		return fmt.Sprintf(`grep -rn "%s\|%s" internal --include='*.go' | head -50`, p.identifier(), p.term()), fill(size, line)
	case 4:
		message := strings.ReplaceAll(p.prose(200), "`", "")
		command = fmt.Sprintf("git add %s && git commit -m \"$(cat <<'EOF'\n%s\nEOF\n)\"", p.path(), message)
		return command, fmt.Sprintf("[main %07x] %s\n 1 file changed, 9 insertions(+)\n", p.IntN(1<<28), p.words(6))
	case 5:
		return "git status --short && git diff -- " + p.path(), p.code(size)
	}
	return fmt.Sprintf("sed -n '%d,%dp' %s", p.IntN(100), 100+p.IntN(200), p.path()), p.code(size * 3 / 2)
}
