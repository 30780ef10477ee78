package hook

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/ops/hooks"
)

type object = map[string]any

// A dialect is one client's way with hooks.
type dialect struct {
	client string
	// mute is the events at which it shows the agent no context.
	mute []string
	// word puts advice in its own members. Some clients drop all of an answer that has
	// any other.
	word func(event string, a hooks.Reply) object
}

func dialects() []dialect {
	return []dialect{
		{client: "claude", word: nested},
		{client: "codex", word: nested},
		{client: "gemini", mute: []string{hooks.OnBeforeTool}, word: func(event string, a hooks.Reply) object {
			return object{
				"hookSpecificOutput": when(a.Context, object{"hookEventName": event, "additionalContext": a.Context}), "systemMessage": a.Line,
				"decision": when(a.Hold+a.Continue, "deny"), "reason": a.Hold + a.Continue,
			}
		}},
		{client: "copilot", mute: []string{hooks.OnBeforeTool}, word: func(_ string, a hooks.Reply) object {
			return object{
				"additionalContext": a.Context, "permissionDecision": when(a.Hold, "deny"), "permissionDecisionReason": a.Hold,
				"decision": when(a.Continue, "block"), "reason": a.Continue,
			}
		}},
		{client: "vscode", mute: []string{hooks.OnPrompt, hooks.OnBeforeTool}, word: func(event string, a hooks.Reply) object {
			if a.Continue != "" {
				return object{"hookSpecificOutput": object{"hookEventName": event, "decision": "block", "reason": a.Continue}}
			}
			return nested(event, a)
		}},
		{client: "cursor", mute: []string{hooks.OnPrompt, hooks.OnBeforeTool, hooks.OnSubagent}, word: func(_ string, a hooks.Reply) object {
			return object{"additional_context": a.Context, "permission": when(a.Hold, "deny"), "agent_message": a.Hold, "followup_message": a.Continue}
		}},
		{client: "opencode", mute: []string{hooks.OnBeforeTool}, word: func(_ string, a hooks.Reply) object {
			return object{"context": a.Context, "deny": a.Hold, "message": a.Line}
		}},
	}
}

func nested(event string, a hooks.Reply) object {
	inner := object{"hookEventName": event, "additionalContext": a.Context, "permissionDecision": when(a.Hold, "deny"), "permissionDecisionReason": a.Hold}
	return object{
		"hookSpecificOutput": when(a.Context+a.Hold, filled(inner)), "systemMessage": a.Line,
		"decision": when(a.Continue, "block"), "reason": a.Continue,
	}
}

func when(text string, value any) any {
	if text == "" {
		return ""
	}
	return value
}

func filled(o object) object {
	maps.DeleteFunc(o, func(_ string, v any) bool { return v == "" })
	return o
}

// dialectOf returns that of the real caller, since some clients also run the hooks
// of others. The input tells, and not the variables, which an agent further out
// may have set.
func dialectOf(named string, in input, getenv func(string) string) (dialect, bool) {
	switch named = strings.ToLower(named); {
	case named != "claude" && named != "copilot":
	case in.CursorVersion != "":
		named = "cursor"
	case in.Timestamp == nil, in.HookEventName == "" && named == "copilot":
	case getenv("COPILOT_CLI") != "":
		named = "copilot"
	default:
		named = "vscode"
	}
	all := dialects()
	if i := slices.IndexFunc(all, func(d dialect) bool { return d.client == named }); i >= 0 {
		return all[i], true
	}
	return dialect{}, false
}

// events gives each event's names. The first is Claude Code's.
func events() map[string][]string {
	return map[string][]string{
		hooks.OnStart:      {"SessionStart"},
		hooks.OnPrompt:     {"UserPromptSubmit", "userPromptSubmitted", "beforeSubmitPrompt", "BeforeAgent"},
		hooks.OnBeforeTool: {"PreToolUse", "BeforeTool"},
		hooks.OnAfterTool:  {"PostToolUse", "PostToolUseFailure", "AfterTool"},
		hooks.OnCompacting: {"PreCompact", "PreCompress"},
		hooks.OnStop:       {"Stop", "agentStop", "AfterAgent", "StopFailure", "SessionEnd"},
		hooks.OnSubagent:   {"SubagentStart"},
	}
}

func eventOf(name string) string {
	name = strings.NewReplacer("-", "", "_", "").Replace(name)
	for event, names := range events() {
		if slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
			return event
		}
	}
	return ""
}

func (d dialect) moment(event string, in input) hooks.Event {
	m := hooks.Event{
		Kind: event, Transcript: in.TranscriptPath, Subagent: in.AgentID, Prompt: cmp.Or(in.Prompt, in.InitialPrompt),
		Mute: slices.Contains(d.mute, event), Usage: in.usage(),
		// Only a turn that ended well can be prolonged.
		Forced: in.StopHookActive || in.LoopCount > 0 || in.Status != "" && in.Status != "completed" ||
			in.HookEventName == "StopFailure" || in.HookEventName == "SessionEnd" || d.client == "opencode",
	}
	m.Command, m.Files = in.call()
	switch {
	case event == hooks.OnCompacting && d.client == "gemini" && in.Trigger == "auto":
		m.Kind = hooks.OnStop // it comes before every request, and compacts nothing
		m.Forced = true
	case event != hooks.OnStart:
	case in.Source == "compact":
		m.Kind = hooks.OnCompacted
	case in.Source == "resume":
		m.Kind = hooks.OnResume
	case d.client == "opencode": // its plugin holds the brief only as long as it runs
		m.Kind = hooks.OnAttach
	}
	return m
}

// reply returns the answer to print, which is nothing if there is no advice.
func (d dialect) reply(named string, a hooks.Reply) []byte {
	names := events()[eventOf(named)]
	event := names[0]
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, named) }); i >= 0 && d.client != "vscode" {
		event = names[i]
	}
	answer := filled(d.word(event, a))
	if len(answer) == 0 {
		return nil
	}
	data, _ := json.Marshal(answer, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append(data, '\n')
}
