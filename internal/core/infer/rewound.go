package infer

import (
	"slices"

	"github.com/baton/baton/internal/core/trail"
)

// Kept returns steps without the words that the user took back by a rewind.
func Kept(steps []trail.Step) []trail.Step {
	steps, _ = withoutRewound(steps)
	return steps
}

// withoutRewound drops the words of a branch that the user took back, and
// counts its turns. Its commands and edits did happen, so they stay.
func withoutRewound(all []trail.Step) (steps []trail.Step, turns int) {
	if !slices.ContainsFunc(all, func(s trail.Step) bool { return s.Kind == trail.Rewind }) {
		return all, 0
	}
	for _, s := range all {
		if s.Kind != trail.Rewind {
			steps = append(steps, s)
			continue
		}
		back := s.RewindsTo(steps)
		steps = slices.DeleteFunc(steps, func(old trail.Step) bool {
			gone := old.Session == s.Session && old.Seq >= back && !old.OutlastsRewind()
			if gone && old.Kind == trail.Turn {
				turns++
			}
			return gone
		})
	}
	return steps, turns
}
