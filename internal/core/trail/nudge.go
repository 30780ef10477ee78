package trail

import "strings"

// Nudge starts the reason with which a hook of baton's forces another turn.
const Nudge = "[baton]"

// afterNudge is the source of what an agent does in a turn that baton forced.
const afterNudge = "after a reminder from baton"

// noteNudged is set in a cursor while its file is within such a turn.
const noteNudged = "nudged"

// Prompted notes that the agent was set to work again, by a person, a hook or a
// notification. [Recorder.Add] does so for every turn.
//
// A [Nudge] is no request, so what the agent says to it is no answer, and what it
// does leaves its real answer standing. That lasts until the next prompt.
func (r *Recorder) Prompted(prompt string) {
	if isNudge(prompt) {
		r.Note(noteNudged, "yes")
	} else {
		delete(r.Cursor.Notes, noteNudged)
	}
}

// Injected reads text that a hook or a plugin added to the conversation, of
// which only a brief or a nudge matters.
func (r *Recorder) Injected(text string) {
	if isNudge(text) {
		r.Prompted(text)
	}
	r.Mark(text)
}

func isNudge(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), Nudge) }

func (r *Recorder) nudged() bool { return r.Cursor.Notes[noteNudged] != "" }

// keepAfterNudge marks a step of a forced turn, and reports whether it is worth
// keeping. Stopping such a turn cuts no request short, but a limit is still news.
func (s *Step) keepAfterNudge() bool {
	switch s.Kind {
	case Turn, Reply, Question:
		return false
	case Stop:
		return s.Outcome != Interrupted
	case Command, Call, Edit, Todos, Subagent, Plan:
		if s.Source == "" {
			s.Source = afterNudge
		}
	}
	return true
}
