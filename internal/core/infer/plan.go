package infer

import (
	"path"
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// A Plan is what the agent proposed to do: a step of that kind, whose Outcome says what
// the user made of it, or an answer that is a plan.
type Plan struct {
	trail.Step
	Outline prose.Outline
	Begun   bool // files were edited after it
	// Stale says that work on it was followed by several more answers.
	Stale bool
}

// livePlan returns the latest plan, unless it was for a piece of work that is finished.
func livePlan(steps []trail.Step, live Piece, root string) *Plan {
	answer := planInAnAnswer(live)
	at := len(steps) - 1
	for at >= 0 && steps[at].Kind != trail.Plan && &steps[at] != answer {
		at--
	}
	if at < 0 || !isOf(live, steps, at) {
		return nil
	}
	plan := &Plan{Step: steps[at], Outline: prose.OutlineOf(steps[at].Text)}
	edited := map[string]bool{}
	answers := 0
	for _, s := range steps[at+1:] {
		for _, file := range activity.Changed(s, root) {
			edited[path.Base(file)] = true
		}
		if s.Kind == trail.Reply && !s.Interim && len(edited) > 0 {
			answers++
		}
	}
	plan.Begun, plan.Stale = len(edited) > 0, answers > 2
	markEdited(plan.Outline, edited)
	return plan
}

// planInAnAnswer returns the latest answer of a piece that calls itself a plan and has numbered steps, or nil.
func planInAnAnswer(piece Piece) *trail.Step {
	const fewest = 3 // steps
	for _, e := range slices.Backward(piece.Exchanges) {
		if e.Conclusion == nil || len(e.facts.edited) > 0 {
			continue
		}
		answer := e.Messages[len(e.Messages)-1]
		titled := slices.ContainsFunc(answer.Statements[:min(len(answer.Statements), 3)], func(s *Statement) bool {
			return s.lead && s.cues.Has(prose.CuePlan)
		})
		if !titled {
			continue
		}
		steps := slices.DeleteFunc(prose.OutlineOf(answer.Text), func(l prose.Line) bool { return !l.IsStep() })
		if len(steps) >= fewest {
			return answer.Step
		}
	}
	return nil
}

// isOf reports whether steps[at] is in a piece of work, or is the plan that its first request carries out.
func isOf(piece Piece, steps []trail.Step, at int) bool {
	if len(piece.Exchanges) == 0 {
		return true
	}
	first := piece.Exchanges[0].Request
	begins := slices.IndexFunc(steps, func(s trail.Step) bool {
		return s.Ref == first.Ref && s.Session == first.Session
	})
	if at > begins {
		return true
	}
	return !slices.ContainsFunc(steps[at:begins], isWork)
}

var fileName = pattern.Lazy(`[\w-]+(\.[\w-]+)*\.[a-z]{1,5}\b`)

// markEdited marks each step that names files, if all of them have been edited. A file's
// name is told from other dotted words by an extension that an edited file has.
func markEdited(outline prose.Outline, edited map[string]bool) {
	extensions := map[string]bool{}
	for name := range edited {
		extensions[path.Ext(name)] = true
	}
	for i := range outline {
		if !outline[i].IsStep() {
			continue
		}
		named, done := 0, 0
		for j := i; j < len(outline) && (j == i || outline[j].Depth > prose.StepDepth); j++ {
			for _, name := range fileName().FindAllString(outline[j].Text, -1) {
				if extensions[path.Ext(name)] && outline[j].Depth < prose.CodeDepth {
					named++
					if edited[name] {
						done++
					}
				}
			}
		}
		outline[i].Edited = named > 0 && done == named
	}
}
