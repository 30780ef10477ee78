package codex

import (
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// mcpCall reads the call of an MCP tool. Its server is in the namespace, or in
// older versions at the start of the name.
func (r reader) mcpCall(arguments string) {
	name := r.Name
	if r.Namespace != "" {
		name = strings.TrimSuffix(r.Namespace, "__") + "__" + name
	}
	server, tool, _ := trail.SplitMCPName(name)
	if s, outward := trail.ToolCall(server, tool, arguments); outward {
		s.Key = r.CallID
		r.Add(s)
	}
}

// mcpEnded reads the event that has an MCP call's result.
func (r reader) mcpEnded() {
	call, outward := trail.ToolCall(r.Server, r.Tool, string(r.Arguments))
	if !outward {
		return
	}
	outcome, output := trail.Failed, ""
	if r.Status == "completed" && (r.Result == nil || !r.Result.IsError) {
		outcome = trail.OK
	}
	if r.Result != nil {
		output = r.Result.content()
	}
	r.Update(r.pending(call), func(s *trail.Step) { s.Answer(outcome, output) })
}
