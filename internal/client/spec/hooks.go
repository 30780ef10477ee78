package spec

import (
	"maps"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/sys/userdirs"
)

// The events at which a client runs a hook, by baton's names for them.
const (
	OnStart      = "start"  // a new session
	OnResume     = "resume" // an old one, which has its context
	OnFork       = "fork"   // a new one, which has the context of another
	OnCompacted  = "compacted"
	OnAttach     = "attach" // a new session, or an old one that has lost what it was told
	OnPrompt     = "prompt"
	OnBeforeTool = "before-tool"
	OnAfterTool  = "after-tool"
	OnCompacting = "compacting"
	OnStop       = "stop"
	OnSubagent   = "subagent"
	OnRequest    = "request" // one to the model is over, and may have failed; the client may try again
)

// Hooks is how a client talks to a hook. Most clients follow Claude Code's protocol
// more or less, so that is called the common one here.
type Hooks struct {
	// Reply words a reply in the client's own members, for the event with the given name.
	// Some clients drop all of an answer that has any other member. Members that are ""
	// are left out. It is nil if the client has no hooks.
	Reply func(eventName string, r HookReply) Object
	// EmptyReply is printed when there is nothing to say, for a client that needs an answer.
	EmptyReply string
	// Mute lists the events at which it shows the agent no context.
	Mute []string
	// LineOnStderr lists the events at which it shows the user a hook's standard error, and reads no reply.
	LineOnStderr []string
	// HidesLimitLine says that at a usage limit, no line of a hook's gets onto its screen.
	HidesLimitLine bool

	// EventNames maps its names for events to baton's, where they are not the common ones.
	EventNames map[string]string
	// RepliesByCommonName says that a reply must name its event by the common name,
	// whichever name the hook was called with.
	RepliesByCommonName bool
	// Refine, if set, corrects what the common rules make of a call.
	Refine func(e *HookEvent, in HookInput)

	// AlsoRuns names the clients whose hooks it runs too. IsCaller reports whether a call of such a
	// hook, which was installed for the client named, looks like one of its own. That counts only if
	// nothing shows whose the session is.
	AlsoRuns []string
	IsCaller func(named string, in HookInput, env userdirs.Env) bool
	// IsTranscript reports whether a path, with forward slashes, is such as it gives to the transcript
	// of a session. A client needs it if it runs another's hooks, or another runs its.
	IsTranscript func(path, session string) bool
	// Variables are those that it sets for a hook, besides [Client.Variables].
	Variables []string

	// GivesStubTranscript says that the transcript which it names may be a stub of the real one.
	GivesStubTranscript bool
	// HidesSubagents says that its hooks do not tell when a tool call is a subagent's.
	HidesSubagents bool
}

// A HookInput is the union of what the clients give a hook. Names match in snake
// and camel case.
type HookInput struct {
	SessionID      string   `json:"session_id"`
	ConversationID string   `json:"conversation_id"`
	Cwd            string   `json:"cwd"`
	WorkspaceRoots []string `json:"workspace_roots"`
	TranscriptPath string   `json:"transcript_path"`
	AgentID        string   `json:"agent_id"`
	ParentAgentID  string   `json:"parent_agent_id"`

	HookEventName string         `json:"hook_event_name"`
	CursorVersion string         `json:"cursor_version"`
	Timestamp     jsontext.Value `json:"timestamp"`

	Source         string `json:"source"`
	Reason         string `json:"reason"`
	Trigger        string `json:"trigger"`
	Prompt         string `json:"prompt"`
	InitialPrompt  string `json:"initial_prompt"`
	StopHookActive bool   `json:"stop_hook_active"`
	LoopCount      int    `json:"loop_count"`
	Status         string `json:"status"`

	ToolName  string         `json:"tool_name"`
	ToolInput jsontext.Value `json:"tool_input"`
	ToolArgs  jsontext.Value `json:"tool_args"`
	// A tool's result is in one of these.
	ToolResponse jsontext.Value `json:"tool_response"`
	ToolResult   jsontext.Value `json:"tool_result"`
	ToolOutput   jsontext.Value `json:"tool_output"`
	Error        string         `json:"error"`
	ErrorMessage string         `json:"error_message"`

	// ErrorContext says what failed, and LastAssistantMessage may be how the client worded that.
	ErrorContext         string `json:"error_context"`
	LastAssistantMessage string `json:"last_assistant_message"`

	ContextWindow struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
	RateLimits map[string]struct {
		Used   float64 `json:"used_percentage"`
		Resets int64   `json:"resets_at"`
	} `json:"rate_limits"`
}

// A HookEvent is what a call of a hook means.
type HookEvent struct {
	Kind string // one of the On constants, or "" if baton does not know the event
	// Final says, at a stop, that the turn must not be prolonged.
	Final bool
	// Ended says, at a stop, that the session is over. Cleared says, there or at a start, that
	// the user has cleared the context, so that one session takes the place of another.
	Ended, Cleared bool
	// ApprovesPlan says that the prompt is the client's own order to carry out a plan.
	ApprovesPlan bool
}

// A HookReply is what baton has to say at an event. Mostly it is empty.
type HookReply struct {
	Context  string // for the agent
	Hold     string // why the tool should not run
	Continue string // at a stop: what the agent should do first
	Line     string // for the person
}

// An Object is a JSON object in a reply.
type Object map[string]any

// WithoutEmpty deletes the members of o that are "", and returns it.
func (o Object) WithoutEmpty() Object {
	maps.DeleteFunc(o, func(_ string, value any) bool { return value == "" })
	return o
}

// CommonReply is the [Hooks.Reply] of the common protocol.
func CommonReply(eventName string, r HookReply) Object {
	reply := Object{"systemMessage": r.Line}
	if r.Context != "" || r.Hold != "" {
		specific := Object{"hookEventName": eventName, "additionalContext": r.Context}
		if r.Hold != "" {
			specific["permissionDecision"] = "deny"
			specific["permissionDecisionReason"] = r.Hold
		}
		reply["hookSpecificOutput"] = specific.WithoutEmpty()
	}
	if r.Continue != "" {
		reply["decision"] = "block"
		reply["reason"] = r.Continue
	}
	return reply
}
