// Package hookcall translates between a client that runs a hook and baton: it reads what
// the client sent, works out who is calling and why, and words the reply. What differs
// between the clients is in their [spec.Hooks].
package hookcall

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Call is one run of a hook, in terms that are the same for all clients.
type Call struct {
	// Client is the real caller, since some clients also run the hooks of others.
	// It is "" if baton does not know the client.
	Client  string
	Session string
	Dir     string // "" if the input names no folder that exists
	spec.HookEvent

	Transcript string // its path, if the client gives one
	Subagent   string // the id of the one that the call is about
	Prompt     string
	// Command and Files are what a tool runs or edits.
	Command string
	Files   []string
	// Output is what the command printed, and Failed says that the client takes it for a failure.
	Output string
	Failed bool
	// CommandDir is the folder in which the tool runs Command, if it names one.
	CommandDir string
	// Limit is the client's words for the usage limit that a request has met, if one has.
	Limit string
	// Mute says that the client shows the agent no context at this event.
	Mute  bool
	Usage Usage

	hooks     spec.Hooks
	eventName string
}

// Usage is what a client says of its limits.
type Usage struct {
	Window int       // the size of the context, in tokens
	Plan   float64   // the percentage used of the plan's tightest limit
	Resets time.Time // when that limit does
}

// New interprets the input of "baton hook CLIENT EVENT".
func New(client, eventName string, in spec.HookInput, env userdirs.Env) Call {
	caller := callerOf(strings.ToLower(client), in, env)
	kind := Kind(eventName)
	c := Call{
		Client:     caller.Name,
		Session:    sessionOf(in),
		Dir:        dirOf(in),
		HookEvent:  eventOf(kind, in),
		Transcript: where.FromURLPath(in.TranscriptPath),
		Subagent:   in.AgentID,
		Prompt:     cmp.Or(in.Prompt, in.InitialPrompt),
		Limit:      limitOf(kind, in),
		Mute:       slices.Contains(caller.Hooks.Mute, kind),
		Usage:      usageOf(in),
		hooks:      caller.Hooks,
		eventName:  eventName,
	}
	c.Command, c.CommandDir, c.Files = toolUse(in)
	c.CommandDir = where.FromURLPath(c.CommandDir)
	for i, file := range c.Files {
		c.Files[i] = where.FromURLPath(file)
	}
	if c.Command != "" && kind == spec.OnAfterTool {
		c.Output, c.Failed = toolResult(in, eventName)
	}
	if caller.Hooks.Refine != nil {
		caller.Hooks.Refine(&c.HookEvent, in)
	}
	return c
}

// sessionOf returns the id of a call's session. A client may give a subagent an id of its own.
func sessionOf(in spec.HookInput) string {
	return cmp.Or(in.ParentAgentID, in.SessionID, in.ConversationID)
}

// withHooks returns the client with the given name if it has hooks, or else the zero one.
func withHooks(name string) spec.Client {
	c, _ := agent.Named(name)
	if c.Name != name || c.Hooks.Reply == nil {
		return spec.Client{}
	}
	return c
}

func eventOf(kind string, in spec.HookInput) spec.HookEvent {
	// Only a turn that ended well, and that no hook has forced, can be prolonged.
	forced := in.StopHookActive || in.LoopCount > 0
	failed := in.Status != "" && in.Status != "completed" || in.HookEventName == "StopFailure"
	ended := in.HookEventName == "SessionEnd"
	e := spec.HookEvent{Kind: kind, Final: forced || failed || ended, Ended: ended}
	e.Cleared = ended && in.Reason == "clear" || kind == spec.OnStart && in.Source == "clear"
	switch {
	case kind == spec.OnStart && in.Source == "compact":
		e.Kind = spec.OnCompacted
	case kind == spec.OnStart && in.Source == "resume":
		e.Kind = spec.OnResume
	case kind == spec.OnStart && in.Source == "fork":
		e.Kind = spec.OnFork
	}
	return e
}

// limitOf returns the words of an error that is about the model, and tells of a usage limit. Otherwise it returns "".
func limitOf(kind string, in spec.HookInput) string {
	aboutModel := in.ErrorContext == "" || in.ErrorContext == "model_call"
	if in.Error == "" || !aboutModel || kind != spec.OnRequest && kind != spec.OnStop {
		return ""
	}
	if trail.Failure(in.Error, in.LastAssistantMessage).Outcome != trail.Limit {
		return ""
	}
	return cmp.Or(in.LastAssistantMessage, in.Error)
}

// IsIdle reports whether the call is about a request that met no limit. A client may make one for each.
func (c Call) IsIdle() bool { return c.Kind == spec.OnRequest && c.Limit == "" }

// dirOf prefers the client's word to the process's own folder, which for a hook that
// is installed for the user may be the client's.
func dirOf(in spec.HookInput) string {
	for _, dir := range append([]string{in.Cwd}, in.WorkspaceRoots...) {
		dir = where.FromURLPath(dir)
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return ""
}

func usageOf(in spec.HookInput) Usage {
	const farFuture = 1 << 36 // in seconds; a much later time could not be stored
	u := Usage{Window: in.ContextWindow.Size}
	for _, limit := range in.RateLimits {
		if limit.Used <= u.Plan {
			continue
		}
		u.Plan, u.Resets = limit.Used, time.Time{}
		if limit.Resets > 0 && limit.Resets < farFuture {
			u.Resets = time.Unix(limit.Resets, 0)
		}
	}
	return u
}

// Answer returns what to print for a reply, which is nil if the client can be told
// nothing of it. The call's client and event must be known.
func (c Call) Answer(r spec.HookReply) []byte {
	if c.LineOnStderr() {
		return nil
	}
	name := replyName(c.eventName, c.hooks.RepliesByCommonName)
	answer := c.hooks.Reply(name, r).WithoutEmpty()
	if len(answer) == 0 {
		return nil
	}
	data, _ := json.Marshal(answer, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it holds only text
	return append(data, '\n')
}

// LineOnStderr reports whether a line for the person goes to standard error, in place of an answer.
func (c Call) LineOnStderr() bool { return slices.Contains(c.hooks.LineOnStderr, c.Kind) }

// EmptyAnswer returns what a hook of the client named prints when it has nothing to say.
func EmptyAnswer(client string) []byte { return []byte(withHooks(client).Hooks.EmptyReply) }
