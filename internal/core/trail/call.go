package trail

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

var (
	outwardTool = pattern.Lazy(`(^|_)(send|reply|forward|publish|deploy|merge|push|refund|charge)(_|$)|` +
		`(^|_)(create|add|post|open|submit)_(\w+_)?(pull|pr|issue|ticket|comment|review|release|message|e?mail|` +
		`event|invoice|payment|page|post|tweet)(_|$)`)
	wordStart = pattern.Lazy(`([a-z])([A-Z])`)
)

// SplitMCPName takes apart the name mcp__SERVER__TOOL, which several clients give to an MCP server's tool.
func SplitMCPName(name string) (server, tool string, isMCP bool) {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, tool, _ = strings.Cut(rest, "__")
	return server, tool, isMCP
}

// ToolCall returns the step for a call of an MCP tool, if its name says that it
// acts on the world outside.
func ToolCall(server, tool, arguments string) (Step, bool) {
	name := strings.ToLower(wordStart().ReplaceAllString(strings.ReplaceAll(tool, "-", "_"), "${1}_$2"))
	first, _, _ := strings.Cut(name, "_")
	reads := slices.Contains([]string{"get", "list", "search", "read", "check"}, first)
	acts := !reads && !strings.Contains(name, "draft") && outwardTool().MatchString(name)
	return Step{Kind: Call, Text: server + "." + tool + " " + arguments}, acts
}

// Answer gives a call its result.
func (s *Step) Answer(outcome Outcome, output string) {
	s.Outcome, s.Output = outcome, scrub(output, 600)
}
