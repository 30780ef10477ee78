package codex

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// A goal is a thread's standing objective. The client repeats it whenever its
// status or its use of tokens changes.
type goal struct {
	Objective string `json:"objective"`
	Status    string `json:"status"`
}

// The reader's notes on the goal.
const (
	noteGoal      = "goal"       // the fingerprint of the objective that stands
	noteAgentGoal = "agent goal" // the agent has asked to set one itself, so the next is not the user's
)

func (r reader) goalUpdated() {
	byAgent := r.Cursor.Notes[noteAgentGoal] != ""
	delete(r.Cursor.Notes, noteAgentGoal)
	switch objective := strings.TrimSpace(r.Goal.Objective); {
	case r.Goal.Status == "complete":
		delete(r.Cursor.Notes, noteGoal) // the same words again are a new request
	case byAgent:
		r.Note(noteGoal, trail.Fingerprint(objective))
	default:
		r.setGoal(objective)
	}
}

func (r reader) setGoal(objective string) {
	if objective == "" || r.Cursor.Notes[noteGoal] == trail.Fingerprint(objective) {
		return
	}
	r.Note(noteGoal, trail.Fingerprint(objective))
	r.Told(trail.Step{Text: objective, Goal: true})
}

// goalCommand reads a message that is the command /goal, which some front ends
// send as it was typed, and reports whether it is one.
func (r reader) goalCommand(said string) bool {
	command, argument, _ := strings.Cut(strings.TrimSpace(said), " ")
	if command != "/goal" {
		return false
	}
	argument = strings.TrimSpace(argument)
	switch {
	case argument == "clear":
		delete(r.Cursor.Notes, noteGoal)
	case !slices.Contains([]string{"pause", "resume", "edit"}, argument):
		r.setGoal(argument)
	}
	return true
}
