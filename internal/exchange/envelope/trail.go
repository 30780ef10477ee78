package envelope

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A Trail is the digest of the sessions that led to the export, as one.
type Trail struct {
	Client string `json:"client,omitempty"` // of the last session
	Steps  []Step `json:"steps"`
}

// A Step is a [trail.Step] without what ties it to a transcript or a machine.
type Step struct {
	Kind trail.Kind `json:"kind"`
	At   time.Time  `json:"at,omitzero"`
	User bool       `json:"user,omitzero"` // a turn that a person gave

	Text    string `json:"text,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
	MidTurn bool   `json:"mid_turn,omitzero"`
	Interim bool   `json:"interim,omitzero"`
	Sub     bool   `json:"sub,omitzero"`

	Dir        string        `json:"dir,omitempty"`
	Outcome    trail.Outcome `json:"outcome,omitempty"`
	Exit       int           `json:"exit,omitzero"`
	Output     string        `json:"output,omitempty"`
	Skipped    bool          `json:"skipped,omitzero"`
	Tested     bool          `json:"tested,omitzero"`
	Background bool          `json:"background,omitzero"`
	Files      []File        `json:"files,omitempty"`
	Todos      []trail.Todo  `json:"todos,omitempty"`
	Acts       []shell.Fate  `json:"acts,omitempty"`   // what became of each outside action of a command
	Commit     shell.Fate    `json:"commit,omitempty"` // and of its commits
}

func newStep(s trail.Step) Step {
	return Step{
		Kind:       s.Kind,
		At:         s.At,
		User:       s.Kind == trail.Turn && s.ByAPerson(),
		Text:       s.Text,
		Prompt:     s.Prompt,
		MidTurn:    s.MidTurn,
		Interim:    s.Interim,
		Sub:        s.Sub,
		Dir:        s.Dir,
		Outcome:    s.Outcome,
		Exit:       s.Exit,
		Output:     s.Output,
		Skipped:    s.Skipped,
		Tested:     s.Tested,
		Background: s.Background,
		Files:      filesOf(s.Files),
		Todos:      s.Todos,
		Acts:       s.Acts,
		Commit:     s.Commit,
	}
}

// local is the reverse of [newStep], but for the step's time. A turn is marked as imported.
func (s Step) local() trail.Step {
	step := trail.Step{
		Kind:       s.Kind,
		Text:       s.Text,
		Prompt:     s.Prompt,
		MidTurn:    s.MidTurn,
		Interim:    s.Interim,
		Sub:        s.Sub,
		Dir:        s.Dir,
		Outcome:    s.Outcome,
		Exit:       s.Exit,
		Output:     s.Output,
		Skipped:    s.Skipped,
		Tested:     s.Tested,
		Background: s.Background,
		Files:      changesOf(s.Files),
		Todos:      slices.Clone(s.Todos),
		Acts:       slices.Clone(s.Acts),
		Commit:     s.Commit,
	}
	switch {
	case s.Kind == trail.Turn && s.User:
		step.Source = trail.ImportedUser
	case s.Kind == trail.Turn:
		step.Source = "an agent or a script, by an imported file"
	}
	return step
}

// A File is a [shell.Change] without its delta and its lines, which are not for others to see.
type File struct {
	Path    string `json:"path"`
	Created bool   `json:"created,omitzero"`
	Removed bool   `json:"removed,omitzero"`
}

func filesOf(changes []shell.Change) []File {
	var files []File
	for _, c := range changes {
		files = append(files, File{Path: c.Path, Created: c.Created, Removed: c.Removed})
	}
	return files
}

func changesOf(files []File) []shell.Change {
	var changes []shell.Change
	for _, f := range files {
		changes = append(changes, shell.Change{Path: f.Path, Created: f.Created, Removed: f.Removed})
	}
	return changes
}

var (
	stepKinds = []trail.Kind{
		trail.Turn, trail.Reply, trail.Question, trail.Summary, trail.Command, trail.Call,
		trail.Edit, trail.Todos, trail.Plan, trail.Subagent, trail.Stop,
	}
	outcomes = []trail.Outcome{
		"", trail.Running, trail.OK, trail.Failed, trail.Blocked, trail.Rejected,
		trail.Unknown, trail.Limit, trail.Interrupted, trail.Errored,
	}
)

// NewTrail returns the digest of a lineage in the worktree at root, or nil if it is empty.
func NewTrail(lineage []trail.Step, root string) *Trail {
	client := ""
	for _, s := range lineage {
		if s.Session.Client != trail.AddedToBrief {
			client = s.Session.Client
		}
	}
	return newTrail(client, infer.Essential(lineage, root))
}

// WholeTrail is [NewTrail] for the steps of one session, with none left out.
func WholeTrail(steps []trail.Step) *Trail { return newTrail("", steps) }

func newTrail(client string, steps []trail.Step) *Trail {
	t := &Trail{Client: client}
	for _, s := range steps {
		if slices.Contains(stepKinds, s.Kind) {
			t.Steps = append(t.Steps, newStep(s))
		}
	}
	if len(t.Steps) == 0 {
		return nil
	}
	return t
}

// Turns returns the turns that a person gave.
func (t *Trail) Turns() []string {
	if t == nil {
		return nil
	}
	var turns []string
	for _, s := range t.Steps {
		if s.User {
			turns = append(turns, s.Text)
		}
	}
	return turns
}

// Local returns the steps as this clone would store them: redacted, in order of
// time, none later than now, and none in the local user's name.
func (t *Trail) Local(now time.Time) []trail.Step {
	var (
		steps []trail.Step
		at    time.Time
	)
	for _, in := range t.Steps {
		if !slices.Contains(stepKinds, in.Kind) || !slices.Contains(outcomes, in.Outcome) {
			continue // of a later version
		}
		if in.At.After(at) && !in.At.After(now) {
			at = in.At.UTC()
		}
		s := in.local()
		s.Seq = len(steps) + 1
		s.At = at
		steps = append(steps, trail.Stored(s))
	}
	return steps
}
