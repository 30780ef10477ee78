package brief

import (
	"fmt"

	"github.com/baton/baton/internal/core/text"
)

// A Leg is the reader's place in a relay.
type Leg struct {
	Number int
	Idle   int  // legs just before it that made no progress
	CutOff bool // the one before was ended in the middle of its work
}

// orders tells a leg what to do. They are part of the brief, so that a later brief does not
// take them for the user's words.
func (l Leg) orders() string {
	s := fmt.Sprintf("You are leg %d of `baton relay`, and nobody is watching. ", l.Number)
	if l.CutOff {
		s += "The leg before was cut off, so its last edit may be half done. "
	}
	if l.Idle > 0 {
		s += "Nothing came of the last " + text.Count(l.Idle, "leg") + ", so try another way. "
	}
	return s + "Work toward the goal until the checks pass. `baton verify` has just run them, and runs them again " +
		"after you, so saying that they pass ends nothing. Do not weaken them. " +
		"You may be stopped at any moment, so record decisions, dead ends and the next step with `baton add` as you " +
		"go, and take outside actions through `baton once KEY -- COMMAND`. " +
		"End with a question only if you cannot go on without the user: that stops the relay."
}
