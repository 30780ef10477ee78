// Package agenthelp has the parts of the help that list agents, so that they follow the list of clients.
package agenthelp

import (
	"strings"

	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/upkeep"
)

// Starting returns the paragraph of the main help on how to begin.
func Starting() string {
	return wrap(`When an agent stops, run "baton pass AGENT" in the project. AGENT is ` +
		series(source.StartableAgents(), "or") + ". Nothing has to be set up first.")
}

// Agents returns the sentence that says what AGENT can be.
func Agents() string { return wrap("AGENT is " + series(source.StartableAgents(), "or") + ".") }

// Passing returns the start of the help of baton pass.
func Passing() string {
	starts := "Find your latest agent session in this worktree, write a brief of it, and start AGENT with " +
		"that brief. AGENT is " + series(source.StartableAgents(), "or") + ", and ARGS are passed on to it. " +
		"With no AGENT, print the brief."
	reads := "baton reads the sessions of " + series(source.ReadableAgents(), "and") + "."
	return wrap(starts) + "\n\n" + wrap(reads)
}

// Connecting returns the paragraph on what baton init gives each agent.
func Connecting() string {
	return wrap("Each agent gets the MCP server, hooks that brief it and record its work, and a short marked " +
		"block in its instruction file. The agents are " + series(upkeep.ConnectableAgents(), "and") + ". " +
		"With none named, init takes those that are installed here.")
}

// Sessions returns the start of the help of baton sessions.
func Sessions() string {
	return wrap("List the sessions that can be handed over: your latest agent sessions in this worktree, " +
		"starting with the one that baton pass would choose. " +
		"baton looks for those of " + series(source.ReadableTitles(), "and") + ".")
}

// ResumeFlag returns the usage of --resume.
func ResumeFlag() string {
	usage := "go back to AGENT's own earlier session, with only what happened since"
	if names := source.UnresumableAgents(); len(names) > 0 {
		usage += " (not " + series(names, "or") + ")"
	}
	return usage
}

// WithFlag returns the usage of --with.
func WithFlag() string {
	return "ask this installed `AGENT`, with no tools: " + series(source.AskableAgents(), "or")
}

// AgentsFlag returns the usage of --agents.
func AgentsFlag() string {
	return "the `AGENTS`, in order: " + strings.Join(source.HeadlessAgents(), ", ") + ", or a name from --acp"
}

// series joins words as in "a, b or c".
func series(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// wrap breaks a paragraph into lines that fit a terminal.
func wrap(paragraph string) string {
	const width = 80
	var lines []string
	for word := range strings.FieldsSeq(paragraph) {
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
