package claude

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// goalSet starts the client's answer to a /goal that it accepts.
const goalSet = "<local-command-stdout>Goal set:"

// objectiveIn reports whether a message is the command /goal, and returns the
// objective that it sets. That is "" if it only shows or clears the goal.
func objectiveIn(said string) (objective string, isGoal bool) {
	name, _ := text.Tagged(said, "command-name")
	switch {
	case strings.HasPrefix(said, "<") && strings.TrimPrefix(name, "/") == "goal":
		objective, _ = text.Tagged(said, "command-args")
	case said == "/goal", strings.HasPrefix(said, "/goal "):
		objective = strings.TrimSpace(strings.TrimPrefix(said, "/goal"))
	default:
		return "", false
	}
	if slices.Contains([]string{"clear", "stop", "off", "reset", "none", "cancel"}, strings.ToLower(objective)) {
		return "", true
	}
	return objective, true
}

// answeredLocally reads what the client printed for a slash command. Such a command
// asks nothing of the agent, unless it set a goal.
func (r reader) answeredLocally(output string) {
	last := r.Last()
	refusedGoal := last.Goal && last.ID == r.ParentUUID && !strings.HasPrefix(output, goalSet)
	if refusedGoal || last.Key == commandKey(last.Seq) {
		r.Retract(last.Key)
	}
}

// localCommand reads a slash command that the client wrote as a system record, as
// some versions do with /goal.
func (r reader) localCommand() {
	if r.CommandRun.Command == "goal" && strings.HasPrefix(r.Content.text(), goalSet) {
		r.AddOnce(trail.Step{Kind: trail.Turn, Text: r.CommandRun.Args, Goal: true, Sub: r.IsSidechain})
	}
}
