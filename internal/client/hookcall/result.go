package hookcall

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/pattern"
)

// commandResult is the union of the forms in which clients give what a command printed.
type commandResult struct {
	Stdout           string `json:"stdout"`
	Stderr           string `json:"stderr"`
	Output           string `json:"output"`
	LLMContent       string `json:"llm_content"`
	TextResultForLLM string `json:"text_result_for_llm"`
	ExitCode         int    `json:"exit_code"`
}

// wrapping matches what clients add to a command's output. Its groups are an exit status.
var wrapping = pattern.Lazy(`(?m)^(?:Exit [Cc]ode:? (\d+)$|<\w+: \S+ completed with exit code (\d+)>$|` +
	`</?untrusted_context>$|Process Group PGID: \d+$|Output: )`)

// toolResult returns what a command printed, and whether the client says that it failed.
func toolResult(in spec.HookInput, eventName string) (output string, failed bool) {
	raw := slices.Concat(in.ToolResponse, in.ToolResult, in.ToolOutput)
	decode(raw, &output)
	if output != "" {
		raw = []byte(output) // it may be a string of JSON
	}
	var r commandResult
	decode(raw, &r)
	output = cmp.Or(strings.TrimSpace(r.Stdout+"\n"+r.Stderr), r.Output, r.LLMContent, r.TextResultForLLM,
		output, in.Error, in.ErrorMessage)
	failed = r.ExitCode != 0 || lookUp(eventName).name == "PostToolUseFailure"
	if !strings.Contains(output, "xit ") { // most clients add nothing, and the pattern is slow
		return output, failed
	}
	for _, m := range wrapping().FindAllStringSubmatch(output, -1) {
		failed = failed || strings.Trim(m[1]+m[2], "0") != ""
	}
	return wrapping().ReplaceAllString(output, ""), failed
}
