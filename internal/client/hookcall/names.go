package hookcall

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
)

// An eventName is what some client calls a kind of event.
type eventName struct{ name, kind string }

// commonNames are those of the common protocol. The first for each kind is its main one.
var commonNames = []eventName{
	{"SessionStart", spec.OnStart},
	{"UserPromptSubmit", spec.OnPrompt},
	{"PreToolUse", spec.OnBeforeTool},
	{"PostToolUse", spec.OnAfterTool},
	{"PostToolUseFailure", spec.OnAfterTool},
	{"PreCompact", spec.OnCompacting},
	{"Stop", spec.OnStop},
	{"StopFailure", spec.OnStop},
	{"SessionEnd", spec.OnStop},
	{"SubagentStart", spec.OnSubagent},
	{"PostModelRequest", spec.OnRequest},
}

// lookUp finds a name among the common ones and those of all clients, since a client
// may run another's hooks. Case, hyphens and underscores do not matter.
func lookUp(given string) eventName {
	given = strings.NewReplacer("-", "", "_", "").Replace(given)
	for _, n := range commonNames {
		if strings.EqualFold(n.name, given) {
			return n
		}
	}
	for _, c := range agent.Clients() {
		for name, kind := range c.Hooks.EventNames {
			if strings.EqualFold(name, given) {
				return eventName{name, kind}
			}
		}
	}
	return eventName{}
}

// Kind returns baton's name for the event that a client calls name, or "".
func Kind(name string) string { return lookUp(name).kind }

// replyName returns what a reply calls the event with a known name: that name as
// its client spells it, or else the main common name of its kind.
func replyName(given string, commonOnly bool) string {
	known := lookUp(given)
	if !commonOnly && strings.EqualFold(known.name, given) {
		return known.name
	}
	i := slices.IndexFunc(commonNames, func(n eventName) bool { return n.kind == known.kind })
	return commonNames[i].name
}
