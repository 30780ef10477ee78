package codex

import (
	"cmp"
	"slices"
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
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	record, whole := decode(line)
	if !whole {
		return false
	}
	rec.Clock(record.Timestamp)
	r := reader{rec, &record.Payload}
	if record.Type == "session_meta" {
		r.meta()
	}
	if r.inherited(record.Ordinal) && rec.Helper {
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

// meta reads the first session_meta. A fork's second one is its parent's.
func (r reader) meta() {
	if r.Cursor.Notes[noteSeen] != "" {
		return
	}
	r.Note(noteSeen, "yes")
	delegated := r.ThreadSource == "subagent" || strings.Contains(string(r.Source), `"subagent"`)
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
	s := r.Session
	s.ID, s.Dir, s.Branch = r.ID, r.Cwd, r.Git.Branch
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
func (r reader) inherited(ordinal int) bool {
	until := r.Cursor.Notes[noteInherited]
	if until == "" {
		return false
	}
	own := r.Type == "task_started" && r.TurnID >= until[:min(len(until), len("01234567-89ab"))]
	if first, err := strconv.Atoi(until); err == nil {
		own = ordinal >= first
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
			reader{r.Recorder, r.Item}.event()
		}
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
		if r.Error != nil {
			reader{r.Recorder, r.Error}.failure()
		}
	case "thread_name_updated":
		r.Titled(r.ThreadName, "")
	case "thread_goal_updated":
		r.goalUpdated()
	case "thread_goal_cleared":
		delete(r.Cursor.Notes, noteGoal)
	case "thread_rolled_back":
		r.rollBack()
	}
}

func (r reader) failure() { r.Add(trail.Failure(string(r.ErrorInfo), r.Message)) }

// rollBack records that the user took back the last turns that still stand. If
// they reach beyond the steps at hand, all of those were taken back.
func (r reader) rollBack() {
	left := r.Turns
	standing := r.LastSeq() + 1 // the steps from here on were taken back before
	earliest := r.LastSeq() + 1
	for _, s := range slices.Backward(r.Steps()) {
		if s.Seq != earliest-1 {
			break
		}
		earliest = s.Seq
		switch {
		case s.Seq >= standing:
		case s.Kind == trail.Rewind:
			standing = s.Back
		case s.Kind == trail.Turn:
			left--
			if left == 0 {
				r.Add(trail.Step{Kind: trail.Rewind, Back: s.Seq})
				return
			}
		}
	}
	if left > 0 && earliest > 1 {
		r.Add(trail.Step{Kind: trail.Rewind, Back: earliest})
	}
}

func (r reader) item() {
	switch r.Type {
	case "message":
		r.message()
	case "agent_message":
		r.fromAgent()
	case "function_call", "custom_tool_call", "local_shell_call":
		r.Working()
		r.call()
	case "function_call_output", "custom_tool_call_output":
		r.result()
	}
}
