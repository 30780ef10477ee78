package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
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

// An Exchange is a request, the work that followed it, and what the agent concluded.
// Words that the user adds while the agent works begin an exchange of their own.
type Exchange struct {
	// Request has no text if the record begins in the middle of work.
	Request  trail.Step
	Progress Progress
	// Context is the part of the agent's words without which the request makes no
	// sense, and Before is the end of the message that it follows.
	Context, Before string
	Work            []trail.Step // all steps up to the next request

	// The rest is filled in by [From], and not by [Talk].

	N        int       // its number in the lineage, from 1
	Parts    []*Part   // the request, in order
	Messages []Message // what the agent said, and its subagents reported
	// Conclusion is the statement that best stands for the agent's answer; nil if it gave none.
	Conclusion *Statement
	// Routine says that the request only told the agent to go on, or to commit.
	Routine bool

	facts     facts
	abandoned bool // its work was stopped, and the next turn did not take it up
}

// Dialogue is the talk of a lineage.
type Dialogue struct {
	Exchanges []*Exchange // oldest first
	Rewound   int         // turns that the user took back

	// Stop is why the last turn ended early, if it did, and Unfinished says
	// that the record ends while the agent was still at work.
	Stop       *trail.Step
	Unfinished bool
	Waiting    Question // what the agent asked last; it has no text if none waits
	// Opening is the client's summary with which the record begins, if it does. Recap is
	// its latest other one, unless a request or an answer has come since.
	Opening, Recap *trail.Step
}

// A Question is one that the agent put to the user.
type Question struct{ Text, Ref string }

// dialogue is a Dialogue being read.
type dialogue struct {
	Dialogue
	pending int         // Exchanges[pending:] have had no answer
	reply   *trail.Step // the agent's latest, unless a request has come since
	answers []string    // the agent's final replies so far
	stalled bool        // a brief arrived, and no work has been done since
}

// Talk returns the dialogue of steps. It is the quick part of [From].
func Talk(steps []trail.Step) Dialogue {
	var d dialogue
	start := 0 // of the latest exchange's work
	for i := range steps {
		s := &steps[i]
		latest := d.latest()
		if !s.Sub {
			d.read(s)
		}
		if d.latest() != latest {
			start = i + 1
		}
		if e := d.latest(); e != nil {
			e.Work = steps[start : i+1]
		}
	}
	d.noteClosingQuestion()
	d.dropCopies()
	return d.Dialogue
}

func (d *dialogue) latest() *Exchange {
	if len(d.Exchanges) == 0 {
		return nil
	}
	return d.Exchanges[len(d.Exchanges)-1]
}

func (d *dialogue) read(s *trail.Step) {
	switch s.Kind {
	case trail.Turn:
		d.turn(*s)
	case trail.Marker:
		d.relay(s)
		d.stalled, d.Stop, d.Waiting = true, nil, Question{}
	case trail.Reply:
		d.replied(s)
	case trail.Summary:
		d.summary(s)
	case trail.Stop:
		d.Stop = s
		if s.Outcome == trail.Interrupted {
			d.settle(Cut)
		}
	case trail.Question:
		d.Unfinished = s.Outcome != ""
		if s.Outcome == "" {
			d.Waiting = Question{Text: s.Text, Ref: s.Ref}
		}
	case trail.Command, trail.Call, trail.Edit, trail.Todos, trail.Subagent, trail.Plan:
		if s.Source == "" {
			d.worked(s)
		}
	}
}

func (d *dialogue) summary(s *trail.Step) {
	switch {
	case s.Text == "":
	case s.Key == trail.Compaction && len(d.Exchanges) == 0:
		d.Opening = s
	default:
		d.Recap = s
	}
}

func (d *dialogue) worked(s *trail.Step) {
	d.Stop, d.Waiting = nil, Question{}
	d.Unfinished = s.Kind != trail.Plan || s.Outcome != ""
	if d.stalled && s.Kind != trail.Todos {
		d.stalled = s.Kind == trail.Command && shell.Parse(s.Text, s.Dir).OnlyLooks()
	}
}

