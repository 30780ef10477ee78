package relaying

import (
	"time"

	"github.com/baton/baton/internal/ops/view"
)

// Options say who works on the task, and for how long.
type Options struct {
	Agents []Agent // in the order in which they take over
	// Say is what the user tells the first leg, such as the answer to a question.
	Say string

	MaxLegs int           // 20 by default
	MaxIdle int           // legs in a row without progress; 3 by default, or the number of agents
	MaxTime time.Duration // 0 for no limit
	LegTime time.Duration // an hour by default
	// CheckTime is the limit for each check, as in [evidence.VerifyOptions].
	CheckTime time.Duration
	// RotateAt is the percentage of its context at which a leg is ended. By default it
	// is 5 above that at which hooks tell the agent to record its state.
	RotateAt float64

	// Ask, if set, asks for permission to run the checks' commands. It is called only for a
	// person, and only if one of them has none.
	Ask func(commands []string) (bool, error)
	// Watch, if set, is told about once a second how the current leg stands.
	Watch func(Leg)
}

// A Agent is one that can take a leg.
type Agent struct {
	// Name is one of [source.HeadlessAgents], or with ACP any name.
	Name string
	// Args are given to it as they are. baton adds no permission of its own.
	Args []string
	// ACP is the command of an agent that speaks the Agent Client Protocol. Allow is the
	// kinds of tool that it may use when it asks, like edit and execute.
	ACP, Allow []string
}

// A Leg is one run of an agent in a relay.
type Leg struct {
	Number  int    `json:"number"` // from 1
	Agent   string `json:"agent"`
	Handoff string `json:"handoff"` // the short id of the handoff that has its brief
	Session string `json:"session,omitempty"`
	Resumed bool   `json:"resumed,omitzero"` // it took up an earlier session

	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Ending is ended, asked, limit, context, time, error, interrupted or killed.
	Ending string `json:"ending,omitempty"`
	// Passing is how many of the Checks passed after it.
	Passing  int  `json:"passing"`
	Checks   int  `json:"checks"`
	Progress bool `json:"progress"`

	// Usage and Doing, its latest step, are only for [Options.Watch].
	Usage view.Usage `json:"-"`
	Doing string     `json:"-"`
}

// Relayed is how a relay ended.
type Relayed struct {
	Task string `json:"task"` // its name
	// Outcome is passed, or why it stopped: max-legs, max-time, no-progress, in-doubt,
	// question, no-leave or interrupted.
	Outcome string `json:"outcome"`
	Reason  string `json:"reason"`  // the same in words, with what to do
	Passing int    `json:"passing"` // how many of the Checks pass
	Checks  int    `json:"checks"`
	Legs    []Leg  `json:"legs"`
}
