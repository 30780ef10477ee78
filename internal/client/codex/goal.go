package codex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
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
	noteGoalAt    = "goal at"    // the Seq of the turn that gave it
	noteAgentGoal = "agent goal" // the fingerprint of the last one that the agent set itself, or unreadGoal
)

// unreadGoal stands for an objective that the agent's script works out, which is the next one in its turn.
const unreadGoal = "yes"

// agentSetGoal reads the agent's call of create_goal. The client may write no event for it.
func (r reader) agentSetGoal(objective string) {
	objective = strings.TrimSpace(objective)
	if objective == "" {
		r.Note(noteAgentGoal, unreadGoal)
		return
	}
	r.Note(noteAgentGoal, trail.Fingerprint(objective))
}

// agentTurnEnded ends the wait for an objective that could not be read.
func (r reader) agentTurnEnded() {
	if r.Cursor.Notes[noteAgentGoal] == unreadGoal {
		delete(r.Cursor.Notes, noteAgentGoal)
	}
}

func (r reader) goalUpdated() {
	objective := strings.TrimSpace(r.Goal.Objective)
	if r.Cursor.Notes[noteAgentGoal] == unreadGoal {
		r.agentSetGoal(objective)
	}
	switch {
	case r.Goal.Status == "complete":
		r.endGoal()
	case r.Cursor.Notes[noteAgentGoal] != trail.Fingerprint(objective):
		r.setGoal(objective)
	}
}

func (r reader) setGoal(objective string) {
	if objective == "" || r.Cursor.Notes[noteGoal] == trail.Fingerprint(objective) {
		return
	}
	r.Note(noteGoal, trail.Fingerprint(objective))
	r.Note(noteGoalAt, strconv.Itoa(r.LastSeq()+1))
	turn := trail.Step{Text: objective, Goal: true}
	if path, long := strings.CutPrefix(objective, "Read the Codex goal objective file at "); long {
		turn.Text = r.attached(strings.TrimSuffix(path, " before continuing."))
	}
	if turn.Text == "" {
		turn.Text, turn.Source = objective, "the client, for the user's /goal"
	}
	r.Told(turn)
}

// endGoal makes the same words again a new request.
func (r reader) endGoal() {
	delete(r.Cursor.Notes, noteGoal)
	delete(r.Cursor.Notes, noteGoalAt)
}

// clearGoal reads that the user has called the goal off, so that it is no longer an open request.
func (r reader) clearGoal() {
	at, _ := strconv.Atoi(r.Cursor.Notes[noteGoalAt])
	last := r.Last()
	ended := last.Kind == trail.Reply && !last.Interim || last.Outcome == trail.Interrupted
	if at > 0 && !ended && !r.toldAfter(at) {
		r.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	}
	r.endGoal()
}

func (r reader) toldAfter(seq int) bool {
	return slices.ContainsFunc(r.Steps(), func(s trail.Step) bool { return s.Kind == trail.Turn && s.Seq > seq })
}

// goalTakenBack forgets a goal that was set in the steps from back on.
func (r reader) goalTakenBack(back int) {
	if at, _ := strconv.Atoi(r.Cursor.Notes[noteGoalAt]); at >= back {
		r.endGoal()
	}
}

// goalNotice reads the message with which the client tells the model what the user did to the goal.
// For a goal that is cleared, it is the only record.
func (r reader) goalNotice(said string) {
	if !strings.HasPrefix(said, `<codex_internal_context source="user_goal">`) {
		return
	}
	for line := range strings.Lines(said) {
		if strings.HasPrefix(line, "User cleared the goal") {
			r.clearGoal()
		}
		if quoted, ok := strings.CutPrefix(line, "User set the goal: "); ok {
			var objective string
			jsonl.Decode([]byte(quoted), &objective)
			delete(r.Cursor.Notes, noteAgentGoal)
			r.setGoal(strings.TrimSpace(objective))
		}
	}
}

// echoesGoal reports whether a prompt only repeats the goal that was just set.
func (r reader) echoesGoal(said string) bool {
	last := r.Last()
	return last.Goal && last.Text == trail.Stored(trail.Step{Text: said}).Text
}

// goalCommand reads a message that is the command /goal, which some front ends
// send as it was typed, and reports whether it is one.
func (r reader) goalCommand(said string) bool {
	words := strings.Fields(said)
	if len(words) == 0 || words[0] != "/goal" {
		return false
	}
	argument := strings.TrimSpace(strings.TrimPrefix(said, "/goal"))
	switch {
	case argument == "clear":
		r.clearGoal()
	case !slices.Contains([]string{"pause", "resume", "edit"}, argument):
		r.setGoal(argument)
	}
	return true
}
