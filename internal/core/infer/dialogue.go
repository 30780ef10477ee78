package infer

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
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
	// Unanswered holds what the agent asked without waiting, and has had no answer to.
	Unanswered []Question
	// Opening is the client's summary with which the record begins, if it does. Recap is
	// its latest other one, unless a request or an answer has come since.
	Opening, Recap *trail.Step
	// Imported are the summaries that were imported in the place of a conversation, oldest first.
	Imported []*trail.Step
}

// A Question is one that the agent put to the user.
type Question struct {
	Text, Ref string
	Described string // the text with what each of its choices means, if the agent said
}

// A dialogue is a Dialogue that is being read.
type dialogue struct {
	Dialogue
	pending     int         // Exchanges[pending:] have had no answer
	reply       *trail.Step // the agent's latest, unless a request has come since
	answers     []string    // the agent's final replies so far
	onlyBriefed bool        // a brief arrived, and no work has been done since
	// onScreen is the final reply that each session gave last, unless a brief has reached it since.
	onScreen map[*trail.Session]*trail.Step
}

var (
	// takesUp matches a turn that tells the agent to go on with work that was stopped.
	takesUp = pattern.Lazy(`(?i)\b(continue|resume|retry|again|go on|carry on|keep going|proceed|finish|` +
		`where you left)\b`)
	// acknowledges matches a reply that says that a brief has arrived.
	acknowledges = pattern.Lazy(`(?i)\b(brief|hand-?off|ready|understood)\b`)
)

// Talk returns the dialogue of steps, less what the user took back. It is the quick part of [From].
func Talk(steps []trail.Step) Dialogue {
	steps = withoutPassing(Kept(steps))
	d := dialogue{onScreen: map[*trail.Session]*trail.Step{}}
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
		delete(d.onScreen, s.Session)
		d.onlyBriefed = true
		d.Stop = nil
		d.Waiting = Question{}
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
		d.asked(s)
	case trail.Command, trail.Call, trail.Edit, trail.Todos, trail.Subagent, trail.Plan:
		if s.Source == "" {
			d.worked(s)
		}
	}
}

func (d *dialogue) asked(s *trail.Step) {
	q := Question{Text: s.Text, Ref: s.Ref, Described: s.Output}
	d.Unfinished = s.Outcome != ""
	d.Unanswered = slices.DeleteFunc(d.Unanswered, func(old Question) bool { return old.Text == q.Text })
	switch s.Outcome {
	case "":
		d.Waiting = q
	case trail.Running:
		d.Unanswered = append(d.Unanswered, q)
	}
}

// HasSummary reports whether a summary stands for work that the record does not have.
func (d Dialogue) HasSummary() bool { return d.Opening != nil || len(d.Imported) > 0 }

func (d *dialogue) summary(s *trail.Step) {
	switch {
	case s.Text == "":
	case s.Seq == 1 && s.Session != nil && s.Session.Role == trail.Imported:
		d.Imported = append(d.Imported, s)
	case s.Key == trail.Compaction && len(d.Exchanges) == 0:
		d.Opening = s
	default:
		d.Recap = s
	}
}

func (d *dialogue) worked(s *trail.Step) {
	d.Stop = nil
	d.Waiting = Question{}
	d.Unfinished = s.Kind != trail.Plan || s.Outcome != ""
	if d.onlyBriefed && s.Kind != trail.Todos {
		d.onlyBriefed = s.Kind == trail.Command && shell.Parse(s.Text, s.Dir).OnlyLooks()
	}
}

// comeBackTo notes that the user has turned to a session. If another has answered
// meanwhile, what they say is still a reply to this one.
func (d *dialogue) comeBackTo(session *trail.Session) {
	own := d.onScreen[session]
	delete(d.onScreen, session)
	if own == nil || d.reply != nil && d.reply.Session == session {
		return
	}
	d.reply = own
	d.answers = append(d.answers, own.Text)
}

func (d *dialogue) turn(s trail.Step) {
	d.comeBackTo(s.Session)
	e := &Exchange{Request: s, Progress: Open, Context: s.Prompt}
	if d.reply != nil && !d.reply.Interim && !s.MidTurn {
		e.Before = prose.Ending(d.reply.Text, 240)
	}
	if e.Context == "" && s.ByAPerson() && len(d.answers) > 0 {
		e.Context = contextOf(s.Text, e.Before, d.answers)
	}
	addedToBrief := s.Session.Client == trail.AddedToBrief
	if s.ByAPerson() && s.Prompt == "" && !addedToBrief {
		d.mayAnswer(e)
	}
	d.replaceIfRetyped(e)
	switch {
	case d.Stop == nil:
	case prose.IsGoAhead(s.Text):
		d.takeUpInterrupted()
	case !s.MidTurn && !addedToBrief && !takesUp().MatchString(s.Text):
		for _, stopped := range d.Exchanges[d.pending:] {
			stopped.abandoned = true
		}
	}
	d.Exchanges = append(d.Exchanges, e)
	d.Waiting = Question{}
	d.onlyBriefed = false
	if addedToBrief {
		return
	}
	d.Stop = nil
	d.Unfinished = true
	d.Recap = nil
	if !s.MidTurn {
		d.reply = nil
	}
}

// mayAnswer reads a turn in the user's own words, which may answer any open question or none.
func (d *dialogue) mayAnswer(e *Exchange) {
	for _, q := range d.Unanswered {
		e.Context = strings.TrimSpace(e.Context + "\n" + q.Text)
	}
	d.Unanswered = nil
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
	d.reply = s
	d.Stop = nil
	d.Unfinished = s.Interim
	if s.Interim {
		return
	}
	d.answers = append(d.answers, s.Text)
	d.onScreen[s.Session] = s
	d.Recap = nil
	// An agent that only acknowledges a brief has not done what it asks.
	if d.onlyBriefed && (acknowledges().MatchString(s.Text) || prose.ClosingQuestion(s.Text) != "") {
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
		if e.Request.Session.Client == trail.AddedToBrief {
			return
		}
	}
	d.Waiting = Question{Text: prose.ClosingQuestion(d.reply.Text), Ref: d.reply.Ref}
}
