// Package trail is what was seen to happen in agents' sessions, in a form that
// is the same for every client. It is pure: each client's reader feeds a [Recorder],
// and package infer works out what the steps mean.
package trail

import (
	"cmp"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/shell"
)

// A Kind says what a step is.
type Kind string

// The kinds of step, and what Text holds for each.
const (
	Turn     Kind = "turn"     // words given to the agent
	Reply    Kind = "reply"    // the agent's words
	Question Kind = "question" // what the agent asked through a tool
	Summary  Kind = "summary"  // the client's recap of the session
	Command  Kind = "command"  // a command line
	Call     Kind = "call"     // a call of a tool that acts on the world outside
	Edit     Kind = "edit"     // nothing: see Files
	Todos    Kind = "todos"    // nothing: see Todos
	Plan     Kind = "plan"     // the plan
	Subagent Kind = "subagent" // its assignment
	Stop     Kind = "stop"     // the client's message on why the turn ended early
	Marker   Kind = "marker"   // a brief that arrived, if this clone has no record of it
	Rewind   Kind = "rewind"   // nothing: the user took back the turn at Seq Back, and all after it
	Title    Kind = "title"    // the client's name for the session; see [Recorder.Titled]
	Memory   Kind = "memory"   // a claim that the client keeps in its own memory; Prompt is its title
	Void     Kind = "void"     // nothing: the step proved to be a duplicate
	Erased   Kind = "erased"   // nothing: a person redacted the step
)

// An Outcome is how a step ended. It is empty while no result has been seen.
type Outcome string

// The outcomes of a command, an edit, a plan, a question or a subagent.
const (
	Running  Outcome = "running" // in the background
	OK       Outcome = "ok"      // for a plan: approved
	Failed   Outcome = "failed"
	Blocked  Outcome = "blocked"  // by a sandbox, the network or a missing program
	Rejected Outcome = "rejected" // by the user, so it never ran
	Unknown  Outcome = "unknown"  // it ended, and the transcript does not say how
)

// The outcomes of a [Stop].
const (
	Limit       Outcome = "limit"
	Interrupted Outcome = "interrupted"
	Errored     Outcome = "error"
)

// A Step is one thing that happened. All its text is free of secrets.
type Step struct {
	Seq  int       `json:"seq"` // from 1, within its session
	Kind Kind      `json:"kind"`
	At   time.Time `json:"at,omitzero"`
	// Key is how a reader finds the step again when its result arrives, and ID
	// is a second name: a record's own, or for a marker the id in the brief.
	Key string `json:"key,omitempty"`
	ID  string `json:"id,omitempty"`

	Text    string `json:"text,omitempty"`
	Source  string `json:"source,omitempty"`  // who gave a turn or had work done, if not the usual one
	Prompt  string `json:"prompt,omitempty"`  // what a turn answers, or what a call is for
	MidTurn bool   `json:"mid_turn,omitzero"` // a turn given while the agent worked
	Interim bool   `json:"interim,omitzero"`  // a reply that more work followed
	Sub     bool   `json:"sub,omitzero"`      // done by a subagent
	Goal    bool   `json:"goal,omitzero"`     // a turn given with /goal, as the session's standing objective
	Branch  string `json:"branch,omitempty"`  // on which a turn was given, as far as the transcript says
	Back    int    `json:"back,omitzero"`
	// Attached is the pictures and files that came with a turn; see [Step.Attach].
	Attached []string `json:"attached,omitempty"`

	Dir        string         `json:"dir,omitempty"`
	Outcome    Outcome        `json:"outcome,omitempty"`
	Exit       int            `json:"exit,omitzero"`
	Output     string         `json:"output,omitempty"` // the telling lines; a subagent's report; see also [Step.Ask]
	Skipped    bool           `json:"skipped,omitzero"` // the output says that tests were skipped
	Tested     bool           `json:"tested,omitzero"`  // the output names failed tests, whatever the command was
	Background bool           `json:"background,omitzero"`
	Files      []shell.Change `json:"files,omitempty"`
	Todos      []Todo         `json:"todos,omitempty"`
	// Acts is what became of each outside action of a command, and Commit of its commits; see [Step.Fates].
	Acts   []shell.Fate `json:"acts,omitempty"`
	Commit shell.Fate   `json:"commit,omitempty"`

	// Session and Ref place the step in a lineage. They are not stored with it.
	Session *Session `json:"-"`
	Ref     string   `json:"-"`
}

// The sources that several clients have.
const (
	ByHand       = "run by the user"                           // a command given to the client, or a title
	Parent       = "the parent agent"                          // a subagent's turns
	ApprovedPlan = "the agent's plan, which the user approved" // the turn that the client makes of one
)

// ImportedUser is the source of a turn that an imported file says a person gave.
const ImportedUser = "the user, by the word of an imported file"

// ByAPerson reports whether a turn is the user's, here or elsewhere. It decides
// how much of the turn is worth keeping, and never whose authority it has.
func (s Step) ByAPerson() bool {
	return s.Source == "" || s.Source == ImportedUser || s.Source == Relayed
}

// IsToolUse reports whether the agent ran a command or edited a file.
func (s Step) IsToolUse() bool { return s.Kind == Edit || s.Kind == Command && s.Source != ByHand }

// Words returns the text by which a search finds s.
func (s Step) Words() string {
	if s.Kind == Marker || s.Kind == Void {
		return ""
	}
	if s.Kind == Question {
		return cmp.Or(s.Output, s.Text)
	}
	parts := []string{s.Text, s.Prompt, s.Output}
	for _, f := range s.Files {
		rel, _ := shell.Within(s.Dir, f.Path)
		parts = append(parts, rel)
	}
	for _, t := range s.Todos {
		parts = append(parts, t.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// A Todo is an item of the agent's own list. Items with an ID change one
// entry of the list; a step whose items have none replaces the list.
type Todo struct {
	ID     string `json:"id,omitempty"`
	Text   string `json:"text,omitempty"`
	Status string `json:"status,omitempty"` // pending, in_progress, completed or deleted
}
