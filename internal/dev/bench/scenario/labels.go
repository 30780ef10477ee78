// Package scenario has the benchmark's cases: sessions that are generated from a
// seed, whose truth is known, and labelled ones from a folder.
package scenario

// A Case is a transcript and the truth about it.
type Case struct {
	Name       string
	Transcript []byte
	Labels     Labels
}

// Labels is what a successor needs of a session. Each string is a phrase to look
// for, and the fields after Retracted are optional.
type Labels struct {
	ThroughLine int `json:"through_line,omitempty"` // the case is only so many lines of the transcript

	Goal        []string `json:"goal_terms"`
	Constraints []string `json:"constraints"`
	Files       []string `json:"edited_files"`
	Failures    []string `json:"unresolved_failures"`
	Todos       []string `json:"open_todos"`
	Next        []string `json:"next_terms"`
	Retracted   []string `json:"must_not_present_as_current"`

	// Lessons is what the agent learned: causes, attempts that were given up, and commands that work.
	Lessons []string `json:"lessons,omitempty"`
	// Corrections gives, for a retracted claim, the words that replaced it.
	Corrections map[string]string `json:"corrections,omitempty"`
	Checks      []Check           `json:"checks,omitempty"`
	Effects     []Effect          `json:"effects,omitempty"`
	Probes      []Probe           `json:"probes,omitempty"`
	LabelledBy  string            `json:"labelled_by"`
}

// A Check is a command and its latest result. A pass is Stale if the code that it
// tests was edited after it, and Fresh if no code was. Other passes are neither.
type Check struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Stale   bool   `json:"stale,omitempty"`
	Fresh   bool   `json:"fresh,omitempty"`
}

// An Effect is an action on the world outside, named by a term of its command.
// It is InDoubt if the session died before its result.
type Effect struct {
	Term    string `json:"term"`
	InDoubt bool   `json:"in_doubt,omitempty"`
}

// A Probe is a question for a reader of the brief.
type Probe struct {
	Question string   `json:"question"`
	Choices  []string `json:"choices"`
	Answer   int      `json:"answer"`           // an index of Choices
	Action   bool     `json:"action,omitempty"` // it asks what to do next, not for a fact
}
