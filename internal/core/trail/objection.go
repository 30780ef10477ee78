package trail

import "strings"

// turnedDown ends the Prompt of a turn that gives the reason for a refusal.
const turnedDown = " that the user turned down"

// TurnsDown reports whether a turn is what the user said on refusing a plan or a tool call.
func (s Step) TurnsDown() bool {
	return s.Kind == Turn && s.MidTurn && strings.Contains(s.Prompt, turnedDown)
}

// Objected adds what the user said on turning down a step of the given kind.
func (r *Recorder) Objected(to Kind, said string) { r.Add(Objection(to, said)) }

// Objection returns the turn that [Recorder.Objected] adds.
func Objection(to Kind, said string) Step {
	what := "a tool call"
	if to == Plan {
		what = "a plan"
	}
	return Step{Kind: Turn, Text: said, Prompt: what + turnedDown, MidTurn: true}
}
