package infer

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
)

// withoutPassing drops each turn that only asks to hand the session on, and what the agent said and did for that.
// Left in, it would be the open request, and the successor would hand the work on again.
func withoutPassing(all []trail.Step) []trail.Step {
	passes := func(s trail.Step) bool { return s.Kind == trail.Turn && prose.OnlyPasses(s.Text) }
	if !slices.ContainsFunc(all, passes) {
		return all
	}
	var steps []trail.Step
	passing := map[*trail.Session]bool{}
	for _, s := range all {
		if s.Kind == trail.Turn || s.Kind == trail.Marker || len(s.Files) > 0 {
			passing[s.Session] = passes(s)
		}
		callsBaton := s.Kind == trail.Command && strings.HasPrefix(s.Text, "baton ")
		isNoWork := s.Kind == trail.Turn || s.Kind == trail.Reply || callsBaton
		if !passing[s.Session] || !isNoWork {
			steps = append(steps, s)
		}
	}
	return steps
}

// WhoStopped returns [prose.WhoStopped] for the first of the user's turns that says, or "".
func WhoStopped(steps []trail.Step) string {
	for _, s := range Kept(steps) {
		if s.Kind == trail.Turn && prose.MeansEarlierSession(s.Text) {
			return prose.WhoStopped(s.Text)
		}
	}
	return ""
}
