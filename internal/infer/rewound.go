package infer

import "github.com/baton/baton/internal/trail"

// Kept returns steps without the words that the user took back by a rewind.
func Kept(steps []trail.Step) []trail.Step {
	steps, _ = withoutRewound(steps)
	return steps
}
