// Package overview says in a few lines where a person's work stands, and how to go on with it.
// It is made from the same state as the brief that baton pass would write, and records nothing.
package overview

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// An Overview is of one worktree.
type Overview struct {
	Project string // its name
	Root    string
	Branch  string
	// Session is the one that baton pass would take, or nil. Ended says why its last turn ended early, if it did.
	Session *source.Session
	Ended   string
	// Last is when the work was last done, and By says by which agent, or who shared it.
	Last time.Time
	By   string
	// Finished says that its task is finished, and then only the Title is set of what follows.
	Finished bool

	Title   string // of the work
	Request string // the user's last words
	Said    string // what the agent said last
	Next    string // the recorded next step
	Failing []Failure
	Changed []string // the files that are not committed

	Question string // that the agent waits to have answered
	InDoubt  int    // outside actions
	ToReview int    // proposals and standing rules

	// Other is the latest unfinished task, if no work is under way here. Command then takes it up.
	Other *brief.Task

	// Command goes on with the work, or begins some. It is "" if there is none and no agent is installed.
	Command string
}

// A Failure is a command whose last run failed, or a claim that was refuted.
type Failure struct {
	What, Output string
	EditedSince  int // files
}

// IsEmpty reports whether nothing is known of any work.
func (o Overview) IsEmpty() bool { return o.Session == nil && o.Title == "" }

// Of returns the overview of l's worktree.
func Of(ctx context.Context, l *txn.Ledger) (o Overview, err error) {
	l = l.WithoutNotes()
	chosen, err := source.Choose(ctx, l, source.Choice{})
	if err != nil {
		return o, err
	}
	chosen, err = source.UnlessImported(ctx, l, chosen)
	if err != nil {
		return o, err
	}
	l, err = source.WhereItWorked(ctx, l, source.Choice{}, chosen)
	if err != nil {
		return o, err
	}
	chosen, err = source.OrStored(ctx, l, chosen)
	if err != nil {
		return o, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		o = Overview{Project: tx.ProjectName(), Root: tx.Tree.Root, Branch: tx.Tree.Branch}
		req, err := o.request(tx, chosen)
		if err != nil {
			return err
		}
		req.ListTasks = req.Task.ID == "" && len(req.Steps) == 0
		state, err := briefing.Gather(tx, req)
		if err != nil {
			return err
		}
		o.addState(state, req.Task)
		o.ToReview, err = query.CountPending(tx)
		o.ToReview += len(state.Standing)
		return cmp.Or(err, o.mask(tx))
	})
	if err != nil {
		return o, err
	}
	o.Command, err = o.command(ctx, l)
	return o, err
}

// request returns what a brief of a session would be made from. With a zero one, it is of the caller's task.
func (o *Overview) request(tx *txn.Tx, chosen trail.Session) (req briefing.Request, err error) {
	if chosen.ID != "" {
		req, err = briefing.ForSession(tx, chosen)
		if err != nil {
			return req, err
		}
		s := tx.Loaded[chosen.Key()]
		o.Session = new(source.Describe(s.Session, s.Steps))
		if req.Task.ID == "" { // a finished task has no thread
			req.Task, err = tx.StoredTask(chosen)
		}
		return req, err
	}
	task, err := tx.ExistingTask()
	if err != nil || !task.Status.Live() {
		return req, err
	}
	req.Task = task
	req.Steps, err = briefing.TaskSteps(tx, task)
	return req, err
}

func (o *Overview) addState(state brief.Input, task ledger.Record) {
	if state.Title != o.Project || len(state.Trail.Exchanges) > 0 {
		o.Title = TitleOf(state)
	}
	if state.Source != nil {
		o.Last, o.By = state.Source.Last, state.Source.Title
	}
	if len(state.Tasks) > 0 {
		o.Other = &state.Tasks[0]
	}
	o.Finished = task.ID != "" && !task.Status.Live() && !o.Last.After(task.Changed)
	if o.Finished {
		return
	}
	o.addWork(state)
	o.addResults(state)
	if len(state.Shared) > 0 && state.Shared[0].At.After(o.Last) {
		o.addShared(state.Shared[0])
	}
}

