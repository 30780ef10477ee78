// Package tty runs a program on a terminal of its own, which it joins to the user's. So it sees what is typed and
// shown, and can make an offer on a line below the program's screen. All else passes through unchanged.
//
// It needs pseudo-terminals and job control, so it is not [Available] on Windows.
package tty

import "time"

// KeyName is the key that takes an offer. Agents hardly use it, and nobody presses it by habit.
const KeyName = "Ctrl-]"

// offerKey is what that key sends.
const offerKey = "\x1d"

// A Message is text that the user typed, as far as the keys tell. It knows of no cursor and no completion, so the
// program may have made something else of them.
type Message struct {
	Text string
	// Entered is when the user sent it. It is zero for the one that they are still writing.
	Entered time.Time
}
