package claude_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

// claudeSubagent writes at path the transcript of a session's subagent, which edits a file.
func claudeSubagent(t *testing.T, session, path, file string) {
	sub := agenttest.Claude(t, t.TempDir(), clienttest.Project)
	sub.ID, sub.Path = session, path
	sub.Message("user", "the assignment", object{"isSidechain": true})
	sub.Call(file, "Write", object{"file_path": file}).Result(file, "File created successfully", false, nil)
}

func subagentsOf(s *transcript) string {
	return filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents")
}

func TestClaudeSubagentsThatNoCallStarted(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Call("k", "Skill", object{"skill": "tidy"})
	before := clienttest.Read(t, s.Path)
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "agent-a1.jsonl"), "skill.go")
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "workflows", "wf_1", "agent-a2.jsonl"), "workflow.go")
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "agent-acompact-3.jsonl"), "copy.go")
	clienttest.CheckSubagentFiles(t, s.Path, "skill.go", "workflow.go")

	if !agent.Behind(*before.Session) {
		t.Error("not behind a subagent that began after the session's last line")
	}
	after := clienttest.Read(t, s.Path)
	if agent.Behind(*after.Session) {
		t.Error("behind after reading all")
	}
	if !after.Last().Files[0].Created {
		t.Error("a subagent's new file is not known to be new")
	}
}

func TestClaudeSubagentsKeptElsewhere(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Call("a", "Task", object{"description": "Earlier"})
	result := []object{{"type": "tool_result", "tool_use_id": "a", "content": "Done."}}
	s.Message("user", result, object{"sessionId": "earlier", "toolUseResult": object{"agentId": "a1"}})
	dir := filepath.Dir(s.Path)
	claudeSubagent(t, "earlier", filepath.Join(dir, "earlier", "subagents", "agent-a1.jsonl"), "inherited.go")
	claudeSubagent(t, "earlier", filepath.Join(dir, "earlier", "subagents", "agent-a2.jsonl"), "after-the-fork.go")
	claudeSubagent(t, s.ID, filepath.Join(dir, "agent-a3.jsonl"), "beside.go")
	claudeSubagent(t, "another", filepath.Join(dir, "agent-a4.jsonl"), "another.go")
	claudeSubagent(t, s.ID, filepath.Join(dir+"-worktree", s.ID, "subagents", "agent-a5.jsonl"), "moved.go")
	clienttest.CheckSubagentFiles(t, s.Path, "beside.go", "inherited.go", "moved.go")

	renamed := filepath.Join(dir, "copy.jsonl")
	if err := os.Rename(s.Path, renamed); err != nil {
		t.Fatal(err)
	}
	clienttest.CheckSubagentFiles(t, renamed, "beside.go", "inherited.go", "moved.go")
}

func TestASubagentsCallCountsOnce(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Call("a", "Task", object{"description": "Fix"})
	call := []object{{"type": "tool_use", "id": "new.go", "name": "Write", "input": object{"file_path": "new.go"}}}
	inner := object{"type": "assistant", "message": object{"content": call}}
	s.Record(object{"type": "progress", "data": object{"type": "agent_progress", "message": inner}})
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "agent-a1.jsonl"), "new.go")
	clienttest.CheckSubagentFiles(t, s.Path, "new.go")
	if steps := clienttest.Read(t, s.Path).Steps(); len(steps) != 3 {
		t.Errorf("got %+v", steps)
	}
}

func TestClaudeReports(t *testing.T) {
	const (
		report  = "Use a < b && c:\n  indented"
		trailer = "\nagentId: a1 (to resume it)\n<usage>tokens: 9</usage>"
		framed  = "[Subagent hand-back] A warning. The report follows:\n  Use a < b && c:\n    indented"
		message = `<agent-message from="a1">` + "\n" + framed + "\n</agent-message>"
		pointer = `This agent's report was delivered to you as a message from "a1".`
	)
	notice := func(result string) string {
		return "<task-notification>\n<task-id>a1</task-id>\n<status>completed</status>\n<result>" + result +
			"</result>\n<usage>9</usage>\n</task-notification>"
	}
	launch := func(s *transcript) *transcript {
		return s.Result("a", "Async agent launched successfully."+trailer, false, nil)
	}
	for name, write := range map[string]func(*transcript){
		"only as text": func(s *transcript) { s.Result("a", report+trailer, false, nil) },
		"in a frame":   func(s *transcript) { s.Result("a", framed+trailer, false, nil) },
		"escaped, and then an ending with none": func(s *transcript) {
			launch(s).User(notice("Use a &lt; b &amp;&amp; c:\n  indented")).User(notice(""))
		},
		"after it was resumed": func(s *transcript) {
			s.Result("a", "First."+trailer, false, object{"agentId": "a1"}).User(notice(report))
		},
		"as a message": func(s *transcript) {
			launch(s).Message("user", "Another Claude session sent a message:\n"+message, object{"isMeta": true})
			s.User(notice(pointer))
		},
		"as a message in the middle of a turn": func(s *transcript) {
			s.Result("a", pointer+trailer, false, nil)
			s.Record(object{"type": "attachment", "attachment": object{"type": "queued_command", "prompt": message}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Call("a", "Agent", object{"description": "Fix"})
			write(s)
			clienttest.CheckReport(t, s.Path, trail.OK, report)
			clienttest.CheckPieces(t, s)
		})
	}
}

func TestAClaudeWorkflowIsASubagent(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Call("a", "Workflow", object{"script": "agent()"})
	s.Result("a", "Workflow launched.", false, object{"status": "async_launched", "taskId": "w1", "summary": "Review"})
	clienttest.CheckSteps(t, s.Path, "turn: go", "subagent: Review")
	clienttest.CheckReport(t, s.Path, trail.Running, "")

	s.Call("s", "TaskStop", object{"task_id": "w1"}).Result("s", "Stopped", false, object{"task_id": "w1"})
	clienttest.CheckReport(t, s.Path, trail.Unknown, "")
}
