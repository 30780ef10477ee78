package agent_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/core/trail"
)

// checkSubagentFiles compares the names of the files that a session's subagents changed.
func checkSubagentFiles(t *testing.T, path string, want ...string) {
	t.Helper()
	var got []string
	for _, s := range read(t, path).Steps() {
		for _, f := range s.Files {
			if s.Sub && s.Outcome == trail.OK {
				got = append(got, strings.TrimPrefix(f.Path, project+"/"))
			}
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("subagents changed %q, want %q", got, want)
	}
}

// claudeSubagent writes at path the transcript of a session's subagent, which edits a file.
func claudeSubagent(t *testing.T, session, path, file string) {
	sub := agenttest.Claude(t, t.TempDir(), project)
	sub.ID, sub.Path = session, path
	sub.Message("user", "the assignment", object{"isSidechain": true})
	sub.Call(file, "Write", object{"file_path": file}).Result(file, "File created successfully", false, nil)
}

func subagentsOf(s *transcript) string {
	return filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents")
}

func TestClaudeSubagentsThatNoCallStarted(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project).User("go").Call("k", "Skill", object{"skill": "tidy"})
	before := read(t, s.Path)
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "agent-a1.jsonl"), "skill.go")
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "workflows", "wf_1", "agent-a2.jsonl"), "workflow.go")
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "agent-acompact-3.jsonl"), "copy.go")
	checkSubagentFiles(t, s.Path, "skill.go", "workflow.go")

	if !agent.Behind(*before.Session) {
		t.Error("not behind a subagent that began after the session's last line")
	}
	after := read(t, s.Path)
	if agent.Behind(*after.Session) {
		t.Error("behind after reading all")
	}
	if !after.Last().Files[0].Created {
		t.Error("a subagent's new file is not known to be new")
	}
}

func TestClaudeSubagentsKeptElsewhere(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project).User("go").Call("a", "Task", object{"description": "Earlier"})
	result := []object{{"type": "tool_result", "tool_use_id": "a", "content": "Done."}}
	s.Message("user", result, object{"sessionId": "earlier", "toolUseResult": object{"agentId": "a1"}})
	dir := filepath.Dir(s.Path)
	claudeSubagent(t, "earlier", filepath.Join(dir, "earlier", "subagents", "agent-a1.jsonl"), "inherited.go")
	claudeSubagent(t, "earlier", filepath.Join(dir, "earlier", "subagents", "agent-a2.jsonl"), "after-the-fork.go")
	claudeSubagent(t, s.ID, filepath.Join(dir, "agent-a3.jsonl"), "beside.go")
	claudeSubagent(t, "another", filepath.Join(dir, "agent-a4.jsonl"), "another.go")
	claudeSubagent(t, s.ID, filepath.Join(dir+"-worktree", s.ID, "subagents", "agent-a5.jsonl"), "moved.go")
	checkSubagentFiles(t, s.Path, "beside.go", "inherited.go", "moved.go")

	renamed := filepath.Join(dir, "copy.jsonl")
	if err := os.Rename(s.Path, renamed); err != nil {
		t.Fatal(err)
	}
	checkSubagentFiles(t, renamed, "beside.go", "inherited.go", "moved.go")
}

func TestASubagentsCallCountsOnce(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project).User("go").Call("a", "Task", object{"description": "Fix"})
	call := []object{{"type": "tool_use", "id": "new.go", "name": "Write", "input": object{"file_path": "new.go"}}}
	inner := object{"type": "assistant", "message": object{"content": call}}
	s.Record(object{"type": "progress", "data": object{"type": "agent_progress", "message": inner}})
	claudeSubagent(t, s.ID, filepath.Join(subagentsOf(s), "agent-a1.jsonl"), "new.go")
	checkSubagentFiles(t, s.Path, "new.go")
	if steps := read(t, s.Path).Steps(); len(steps) != 3 {
		t.Errorf("got %+v", steps)
	}
}

