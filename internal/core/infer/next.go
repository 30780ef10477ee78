package infer

import (
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/trail"
)

// A NextKind says what a successor should do first.
type NextKind string

// The kinds of next step, the most pressing first.
const (
	AwaitAnswer     NextKind = "await"       // the agent asked the user Text
	ConfirmResuming NextKind = "interrupted" // the user stopped the last request, and may not want it finished
	FinishRequest   NextKind = "finish"      // a request is open; Text may be the next item of the agent's list
	FollowList      NextKind = "list"        // no request is open, but the agent's list goes on with Text
	ReportFailure   NextKind = "failure"     // no request is open, but the command Text last failed
	ConfirmStopped  NextKind = "stopped"     // a recent request was cut short, and the talk moved on
	AskUser         NextKind = "ask"         // all was answered
	NoNext          NextKind = ""            // there was no request
)

// Next is the next step, as far as the trail shows it.
type Next struct {
	Kind     NextKind
	Text     string
	Ref      string    // of the step that it rests on
	Exchange *Exchange // that it is about, if any
	// Recheck is the latest run of a whole test suite, if files were edited after it.
	Recheck *activity.Run
	// Pending is a check that was left running in the background.
	Pending *trail.Step
}

// OpenExchanges returns the exchanges at the end that have had no answer, or else
// the last one if the user interrupted it.
func (d Dialogue) OpenExchanges() []*Exchange {
	start := len(d.Exchanges)
	for start > 0 && d.Exchanges[start-1].Progress == Open && !d.Exchanges[start-1].abandoned {
		start--
	}
	if start == len(d.Exchanges) && start > 0 && d.Exchanges[start-1].Progress == Cut {
		start--
	}
	return d.Exchanges[start:]
}

// LastSteps returns what the agent did in an unfinished turn after it last spoke: its
// latest edits, and the commands that ended after the last of them.
func (d Dialogue) LastSteps() []trail.Step {
	const most = 30
	var steps []trail.Step
	edited := false
	for _, e := range slices.Backward(d.OpenExchanges()) {
		for _, s := range slices.Backward(e.Work) {
			switch {
			case s.Kind == trail.Reply, len(steps) == most:
				return steps
			case s.Sub, s.Outcome == "", s.Outcome == trail.Rejected, s.Outcome == trail.Running:
			case s.Kind == trail.Command && !edited:
				steps = slices.Insert(steps, 0, s)
			case s.Kind == trail.Edit && len(s.Files) > 0:
				steps, edited = slices.Insert(steps, 0, s), true
			}
		}
	}
	return steps
}

func nextStep(d Digest) Next {
	open := d.OpenExchanges()
	var todo activity.OpenTodo
	if len(d.Todos) > 0 {
		todo = d.Todos[0]
	}
	recent := d.Exchanges[max(0, len(d.Exchanges)-3):]
	stopped := slices.IndexFunc(recent, func(e *Exchange) bool { return e.Progress == Stopped })
	switch {
	case d.Waiting.Text != "":
		return Next{Kind: AwaitAnswer, Text: d.Waiting.Text, Ref: d.Waiting.Ref}
	case len(open) > 0 && open[0].Progress == Cut:
		return about(ConfirmResuming, open[0])
	case len(open) > 0:
		next := about(FinishRequest, open[0])
		next.Recheck, next.Pending = d.StaleSuite(), d.PendingCheck()
		// A list from before the request may be about something else.
		if !todo.Stale && (open[0].Routine || todo.Inherited || !todo.At.Before(open[0].Request.At)) {
			next.Text = todo.Text
		}
		return next
	case todo.Text != "":
		return Next{Kind: FollowList, Text: todo.Text, Ref: todo.Ref}
	case len(d.Failing) > 0 && !d.Failing[0].Doubtful():
		return Next{Kind: ReportFailure, Text: d.Failing[0].Line, Ref: d.Failing[0].Ref}
	case stopped >= 0:
		return about(ConfirmStopped, recent[stopped])
	case len(recent) > 0:
		return about(AskUser, recent[len(recent)-1])
	}
	return Next{}
}

func about(kind NextKind, e *Exchange) Next { return Next{Kind: kind, Ref: e.Request.Ref, Exchange: e} }
