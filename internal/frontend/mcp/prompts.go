package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A prompt is a request that the user can pick in their client.
type prompt struct{ name, description, text string }

var prompts = []prompt{
	{
		name:        "wake-up",
		description: "Load what is known here before starting work.",
		text: "Call baton's get_brief tool. Keep to its constraints, and do not retry what it rules out. " +
			"If it lists unfinished tasks, take one up only if I ask. Then tell me in two lines what you loaded.",
	},
	{
		name:        "hand-off",
		description: "Write down what the next agent needs, and hand over.",
		text: "Prepare to hand this work to another agent. With baton's record tool, write down what only you know: " +
			"the goal, each rule I gave (as a constraint, in my exact words), each decision with its reason, " +
			"each dead end with what you observed and why you think it failed, open todos, and one next step. " +
			"Mark nothing as fact that you did not check. Then call the handoff tool, and tell me its id.",
	},
	{
		name:        "receive",
		description: "Take over a task from another agent.",
		text: "You are taking over from another agent. If you were not given a brief, call baton's get_brief tool, " +
			"with the name of the task if it only lists them. Before you build on a claim, " +
			"run `baton verify` in the shell, or if it has nothing to verify, the last test command. " +
			"Repeat no outside action that the brief lists. If the result differs from the brief, stop and tell me. " +
			"Otherwise go on with the open request or the next step.",
	},
}

// A Command is a prompt that takes the name of an agent. The plugin has each as a slash command too.
type Command struct{ Name, Description, Text string }

// The commands.
var (
	Pull = Command{
		Name:        "pull",
		Description: "Pick up where another agent stopped.",
		Text: "Call baton's `handoff` tool with `from` set to the agent or the session id that the user names, " +
			"such as `codex`, or else to `latest`. " +
			"That puts this session on the other one's task, and returns its brief. " +
			"Say in one line whose work it is. " +
			"Keep to the rules in the brief, repeat no outside action that it lists, " +
			"and go on with its open request or next step.",
	}
	Pass = Command{
		Name:        "pass",
		Description: "Hand this session to another agent.",
		Text: "Run `baton pass AGENT` in the shell, with the agent that the user names, such as `codex`. " +
			"It opens that agent in a new pane, or prints a line for the user to run. " +
			"Show them what it printed, and stop there. " +
			"If they name no agent, or a sandbox keeps the command from working, " +
			"call baton's `handoff` tool instead, and tell them to run `baton pass AGENT` in a terminal.",
	}
)

// addCommands serves the commands, which need a session and a shell.
func addCommands(srv *sdk.Server) {
	agent := []*sdk.PromptArgument{{Name: "agent", Description: "such as codex or claude"}}
	for _, c := range []Command{Pull, Pass} {
		srv.AddPrompt(&sdk.Prompt{Name: c.Name, Description: c.Description, Arguments: agent}, c.get)
	}
}

func (c Command) get(ctx context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	p := prompt{text: c.Text}
	if agent := req.Params.Arguments["agent"]; agent != "" {
		p.text += "\n\nThe user names: " + agent
	}
	return p.get(ctx, req)
}

func addPrompts(srv *sdk.Server) {
	for _, p := range prompts {
		srv.AddPrompt(&sdk.Prompt{Name: p.name, Description: p.description}, p.get)
	}
}

func (p prompt) get(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	message := &sdk.PromptMessage{Role: "user", Content: &sdk.TextContent{Text: p.text}}
	return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{message}}, nil
}