func (d *dialogue) turn(s trail.Step) {
	e := &Exchange{Request: s, Progress: Open, Context: s.Prompt}
	if d.reply != nil && !d.reply.Interim && !s.MidTurn {
		e.Before = ending(d.reply.Text, 240)
	}
	if e.Context == "" && s.ByAPerson() && len(d.answers) > 0 {
		e.Context = context(s.Text, e.Before, d.answers)
	}
	d.replaceIfRetyped(e)
	aside := s.Session.Client == trail.Aside
	switch {
	case d.Stop == nil:
	case IsGoAhead(s.Text):
		d.takeUpInterrupted()
	case !s.MidTurn && !aside && !takesUp().MatchString(s.Text):
		for _, stopped := range d.Exchanges[d.pending:] {
			stopped.abandoned = true
		}
	}
	d.Exchanges = append(d.Exchanges, e)
	d.Waiting, d.stalled = Question{}, false
	if aside {
		return
	}
	d.Stop, d.Unfinished, d.Recap = nil, true, nil
	if !s.MidTurn {
		d.reply = nil
	}
}

// replaceIfRetyped drops a request that was interrupted only to be given again, as e, at more length.
func (d *dialogue) replaceIfRetyped(e *Exchange) {
	last := d.latest()
	if last == nil || last.Progress != Cut || slices.ContainsFunc(last.Work, isWork) {
		return
	}
	typed := []rune(last.Request.Text)
	const slip = 2 // characters, since a stray key is often why it was sent
	if len(typed) > 10*slip {
		typed = typed[:len(typed)-slip]
	}
	if !strings.HasPrefix(e.Request.Text, string(typed)) || len(e.Request.Text) <= len(last.Request.Text) {
		return
	}
	e.Context, e.Before = cmp.Or(e.Context, last.Context), cmp.Or(e.Before, last.Before)
	d.Exchanges = d.Exchanges[:len(d.Exchanges)-1]
	d.pending = len(d.Exchanges)
}

// takeUpInterrupted opens again the request that the user stopped, and what they added to it.
func (d *dialogue) takeUpInterrupted() {
	for d.pending > 0 && d.Exchanges[d.pending-1].Progress == Cut {
		d.pending--
		e := d.Exchanges[d.pending]
		e.Progress = Open
		if !e.Request.MidTurn {
			return
		}
	}
}

func (d *dialogue) replied(s *trail.Step) {
	d.reply, d.Stop, d.Unfinished = s, nil, s.Interim
	if s.Interim {
		return
	}
	d.answers, d.Recap = append(d.answers, s.Text), nil
	// An agent that only acknowledges a brief has not done what it asks.
	if d.stalled && (acknowledges().MatchString(s.Text) || closingQuestion(s.Text) != "") {
		return
	}
	d.settle(Answered)
}

func (d *dialogue) settle(p Progress) {
	for _, e := range d.Exchanges[d.pending:] {
		e.Progress = p
		if e.abandoned {
			e.Progress = Stopped
		}
	}
	d.pending = len(d.Exchanges)
}

// noteClosingQuestion notes the question with which the agent's last answer ends,
// unless the user has added a word to the handoff since.
func (d *dialogue) noteClosingQuestion() {
	if d.reply == nil || d.reply.Interim || d.Unfinished || d.Stop != nil {
		return
	}
	for _, e := range d.Exchanges[d.pending:] {
		if e.Request.Session.Client == trail.Aside {
			return
		}
	}
	d.Waiting = Question{Text: closingQuestion(d.reply.Text), Ref: d.reply.Ref}
}

// dropCopies drops an exchange that a later one repeats, unless it led to something
// else. A resumed session repeats its history, and users repeat themselves.
func (d *dialogue) dropCopies() {
	type words struct{ text, context, source string }
	later := map[words]*Exchange{}
	var kept []*Exchange
	for _, e := range slices.Backward(d.Exchanges) {
		key := words{text.Line(e.Request.Text), e.Context, e.Request.Source}
		again := later[key]
		later[key] = e
		if again != nil && (!slices.ContainsFunc(e.Work, isWork) || sameWork(e, again)) {
			continue
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	d.Exchanges = kept
}

// sameWork reports whether the agent answered two requests alike, and changed the same files.
func sameWork(a, b *Exchange) bool {
	return lastReply(a) != "" && lastReply(a) == lastReply(b) && slices.Equal(touched(a), touched(b))
}

func touched(e *Exchange) []string {
	var paths []string
	for _, s := range e.Work {
		for _, f := range s.Files {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func lastReply(e *Exchange) string {
	for _, s := range slices.Backward(e.Work) {
		if s.Kind == trail.Reply {
			return s.Text
		}
	}
	return ""
}

// isWork reports whether s is something that the agent said or did.
func isWork(s trail.Step) bool {
	switch s.Kind {
	case trail.Reply, trail.Command, trail.Call, trail.Edit, trail.Subagent:
		return true
	}
	return false
}
