package codex

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// The reader's notes.
const (
	noteSeen      = "seen"      // the file's own session_meta has been read
	noteInherited = "inherited" // lines are the parent's, until this ordinal or thread id
	noteEvents    = "events"    // the user's messages come as events
	noteDir       = "dir"       // where the current turn runs
)

// A reader turns one record into steps.
type reader struct {
	*trail.Recorder
	*payload
	ordinal int // of the record, in its thread's history
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	record, whole := decode(line)
	if !whole {
		return false
	}
	rec.Clock(record.Timestamp)
	r := reader{rec, &record.Payload, record.Ordinal}
	if record.Type == "session_meta" {
		r.meta()
	}
	if r.inherited() && rec.Helper {
		return true
	}
	switch record.Type {
	case "turn_context":
		r.Note(noteDir, r.Cwd)
		if !rec.Helper {
			rec.Session.Model = cmp.Or(r.Model, rec.Session.Model)
		}
	case "compacted": // its replacement history only repeats old messages
		// The model's summary comes first as a message, which is no answer to the user.
		last := r.Last()
		summary := trail.Stored(trail.Step{Text: r.Message}).Text
		if last.Kind == trail.Reply && strings.Contains(summary, last.Text[:min(len(last.Text), 2000)]) {
			r.RetractAfter(last.Seq - 1)
		}
		r.Compacted(r.Message)
	case "event_msg":
		r.event()
	case "response_item":
		r.item()
	}
	return true
}

// meta reads a file's first session_meta. In a fork that copies its history, the second is the parent's.
func (r reader) meta() {
	if r.Cursor.Notes[noteSeen] != "" {
		return
	}
	r.Note(noteSeen, "yes")
	delegated := r.delegated()
	switch {
	case delegated && r.OwnFrom > 0:
		r.Note(noteInherited, strconv.Itoa(r.OwnFrom))
	case delegated && r.ForkedFrom != "":
		r.Note(noteInherited, r.ID)
	}
	if r.Helper {
		r.Note(noteDir, r.Cwd)
		return
	}
	r.goBackToBase()
	delete(r.Cursor.Notes, noteDir)
	s := r.Session
	s.ID, s.Dir, s.Branch = r.ID, r.Cwd, cmp.Or(r.Git.Branch, s.Branch)
	s.Role, s.Parent = trail.Interactive, ""
	if r.LastSeq() == 0 && r.Base == nil && r.ForkedFrom == "" && !delegated {
		r.expect(sourceOf(r.ThreadSource))
	}
	if !delegated && s.ForkOf == "" && s.Follows == "" && r.ForkedFrom != r.ID {
		s.ForkOf = r.ForkedFrom
	}
	switch {
	case delegated:
		s.Role, s.Parent = trail.Delegated, cmp.Or(r.ParentThread, r.spawnedBy())
	case string(r.Source) == `"exec"`, string(r.Source) == `"mcp"`:
		s.Role = trail.Headless
	}
}

// inherited reports whether the record is of the history that a subagent was
// forked with. Where no ordinal says where that ends, the ids do: they are
// UUIDs that sort by time, and the thread is older than its own first turn.
func (r reader) inherited() bool {
	until := r.Cursor.Notes[noteInherited]
	if until == "" {
		return false
	}
	own := r.Type == "task_started" && r.TurnID >= until[:min(len(until), len("01234567-89ab"))]
	if first, err := strconv.Atoi(until); err == nil {
		own = r.ordinal >= first
	}
	if own {
		r.Note(noteInherited, "")
		r.Add(trail.Step{Kind: trail.Todos}) // the parent's plan is not this thread's
	}
	return !own
}

func (r reader) dir(workdir string) string {
	return shell.Join(cmp.Or(r.Cursor.Notes[noteDir], r.Session.Dir), where.FromURL(workdir))
}

func (r reader) event() {
	switch r.Type {
	case "item_completed":
		if r.Item != nil && r.Item.Type != "item_completed" {
			reader{r.Recorder, r.Item, r.ordinal}.event()
		}
	case "task_started", "turn_started":
		r.turnStarted()
	case "user_message", "UserMessage":
		r.userEvent(cmp.Or(r.Message, r.content()))
	case "agent_message", "AgentMessage":
		r.reply(cmp.Or(r.Message, r.content()))
	case "Plan":
		r.plan(r.Text)
	case "exec_command_end", "CommandExecution":
		r.commandEnded()
	case "patch_apply_end", "FileChange":
		r.patchEnded()
	case "McpToolCall":
		r.mcpEnded()
	case "SubAgentActivity", "sub_agent_activity", "collab_agent_spawn_end":
		r.Note(noteDelegates, "yes")
	case "token_count":
		r.usage()
	case "turn_aborted":
		if r.Reason == "" || r.Reason == "interrupted" {
			r.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
		}
	case "error":
		r.failure()
	case "task_complete", "turn_complete":
		r.agentTurnEnded()
		if r.Error != nil {
			reader{r.Recorder, r.Error, r.ordinal}.failure()
		}
	case "thread_name_updated":
		r.Titled(r.ThreadName, "")
	case "thread_goal_updated":
		r.goalUpdated()
	case "thread_goal_cleared":
		r.clearGoal()
	case "thread_rolled_back":
		r.rollBack()
	}
}

func (r reader) failure() { r.Add(trail.Failure(string(r.ErrorInfo), r.Message)) }

func (r reader) item() {
	switch r.Type {
	case "message":
		r.message()
	case "agent_message":
		r.fromAgent()
	case "function_call", "custom_tool_call", "local_shell_call":
		r.Working()
		r.expect("")
		r.call()
	case "function_call_output", "custom_tool_call_output":
		r.result()
	}
}