func TestCodexSubagentsOfSubagents(t *testing.T) {
	home := t.TempDir()
	childOf := func(parent *transcript, dir string) *transcript {
		spawn := object{"thread_spawn": object{"parent_thread_id": parent.ID}}
		return agenttest.Codex(t, home, dir, object{"source": object{"subagent": spawn}})
	}
	s := agenttest.Codex(t, home, project, nil).User("go")
	s.Call("x", "exec", "await tools.agents__spawn_agent(job)").Call("p", "apply_patch", "*** Update File: own.go")
	child := childOf(s, project)
	changes := object{project + "/child.go": object{"type": "add"}}
	item := object{"type": "FileChange", "id": "f", "status": "completed", "changes": changes}
	child.Event(object{"type": "item_completed", "item": item})
	grandchild := childOf(child, project+"/db").Edit("grandchild.go")
	childOf(agenttest.Codex(t, home, project, nil), project).Edit("another.go")
	checkSubagentFiles(t, s.Path, "child.go", "db/grandchild.go")

	move := func(s *transcript, dir string) {
		from := s.Path
		s.Path = filepath.Join(dir, filepath.Base(from))
		if err := os.Rename(from, s.Raw("").Path); err != nil {
			t.Fatal(err)
		}
	}
	move(child, filepath.Join(home, ".codex", "archived_sessions"))
	checkSubagentFiles(t, s.Path, "child.go", "db/grandchild.go")

	copies := t.TempDir()
	for _, thread := range []*transcript{s, child, grandchild} {
		move(thread, copies)
	}
	checkSubagentFiles(t, s.Path, "child.go", "db/grandchild.go")
}

func TestAGeminiAgentOfTheUsersOwnThatStillWorks(t *testing.T) {
	s := agenttest.Gemini(t, t.TempDir(), project).User("go").Call("a", "tidier", object{"query": "Tidy"})
	sub := agenttest.Gemini(t, t.TempDir(), project)
	sub.Path = filepath.Join(filepath.Dir(s.Path), s.ID, "x.jsonl")
	sub.Edit("tidy.go")
	checkSubagentFiles(t, s.Path, "tidy.go")
}

func TestOpencodeSubagents(t *testing.T) {
	home := t.TempDir()
	s := agenttest.Opencode(t, home, project, "").User("go")
	s.Tool("task", object{"description": "Fix"}, object{"output": `<task id="ses_1" state="running">` + "\n</task>"})
	s.Part(object{"type": "patch", "files": []string{project + "/early.go"}})
	grandchild := agenttest.Opencode(t, home, project, agenttest.Opencode(t, home, project, s.ID).ID)
	ended := `<task id="ses_1" state="completed">` + "\n<task_result>\nFixed.\n</task_result>\n</task>"
	s.Message("user", nil).Part(object{"type": "text", "synthetic": true, "text": ended})

	export := s.Export()
	checkSubagentFiles(t, export, "early.go")
	checkReport(t, export, trail.OK, "Fixed.")

	session := trail.Session{Client: "opencode", ID: s.ID, Path: s.Path}
	if _, err := agent.Read(t.Context(), &session, nil, nil); err != nil || agent.Behind(session) {
		t.Fatal("behind after reading all; error:", err)
	}
	grandchild.Edit("deep.go")
	if !agent.Behind(session) {
		t.Error("not behind the work of a subagent's subagent")
	}
}

// checkReport compares how a session's only subagent ended.
func checkReport(t *testing.T, path string, outcome trail.Outcome, report string) {
	t.Helper()
	steps := read(t, path).Steps()
	steps = slices.DeleteFunc(steps, func(s trail.Step) bool { return s.Text == "go" || s.Sub })
	if len(steps) != 1 || steps[0].Outcome != outcome || steps[0].Output != report {
		t.Errorf("got %+v, want one subagent that is %s with the report %q", steps, outcome, report)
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
			s := agenttest.Claude(t, t.TempDir(), project).User("go").Call("a", "Agent", object{"description": "Fix"})
			write(s)
			checkReport(t, s.Path, trail.OK, report)
			checkPieces(t, s)
		})
	}
}

func TestAClaudeWorkflowIsASubagent(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), project).User("go").Call("a", "Workflow", object{"script": "agent()"})
	s.Result("a", "Workflow launched.", false, object{"status": "async_launched", "taskId": "w1", "summary": "Review"})
	checkSteps(t, s.Path, "turn: go", "subagent: Review")
	checkReport(t, s.Path, trail.Running, "")

	s.Call("s", "TaskStop", object{"task_id": "w1"}).Result("s", "Stopped", false, object{"task_id": "w1"})
	checkReport(t, s.Path, trail.Unknown, "")
}
