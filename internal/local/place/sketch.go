package place

import (
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A Sketch is as much of a preview as it takes to place a session, to rank it and to list it.
//
// Its steps are those that show its route, its markers, its last use of a tool and all after that. Each has
// either all of its words or none, so that a mask finds in it whatever it would find in the transcript.
type Sketch struct {
	agent.Preview
	// Opening is the first turn or marker that was not taken back, and the latest title, if it has them.
	Opening []trail.Step
	// Stopped is why the last turn ended early, if it did.
	Stopped trail.Outcome
}

// sketchOf returns the sketch of a preview.
func sketchOf(p agent.Preview) Sketch {
	s := Sketch{Preview: p}
	kept := infer.Kept(p.Steps)
	if i := slices.IndexFunc(kept, opens); i >= 0 {
		s.Opening = []trail.Step{kept[i]}
	}
	for _, step := range slices.Backward(kept) {
		if step.Kind == trail.Title {
			s.Opening = append(s.Opening, step)
			break
		}
	}
	if stop := infer.Talk(p.Steps).Stop; stop != nil {
		s.Stopped = stop.Outcome
	}

	lastTool := -1
	for i, step := range p.Steps {
		if step.IsToolUse() {
			lastTool = i
		}
	}
	turns, commands := turningPoints(p.Steps), placingCommands(p.Steps)
	s.Steps = nil
	for i, step := range p.Steps {
		asks := i > lastTool && step.Kind == trail.Turn || lastTool < 0 && step.Kind == trail.Marker
		switch {
		case asks, commands[i]:
			s.Steps = append(s.Steps, step)
		case turns[i], i >= lastTool, step.Kind == trail.Marker:
			s.Steps = append(s.Steps, wordless(step))
		}
	}
	return s
}

func opens(s trail.Step) bool { return s.Kind == trail.Turn || s.Kind == trail.Marker }

func wordless(s trail.Step) trail.Step {
	bare := trail.Step{
		Seq: s.Seq, Kind: s.Kind, At: s.At, Sub: s.Sub, Dir: s.Dir, Outcome: s.Outcome, Session: s.Session,
	}
	if s.Kind == trail.Marker {
		bare.ID = s.ID
	}
	if s.Source == trail.ByHand {
		bare.Source = s.Source
	}
	for _, f := range s.Files {
		bare.Files = append(bare.Files, shell.Change{Path: f.Path})
	}
	return bare
}

// turningPoints returns the indexes of the steps at which [Map.follow] may see a new folder, or change its course.
func turningPoints(steps []trail.Step) map[int]bool {
	type move struct{ from, to string }
	var last move // the latest change, if it was of one file
	points, seen := map[int]bool{}, map[string]bool{}
	for i, s := range steps {
		if mayAddWorktree(s) { // then the same folders may be in another worktree
			last = move{}
			clear(seen)
		}
		points[i] = s.Dir != "" && !seen[s.Dir]
		seen[s.Dir] = true
		for _, f := range s.Files {
			dir := filepath.Dir(filepath.FromSlash(f.Path))
			points[i] = points[i] || !seen[dir]
			seen[dir] = true
		}
		if len(s.Files) == 0 || s.Sub || !activity.TookEffect(s) {
			continue
		}
		var next move
		if len(s.Files) == 1 {
			next = move{s.Dir, filepath.Dir(filepath.FromSlash(s.Files[0].Path))}
		}
		points[i] = points[i] || next != last || len(s.Files) > 1
		last = next
	}
	return points
}

// placingCommands returns the indexes of the commands whose text [Map.follow] needs: those that may add
// a worktree, and the last that worked in each folder.
func placingCommands(steps []trail.Step) map[int]bool {
	needed, seen := map[int]bool{}, map[string]bool{"": true}
	for i, s := range slices.Backward(steps) {
		needed[i] = mayAddWorktree(s)
		if s.Kind != trail.Command || s.Sub {
			continue
		}
		dir := workedIn(s)
		needed[i] = needed[i] || !seen[dir]
		seen[dir] = true
	}
	return needed
}

// clone returns a copy of s whose steps can be masked, and have their session.
func (s Sketch) clone() Sketch {
	session := s.Session
	s.Steps, s.Opening = slices.Clone(s.Steps), slices.Clone(s.Opening)
	for _, steps := range [][]trail.Step{s.Steps, s.Opening} {
		for i := range steps {
			steps[i].Session = &session
		}
	}
	return s
}
