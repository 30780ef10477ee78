package copilot

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Dialect is one of the clients that write these events, each with its own tools.
type Dialect struct {
	// Tool returns the step for a call of a built-in tool, if baton follows it.
	Tool func(rec *trail.Recorder, name string, arguments jsontext.Value, dir string) (trail.Step, bool)
	// Replays says that calls may show only as the model's requests, when the
	// client writes down a conversation afterwards.
	Replays bool
	// Canned, if it is set, reports whether the client wrote a message that it does not mark as its own.
	Canned func(message string) bool
}

// An event is one line, as far as baton reads it.
type event struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Timestamp string `json:"timestamp"`
	AgentID   string `json:"agentId"`
	Data      data   `json:"data"`
}

// data is the union of what the events hold.
type data struct {
	SessionID     string `json:"sessionId"`
	VSCodeVersion string `json:"vscodeVersion"`
	Context       struct {
		Cwd    string `json:"cwd"`
		Branch string `json:"branch"`
	} `json:"context"`
	Cwd    string `json:"cwd"`
	Branch string `json:"branch"`
	Model  string `json:"model"`

	Content     string       `json:"content"`
	Source      string       `json:"source"`
	Delivery    string       `json:"delivery"`
	Autopilot   bool         `json:"isAutopilotContinuation"`
	Requests    []data       `json:"toolRequests"`
	Attachments []attachment `json:"attachments"`

	CallID     string         `json:"toolCallId"`
	ParentCall string         `json:"parentToolCallId"`
	Name       string         `json:"name"`
	ToolName   string         `json:"toolName"`
	MCPServer  string         `json:"mcpServerName"`
	MCPTool    string         `json:"mcpToolName"`
	Arguments  jsontext.Value `json:"arguments"`
	Success    bool           `json:"success"`
	Result     *data          `json:"result"`
	Error      jsontext.Value `json:"error"`
	Shell      struct {
		ExitCode *int `json:"exitCode"`
	} `json:"shellExecution"`

	HookType string `json:"hookType"`
	Output   struct {
		Context  string `json:"additionalContext"`
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	} `json:"output"`
	Summary   string `json:"summaryContent"`
	RewindTo  string `json:"upToEventId"`
	InfoType  string `json:"infoType"`
	ErrorType string `json:"errorType"`
	Message   string `json:"message"`
	Usage     struct {
		Input       int    `json:"inputTokens"` // with those that were cached
		Window      int    `json:"maxPromptTokens"`
		Interaction string `json:"interactionType"`
	} `json:"usage"`
}

// Opens reports whether line is the first event of a session, and whether VS Code wrote it.
func Opens(line []byte) (opens, inEditor bool) {
	var e event
	opens = jsonl.Decode(line, &e) && e.Type == "session.start" && e.Data.SessionID != ""
	return opens, e.Data.VSCodeVersion != ""
}

// noteDir is the reader's note of the folder in which the session now works.
const noteDir = "dir"

// A reader turns one event into steps.
type reader struct {
	*trail.Recorder
	*data
	Dialect
	sub bool // the event is a subagent's
}

// Read records what one line says.
func (d Dialect) Read(rec *trail.Recorder, line []byte) (whole bool) {
	var e event
	if !jsonl.Decode(line, &e) {
		return false
	}
	rec.Clock(e.Timestamp)
	r := reader{Recorder: rec, data: &e.Data, Dialect: d, sub: e.AgentID != "" || e.Data.ParentCall != ""}
	switch e.Type {
	case "assistant.message":
		r.reply()
	case "tool.execution_start":
		r.started("")
	case "tool.user_requested":
		r.started(trail.ByHand)
	case "tool.execution_complete":
		r.completed()
	case "subagent.completed":
		r.Update(r.CallID, func(s *trail.Step) { s.Outcome = trail.OK })
	case "subagent.failed":
		r.Update(r.CallID, func(s *trail.Step) { s.Conclude(trail.Failed, r.failure().Message) })
	default:
		if !r.sub {
			r.session(e.Type, e.ID)
		}
	}
	return true
}

// session reads the events that matter only on the main thread.
func (r reader) session(event, id string) {
	switch s := r.Session; event {
	case "session.start", "session.resume", "session.context_changed":
		dir := cmp.Or(r.Context.Cwd, r.Cwd)
		s.ID = cmp.Or(s.ID, r.SessionID)
		s.Dir = cmp.Or(s.Dir, dir)
		s.Branch = cmp.Or(r.Context.Branch, r.Branch, s.Branch)
		r.Note(noteDir, dir)
	case "user.message":
		r.user(id)
	case "hook.end":
		if r.HookType != "subagentStart" {
			r.Mark(r.Output.Context)
		}
		if r.HookType == "agentStop" && r.Output.Decision == "block" {
			r.Note(noteForced, trail.Fingerprint(strings.TrimSpace(r.Output.Reason)))
		}
	case "session.usage_record":
		switch r.Usage.Interaction {
		case "", "conversation-agent", "conversation-user":
			r.Request(r.Usage.Input, r.Usage.Window)
		}
	case "session.compaction_complete":
		r.compacted()
	case "session.error":
		r.Add(trail.Failure(r.ErrorType, r.Message))
	case "abort":
		r.AddOnce(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case "session.snapshot_rewind":
		r.TakeBack(r.RewindTo, "")
	case "session.info":
		r.forked()
	case "system.notification":
		r.Prompted(r.Content)
	}
}

var uuid = pattern.Lazy(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// forked reads the note that follows the events which a fork has copied. Its
// last id is the parent's, apart from the fork's own.
func (r reader) forked() {
	if r.InfoType != "fork" || !strings.HasPrefix(r.Message, "Forked from ") {
		return
	}
	parent, _, _ := strings.Cut(r.Message, `) as "`)
	for _, id := range uuid().FindAllString(parent, -1) {
		if id != r.Session.ID {
			r.Session.ForkOf = id
		}
	}
}

func (r reader) compacted() {
	if !r.Success {
		return
	}
	summary, tagged := text.Tagged(r.Summary, "summary")
	if !tagged {
		summary = r.Summary
	}
	r.Compacted(summary)
}

func (r reader) reply() {
	if r.sub {
		if len(r.Requests) == 0 && strings.TrimSpace(r.Content) != "" {
			r.Update(r.ParentCall, func(s *trail.Step) { s.Output = r.Content })
		}
		return
	}
	r.Session.Model = cmp.Or(r.Model, r.Session.Model)
	r.Add(trail.Step{Kind: trail.Reply, Text: r.Content})
	if len(r.Requests) > 0 {
		r.Working()
	}
	if !r.Replays {
		return
	}
	for i := range r.Requests {
		request := reader{Recorder: r.Recorder, data: &r.Requests[i], Dialect: r.Dialect}
		if _, known := r.Find(request.CallID); !known {
			request.started("")
			r.Update(request.CallID, func(s *trail.Step) { s.Outcome = trail.Unknown })
		}
	}
}
