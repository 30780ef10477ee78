package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func addPrompts(srv *sdk.Server) {
	for _, p := range []struct{ name, description, text string }{
		{
			"wake-up", "Load what is known here before starting work.",
			"Call baton's get_brief tool. Keep to its constraints, and do not retry what it rules out. " +
				"If it lists unfinished tasks, take one up only if I ask. Then tell me in two lines what you loaded.",
		},
		{
			"hand-off", "Write down what the next agent needs, and hand over.",
			"Prepare to hand this work to another agent. With baton's record tool, write down what only you know: the goal, " +
				"each rule I gave (as a constraint, in my exact words), each decision with its reason, each dead end with what you " +
				"observed and why you think it failed, open todos, and one next step. Mark nothing as fact that you did not check. " +
				"Then call the handoff tool, and tell me its id.",
		},
		{
			"receive", "Take over a task from another agent.",
			"You are taking over from another agent. If you were not given a brief, call baton's get_brief tool, with the name of " +
				"the task if it only lists them. Before you build on a claim, run `baton verify` in the shell, or if it has nothing " +
				"to verify, the last test command. Repeat no outside action that the brief lists. If the result differs from the brief, stop and tell me. Otherwise go on with the open request or the next step.",
		},
	} {
		srv.AddPrompt(&sdk.Prompt{Name: p.name, Description: p.description}, func(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: p.text}}}}, nil
		})
	}
}
