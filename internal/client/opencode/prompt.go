package opencode

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// runQuoted matches an argument as `opencode run` passes it on: in quotes, if it has a space.
var runQuoted = pattern.Lazy(`(?s)^"((?:[^"]|\\")*)"$`)

// unquoted returns a prompt without the quotes that `opencode run` adds, and whether it had them.
func unquoted(prompt string) (string, bool) {
	if !strings.HasPrefix(prompt, `"`) || !strings.Contains(prompt, " ") {
		return prompt, false
	}
	match := runQuoted().FindStringSubmatch(prompt)
	if match == nil {
		return prompt, false
	}
	return strings.ReplaceAll(match[1], `\"`, `"`), true
}

// builtIn lists the commands that come with the client or with Kilo. The template of one is stored as if the user
// had typed it, with no mark. So each is known by how it starts, and by what stands before and after the arguments.
var builtIn = []struct{ name, start, before, after string }{
	{"/init", "Create or update `AGENTS.md` for this repository.\n", "(honor these):\n", "\n\n## How to investigate"},
	{"/review", "You are a code reviewer. Your job is to review", "\n\nInput: ", "\n\n---\n"},
	{"/review", "You are Kilo Code, an expert code reviewer", "\n## User Input\n\n", "\n\n---\n\n## Interpreting"},
	{"/schedule", "Manage scheduled prompts for this session.\n", "\nRequest: ", "\n\nUse the schedule tools"},
}

// typed returns what the user typed for a prompt: the command if it is the template of one, and else all of it.
func typed(prompt string) string {
	for _, command := range builtIn {
		if !strings.HasPrefix(prompt, command.start) {
			continue
		}
		_, rest, _ := strings.Cut(prompt, command.before)
		if arguments, _, found := strings.Cut(rest, command.after); found {
			return strings.TrimSpace(command.name + " " + arguments)
		}
	}
	return prompt
}

// sourceOf tells the prompt with which Kilo starts a new session to carry out a plan, which has no mark.
func sourceOf(prompt string) string {
	_, rest, _ := strings.Cut(prompt, "\n")
	if strings.HasPrefix(prompt, "Plan file: ") && strings.HasPrefix(rest, "Read this file first and treat it as") {
		return trail.ApprovedPlan
	}
	return ""
}

// goalAccepted starts what Kilo says in the agent's name when the user sets a goal.
const goalAccepted = "Goal active. "

// objectiveIn returns the goal that Kilo's command /goal sets, or "" for any other text.
func objectiveIn(command string) string {
	objective, isGoal := strings.CutPrefix(command, "/goal ")
	if !isGoal || strings.TrimSpace(objective) == "resume" {
		return ""
	}
	return objective
}

// attachment names a file that came with a prompt.
func attachment(name, mime string) string {
	if strings.HasPrefix(mime, "image/") {
		return trail.Picture(name)
	}
	return trail.File(name)
}
