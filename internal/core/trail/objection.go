package trail

import "strings"

// TurnsDown reports whether a turn is what the user said on refusing a plan or a tool call.
func (s Step) TurnsDown() bool {
	return s.Kind == Turn && s.MidTurn && strings.Contains(s.Prompt, " that the user turned down")
}
