package reading

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Stretch is steps in a row that are all the agent's own, or all its subagents'.
type Stretch struct {
	Sub   bool
	Steps []trail.Step
}

// Stretches splits steps where they pass from the agent to its subagents, or back.
func Stretches(steps []trail.Step) (list []Stretch) {
	for _, s := range steps {
		if len(list) == 0 || list[len(list)-1].Sub != s.Sub {
			list = append(list, Stretch{Sub: s.Sub})
		}
		list[len(list)-1].Steps = append(list[len(list)-1].Steps, s)
	}
	return list
}

// HasStep reports whether one of steps has an id.
func HasStep(steps []trail.Step, id string) bool {
	return slices.ContainsFunc(steps, func(s trail.Step) bool { return s.Ref == id })
}

// WorkDone counts what some steps did.
func WorkDone(steps []trail.Step) string {
	var commands, failed, subagents int
	files := map[string]bool{}
	for _, s := range steps {
		for _, f := range s.Files {
			files[f.Path] = true
		}
		if s.Kind == trail.Subagent {
			subagents++
		}
		if s.Kind == trail.Command {
			commands++
		}
		if s.Kind == trail.Command && s.Outcome == trail.Failed {
			failed++
		}
	}
	var parts []string
	add := func(n int, part string) {
		if n > 0 {
			parts = append(parts, part)
		}
	}
	add(commands, text.Count(commands, "command"))
	add(failed, fmt.Sprint(failed, " failed"))
	add(len(files), text.Count(len(files), "file")+" changed")
	add(subagents, text.Count(subagents, "subagent"))
	return cmp.Or(strings.Join(parts, ", "), text.Count(len(steps), "step"))
}

// IsStep reports whether id has the form of a step's.
func IsStep(id string) bool {
	_, _, ok := trail.ParseStepRef(id)
	return ok
}

// IsSession reports whether id has the form of a session's.
func IsSession(id string) bool {
	_, _, ok := trail.ParseSessionRef(id)
	return ok
}
