package brief

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file shows a plan or a client's summary: whole, or as an outline of whole lines.

func (w writer) plan() []*item {
	p := w.Trail.Plan
	if p == nil {
		return nil
	}
	state, top := "Not approved yet", essential
	switch {
	case p.Outcome == trail.OK:
		state = "Approved"
	case p.Outcome == trail.Rejected:
		state, top = "Turned down by the user", whole
	case p.Begun:
		state = "Proposed by the agent, which has edited files since"
	}
	if p.Stale {
		state += "; later requests may have changed it"
		top -= 0.5
	}
	if len(p.Files) > 0 {
		state += "; in " + code(p.Files[0].Path, 160)
	}
	if len(p.Outline) == 0 {
		return []*item{fixed(state + ".")}
	}
	return []*item{w.outline(state+".", p.Ref, p.Outline, top)}
}

// opening shows the summary with which the transcript begins, which is all that is left of the work before it.
func (w writer) opening() []*item {
	s := w.Trail.Opening
	if s == nil {
		return nil
	}
	top := essential - worth(min(len(w.Trail.Exchanges), 10))/10
	const lead = "The record begins with the client's summary of earlier work. " +
		"It is the client's claim, and what is above is newer."
	return []*item{w.outline(lead, s.Ref, prose.OutlineOf(s.Text), top)}
}

// outline returns a document whose steps have the worth top, and whose deeper lines have less.
func (w writer) outline(lead, ref string, lines prose.Outline, top worth) *item {
	size := 0
	for _, line := range lines {
		size += len(line.Text)
	}
	small := float64(size) <= 0.3*w.bytes()
	additions := []addition{{always, lead}}
	for i, line := range lines {
		value := top - 0.45*worth(max(line.Depth-prose.StepDepth, 0))
		switch {
		case i == 0:
			value = always
		case small:
			value = max(value, top-1.2)
		}
		additions = append(additions, addition{max(value, extra), i})
	}
	return growingItem("", additions, func(chosen selection) string {
		complete := len(chosen) > len(lines)
		shown := make([]string, 1, len(chosen))
		for i, line := range lines {
			dangles := i > 0 && line.IsLabel() && !complete && chosen[i+1] == 0
			if chosen[i] > 0 && !dangles {
				shown = append(shown, outlineLine(line))
			}
		}
		shown[0] = lead
		if left := len(lines) + 1 - len(shown); left > 0 {
			shown[0] += fmt.Sprintf(" This outline leaves out %s; all: `baton show %s`.", text.Count(left, "line"), ref)
		}
		return strings.Join(shown, "\n")
	})
}

func outlineLine(line prose.Line) string {
	if line.Edited {
		return verbatim(line.Text + " [its files were edited]")
	}
	return verbatim(line.Text)
}
