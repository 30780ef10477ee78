package claude

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// queue records a message typed while the agent worked. It stands in until the
// message is delivered, which never happens if the session ends first.
func (r reader) queue() {
	said := strings.TrimSpace(r.Content.text())
	switch {
	case r.Operation == "popAll", r.Operation == "popOne": // the user took it back to edit
		r.Retract(queueKey(said))
	case r.Operation != "enqueue":
	case r.handBack(said):
	case strings.HasPrefix(said, "<") && !strings.HasPrefix(said, "<"+pasteTag):
		r.notifications(said)
	case r.byAPerson(r.marks, said):
		r.standIn(said)
	}
}

func (r reader) standIn(said string) {
	turn := trail.Step{Kind: trail.Turn, Key: queueKey(said), Text: withoutPasteTags(said), MidTurn: true}
	objective, isGoal := objectiveIn(said)
	switch {
	case isGoal:
		turn.Text, turn.Goal = objective, true
	case isCommand(said), strings.HasPrefix(said, "{"), strings.Contains(said, "(baton:"):
		return
	}
	attach(&turn, r.Content)
	r.tell(turn)
}

// isCommand reports whether a line begins with a slash command, and not with a path.
func isCommand(line string) bool {
	name, _, _ := strings.Cut(line, " ")
	return strings.LastIndexByte(name, '/') == 0
}

const queued = "queued "

func queueKey(said string) string { return queued + trail.Fingerprint(strings.TrimSpace(said)) }

// delivered drops the stand-ins for a message. The queue does not say whose a
// message is, and the client may deliver it in a frame or with others.
func (r reader) delivered(said string) {
	const within = 300 // steps
	r.Retract(queueKey(asTyped(said)))
	steps := r.Steps()
	lines := ""
	for _, s := range slices.Backward(steps[max(0, len(steps)-within):]) {
		if !strings.HasPrefix(s.Key, queued) {
			continue
		}
		if lines == "" {
			lines = "\n" + trail.Stored(trail.Step{Text: said}).Text + "\n"
		}
		if strings.Contains(lines, "\n"+s.Text+"\n") {
			r.Retract(s.Key)
		}
	}
}

// queuedCommand reads a message that was delivered while the agent worked.
func (r reader) queuedCommand() {
	a := r.Attachment
	said := a.Prompt.text()
	r.delivered(said)
	if r.IsSidechain || !r.byAPerson(a.marks, said) || a.Origin == nil && !r.byAPerson(r.marks, said) {
		r.foreign(said)
		return
	}
	r.typed(a.Prompt, true)
}
