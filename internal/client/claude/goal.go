package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// goalSet starts the client's answer to a /goal that it accepts.
const goalSet = "<local-command-stdout>Goal set:"

// noteBeforeCommand is the parent of a system record with a command, until its output is read.
const noteBeforeCommand = "before command"

// objectiveIn reports whether a message is the command /goal, and returns the
// objective that it sets. That is "" if it only shows or clears the goal.
func objectiveIn(said string) (objective string, isGoal bool) {
	rest, isGoal := strings.CutPrefix(asTyped(said), "/goal")
	objective = strings.TrimSpace(rest)
	if !isGoal || rest != "" && !strings.ContainsAny(rest[:1], " \t\n") {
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
	r.goalCleared(output)
	last := r.Last()
	refusedGoal := last.Goal && last.ID == r.ParentUUID.id && !strings.HasPrefix(output, goalSet)
	if refusedGoal || last.Kind == trail.Turn && r.Cursor.Notes[noteCommand] == strconv.Itoa(last.Seq) {
		r.Update(last.Key, func(s *trail.Step) { *s = trail.Step{Seq: s.Seq, At: s.At, Kind: trail.Void} })
	}
}

// goalCleared stops the work on a goal that the user cleared before it had an answer.
func (r reader) goalCleared(output string) {
	if !strings.HasPrefix(output, "<local-command-stdout>Goal cleared:") {
		return
	}
	for _, s := range slices.Backward(r.Steps()) {
		if s.Goal {
			r.add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
		}
		if s.Kind == trail.Turn || s.Kind == trail.Reply && !s.Interim || s.Outcome == trail.Interrupted {
			return
		}
	}
}

// localCommand reads a slash command that the client wrote as system records, as
// some versions do with /goal: first the command, and then what it printed.
func (r reader) localCommand() {
	said := r.Content.text()
	if strings.HasPrefix(said, "<command-") && asTyped(said) != "/clear" {
		r.delivered(said)
		r.branch()
		r.Note(noteBeforeCommand, r.ParentUUID.id)
		return
	}
	key := turnKey(cmp.Or(r.Cursor.Notes[noteBeforeCommand], r.ParentUUID.id))
	delete(r.Cursor.Notes, noteBeforeCommand)
	r.goalCleared(said)
	printed, isSet := strings.CutPrefix(said, goalSet)
	if !isSet {
		return
	}
	printed, _, _ = strings.Cut(printed, "</local-command-stdout>")
	objective := strings.TrimSpace(cmp.Or(r.CommandRun.Args, printed))
	r.delivered("/goal " + objective)
	if !r.byAPerson(r.marks, "/goal "+objective) {
		return
	}
	r.AddOnce(trail.Step{Kind: trail.Turn, Key: key, ID: r.UUID, Text: objective, Goal: true, Sub: r.IsSidechain})
}
