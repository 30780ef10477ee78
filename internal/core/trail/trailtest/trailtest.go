// Package trailtest writes small trails for the tests of what reads them.
package trailtest

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Root is the folder in which every session runs.
const Root = "/shop"

// Start is when every session begins.
var Start = time.Date(2027, 1, 31, 9, 0, 0, 0, time.UTC)

// A Session is a trail being written. Each step takes ten seconds.
type Session struct {
	recorder *trail.Recorder
	now      time.Time
}

// New returns a session with no steps.
func New() *Session {
	session := &trail.Session{Client: "claude", ID: "test", Dir: Root}
	return &Session{recorder: trail.NewRecorder(session, nil), now: Start}
}

// Steps returns the steps as a lineage has them.
func (s *Session) Steps() []trail.Step {
	steps := slices.Clone(s.recorder.Steps())
	for i := range steps {
		steps[i].Session = s.recorder.Session
		steps[i].Ref = fmt.Sprintf("t1.%d", steps[i].Seq)
	}
	return steps
}

// Add appends any step.
func (s *Session) Add(step trail.Step) *Session {
	s.now = s.now.Add(10 * time.Second)
	s.recorder.Clock(s.now.Format(time.RFC3339))
	s.recorder.Add(step)
	return s
}

// Pause lets time pass.
func (s *Session) Pause(d time.Duration) *Session {
	s.now = s.now.Add(d)
	return s
}

// User appends a request.
func (s *Session) User(text string) *Session {
	return s.Add(trail.Step{Kind: trail.Turn, Text: text})
}

// Note appends what the agent says while it works.
func (s *Session) Note(text string) *Session {
	return s.Add(trail.Step{Kind: trail.Reply, Text: text, Interim: true})
}

// Answer appends the reply with which the agent ends its turn.
func (s *Session) Answer(text string) *Session {
	return s.Add(trail.Step{Kind: trail.Reply, Text: text})
}

// Run appends a command that has ended.
func (s *Session) Run(command string, exit int, output string) *Session {
	step := trail.Step{Kind: trail.Command, Text: command, Dir: Root}
	step.Finish(exit, output)
	return s.Add(step)
}

// Begin appends a command that has no result.
func (s *Session) Begin(command string) *Session {
	return s.Add(trail.Step{Kind: trail.Command, Text: command, Dir: Root})
}

// Edit appends an edit of a file of the project.
func (s *Session) Edit(path string) *Session {
	return s.change(shell.Change{Path: shell.Join(Root, path)})
}

// Replace appends an edit that puts one text in the place of another.
func (s *Session) Replace(path, old, with string) *Session {
	return s.change(shell.Change{Path: shell.Join(Root, path), Delta: shell.Delta(old, with)})
}

func (s *Session) change(c shell.Change) *Session {
	return s.Add(trail.Step{Kind: trail.Edit, Dir: Root, Outcome: trail.OK, Files: []shell.Change{c}})
}

// Commit appends a git commit that succeeds.
func (s *Session) Commit(hash, subject string) *Session {
	return s.Run(fmt.Sprintf("git commit -am %q", subject), 0, fmt.Sprintf("[main %s] %s", hash, subject))
}

// TurnDown appends a step that the user did not allow, and what they said.
func (s *Session) TurnDown(step trail.Step, said string) *Session {
	step.Dir, step.Outcome = Root, trail.Rejected
	s.Add(step)
	s.recorder.Objected(step.Kind, said)
	return s
}

// Limit appends a stop at a usage limit.
func (s *Session) Limit() *Session {
	return s.Add(trail.Failure("rate_limit", "You've hit your limit. It resets at 17:00"))
}