// TitleOf returns what a state's work is called. Its task's name comes last, since that is often only a branch's.
func TitleOf(state brief.Input) string {
	if i := slices.IndexFunc(state.Entries, func(e brief.Entry) bool { return e.Kind == ledger.Goal }); i >= 0 {
		return infer.ShortTitle(state.Entries[i].Text())
	}
	shared := ""
	if len(state.Shared) > 0 {
		shared = state.Shared[0].Title
	}
	return cmp.Or(state.Trail.Title(), shared, state.Title)
}

// addShared puts a teammate's state in the place of what was done here before it.
func (o *Overview) addShared(s brief.Shared) {
	o.Title, o.Last, o.By = cmp.Or(s.Title, o.Title), s.At, "shared by "+s.Who()
	o.Request, o.Said, o.Question, o.Ended, o.Session = "", "", "", "", nil
	for _, line := range s.Failures() {
		o.Failing = append(o.Failing, Failure{What: "for them: " + line})
	}
}

func (o *Overview) addWork(state brief.Input) {
	talk := state.Trail
	o.Ended = brief.HowItEnded(talk, state.Now)
	o.Question = talk.Waiting.Text
	for _, e := range talk.Live().Exchanges {
		if e.Request.ByAPerson() && !e.Routine && !e.IsChore() {
			o.Request, o.Said = e.Request.Text, ""
		}
		if said := e.Said(); len(said) > 0 {
			o.Said = said[len(said)-1].Text
		}
		if e.Progress == infer.Answered && e.Conclusion != nil {
			o.Said = e.Conclusion.Text
		}
	}
	if i := slices.IndexFunc(state.Entries, func(e brief.Entry) bool { return e.Kind == ledger.Next }); i >= 0 {
		o.Next = state.Entries[i].Text()
	}
}

func (o *Overview) addResults(state brief.Input) {
	for _, run := range state.Trail.Failing {
		if !run.Doubtful() && !run.Faded {
			o.Failing = append(o.Failing, Failure{shell.WithoutOutput(run.Line), run.Output, run.EditedSince})
		}
	}
	for _, e := range state.Entries {
		if e.Proof.Standing == ledger.Refuted {
			o.Failing = append(o.Failing, Failure{What: e.Text()})
		}
	}
	for _, e := range state.Effects {
		if !e.Running && e.Outcome == "" {
			o.InDoubt++
		}
	}
	if state.Git != nil {
		o.Changed = state.Git.Dirty
	}
}

// mask hides what is secret or erased, as in a brief.
func (o *Overview) mask(tx *txn.Tx) error {
	erased, err := tx.Store.ErasedStrings()
	if err != nil {
		return err
	}
	texts := []*string{&o.Branch, &o.Title, &o.Request, &o.Said, &o.Next, &o.Question, &o.Ended}
	for i := range o.Failing {
		texts = append(texts, &o.Failing[i].What, &o.Failing[i].Output)
	}
	for i := range o.Changed {
		texts = append(texts, &o.Changed[i])
	}
	for _, text := range texts {
		*text = erased.Mask(tx.Secrets.Known().Mask(*text))
	}
	return nil
}

// command goes back to the session's own agent if it can, and otherwise on to another that is installed.
func (o Overview) command(ctx context.Context, l *txn.Ledger) (string, error) {
	installed := agent.List(func(c agent.Client) bool {
		_, err := c.Program(l.Env.Get)
		return c.Startable() && err == nil
	})
	session := cmp.Or(o.Session, &source.Session{})
	if session.Stopped == string(trail.Limit) {
		installed = slices.DeleteFunc(installed, func(name string) bool { return name == session.Agent })
	}
	switch {
	case o.IsEmpty() && o.Other != nil:
		return shell.Line("baton", "task", o.Other.Name), nil
	case (o.IsEmpty() || o.Finished) && len(installed) == 0:
		return "", nil
	case o.IsEmpty(), o.Finished:
		return "baton start", nil
	case len(installed) == 0:
		return "baton pass --copy", nil
	case !slices.Contains(installed, session.Agent):
		return "baton pass " + installed[0], nil
	}
	client, _ := agent.Named(session.Agent)
	resumed, err := source.Undisputed(ctx, l, session.Agent)
	if client.Resumable() && resumed.ID == session.ID {
		return "baton pass " + session.Agent + " --resume", err
	}
	return "baton pass " + session.Agent, err
}
