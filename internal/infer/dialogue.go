package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// A Progress is what became of a request.
type Progress string

// The states of a request.
const (
	Open     Progress = "open"
	Answered Progress = "answered"
	Cut      Progress = "interrupted" // the user stopped the agent while it worked on it
	Stopped  Progress = "stopped"     // a limit or an error ended the work, and the talk moved on
)

// A Request is a turn, and what became of it.
type Request struct {
	trail.Step
	Progress Progress
	// Context is the part of the agent's words without which the turn makes no
	// sense, and Before is the end of the message that it follows.
	Context, Before string

	dropped bool // its work was stopped, and the next turn did not take it up
}

// Dialogue is the talk of a lineage.
type Dialogue struct {
	Requests []Request // oldest first; of equal ones, only the last
	Rewound  int       // turns that the user took back

	// Stop is why the last turn ended early, if it did, and Unfinished says
	// that the record ends while the agent was still at work.
	Stop       *trail.Step
	Unfinished bool
	// Replies are the agent's last words: its answer, or its notes since the
	// last answer. Outdated says that a request has come since.
	Replies  []trail.Step
	Outdated bool
	Waiting  string      // a question that the agent asked last
	Summary  *trail.Step // the client's latest recap, unless a request or an answer has come since
}

// dialogue is a Dialogue being read.
type dialogue struct {
	Dialogue
	pending int      // Requests[pending:] have had no answer
	answers []string // the agent's final replies so far
	stalled bool     // a brief arrived, and no work has been done since
}

// Talk returns the dialogue of steps.
func Talk(steps []trail.Step) Dialogue {
	var d dialogue
	for i := range steps {
		if s := &steps[i]; !s.Sub {
			d.read(s)
		}
	}
	answered := slices.ContainsFunc(d.Requests[d.pending:], func(r Request) bool { return r.Session != nil && r.Session.Client == trail.Aside })
	if n := len(d.Replies); n > 0 && !answered && !d.Unfinished && !d.Outdated && d.Stop == nil && !d.Replies[n-1].Interim {
		d.Waiting = closingQuestion(d.Replies[n-1].Text)
	}
	d.dropRepeats()
	return d.Dialogue
}

func (d *dialogue) read(s *trail.Step) {
	switch s.Kind {
	case trail.Turn:
		d.turn(*s)
	case trail.Marker:
		d.relay(s)
		d.stalled, d.Stop, d.Waiting = true, nil, ""
	case trail.Reply:
		d.reply(*s)
	case trail.Summary:
		if s.Text != "" {
			d.Summary = s
		}
	case trail.Stop:
		d.Stop = s
		if s.Outcome == trail.Interrupted {
			d.settle(Cut)
		}
	case trail.Question:
		d.Unfinished = s.Outcome != ""
		if s.Outcome == "" {
			d.Waiting = s.Text
		}
	case trail.Command, trail.Call, trail.Edit, trail.Todos, trail.Subagent, trail.Plan:
		if s.Source == "" {
			d.Stop, d.Waiting, d.Unfinished = nil, "", s.Kind != trail.Plan || s.Outcome != ""
			d.stalled = d.stalled && (s.Kind == trail.Todos || s.Kind == trail.Command && shell.Parse(s.Text, s.Dir).OnlyLooks())
		}
	}
}

func (d *dialogue) turn(s trail.Step) {
	r := Request{Step: s, Progress: Open, Context: s.Prompt}
	if n := len(d.Replies); n > 0 && !s.MidTurn && !d.Outdated && !d.Replies[n-1].Interim {
		r.Before = ending(d.Replies[n-1].Text, 300)
	}
	if r.Context == "" && s.ByAPerson() {
		r.Context = context(s.Text, r.Before, d.answers)
	}
	// A request that was interrupted only to be given again at more length is one request.
	if n := len(d.Requests); n > 0 && d.pending == n && d.Requests[n-1].Progress == Cut && strings.HasPrefix(s.Text, d.Requests[n-1].Text+" ") {
		r.Context, r.Before = cmp.Or(r.Context, d.Requests[n-1].Context), cmp.Or(r.Before, d.Requests[n-1].Before)
		d.Requests, d.pending = d.Requests[:n-1], n-1
	}
	// "retry" after an interruption takes the interrupted request up again.
	for IsGoAhead(s.Text) && d.pending > 0 && d.Requests[d.pending-1].Progress == Cut && d.Stop != nil {
		d.pending--
		d.Requests[d.pending].Progress = Open
		if !d.Requests[d.pending].MidTurn {
			break
		}
	}
	if d.Stop != nil && !s.MidTurn && s.Session.Client != trail.Aside && !IsGoAhead(s.Text) && !takesUp().MatchString(s.Text) {
		for i := d.pending; i < len(d.Requests); i++ {
			d.Requests[i].dropped = true
		}
	}
	d.Requests = append(d.Requests, r)
	d.Waiting, d.stalled = "", false
	if s.Session.Client != trail.Aside {
		d.Stop, d.Unfinished, d.Summary = nil, true, nil
		d.Outdated = d.Outdated || !s.MidTurn
	}
}

func (d *dialogue) reply(s trail.Step) {
	if d.Outdated || !s.Interim || len(d.Replies) > 0 && !d.Replies[len(d.Replies)-1].Interim {
		d.Replies = nil
	}
	d.Replies = append(d.Replies, s)
	d.Outdated, d.Stop, d.Unfinished = false, nil, s.Interim
	if s.Interim {
		return
	}
	d.answers, d.Summary = append(d.answers, s.Text), nil
	// An agent that only acknowledges a brief has not done what it asks.
	if !d.stalled || !acknowledges().MatchString(s.Text) && closingQuestion(s.Text) == "" {
		d.settle(Answered)
	}
}

func (d *dialogue) settle(p Progress) {
	for ; d.pending < len(d.Requests); d.pending++ {
		r := &d.Requests[d.pending]
		if r.Progress = p; r.dropped {
			r.Progress = Stopped
		}
	}
}

// dropRepeats keeps the last of equal requests. A resumed session repeats its
// history, and users repeat themselves.
func (d *dialogue) dropRepeats() {
	type words struct{ text, context, source string }
	last := map[words]int{}
	for i, r := range d.Requests {
		last[words{text.Line(r.Text), r.Context, r.Source}] = i
	}
	i := -1
	d.Requests = slices.DeleteFunc(d.Requests, func(r Request) bool {
		i++
		return last[words{text.Line(r.Text), r.Context, r.Source}] != i
	})
}
