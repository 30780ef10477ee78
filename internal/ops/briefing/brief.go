// Package briefing gathers the input of a brief from the ledger, the trail and git.
package briefing

import (
	"context"
	"slices"
	"sync"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// Options shape a brief.
type Options struct {
	// Budget is in estimated tokens: 2,000 by default, and 5,000 for a first prompt. The
	// recorded goal, current constraints, the next step and effects in doubt may exceed it.
	Budget int
	// MaxBytes, if not 0, is for a reader that would cut a longer text. The brief
	// then keeps to it whatever it costs, and opens by saying what is missing.
	MaxBytes int
	// Query puts what matches these words first.
	Query string
}

// A Brief is what the next agent is told, in Markdown.
type Brief struct {
	Text       string `json:"brief"`          // in Markdown
	Tokens     int    `json:"tokens"`         // an estimate
	OverBudget bool   `json:"over_budget"`    // what is never cut did not fit
	Task       string `json:"task,omitempty"` // its name
	// Weaknesses says what a successor will miss in it, and how to fix that.
	Weaknesses []string `json:"weaknesses,omitempty"`

	Gist    string      `json:"-"` // what it holds, in a few words
	Heading string      `json:"-"` // what its first line calls the work
	State   brief.Input `json:"-"` // what it was made from; see [Gather]
}

// Current returns the brief of the caller's task. A fresh agent session, which has
// none, gets what is known of the project, and a person the latest work that has no task yet.
// It writes nothing, but with a query it first reads past sessions.
func Current(ctx context.Context, l *txn.Ledger, opts Options) (b Brief, err error) {
	if err := opts.Validate(); err != nil {
		return b, err
	}
	syncer.SuggestSync(ctx, l)
	latest, err := source.LatestIfUnbound(ctx, l)
	if err != nil {
		return b, err
	}
	read := l.Read
	if opts.Query != "" {
		read = history.Reading(l)
	}
	err = read(ctx, func(tx *txn.Tx) error {
		b, err = OfCaller(tx, latest, opts)
		return err
	})
	return b, err
}

// OfCaller returns the brief of the caller's task, or of the work of latest if that has no task yet.
// latest comes from [source.LatestIfUnbound].
func OfCaller(tx *txn.Tx, latest trail.Session, opts Options) (Brief, error) {
	task, err := tx.ExistingTask()
	if err != nil {
		return Brief{}, err
	}
	if latest.ID == "" {
		return OfTask(tx, task, opts)
	}
	telling, err := tellingOf(tx, latest)
	if err != nil {
		return Brief{}, err
	}
	if telling.Task.ID != "" {
		return OfTask(tx, task, opts)
	}
	steps, err := story.Tell(tx, telling)
	if err != nil {
		return Brief{}, err
	}
	return Write(tx, Request{Options: opts, Steps: steps})
}

// ForSession returns what a brief of a session's work is made from, without saving the session or starting a task.
func ForSession(tx *txn.Tx, found trail.Session) (Request, error) {
	telling, err := tellingOf(tx, found)
	if err != nil {
		return Request{}, err
	}
	steps, err := story.Tell(tx, telling)
	return Request{Task: telling.Task, Steps: steps}, err
}

// tellingOf reads a session to its end, and returns the story that ends in it.
func tellingOf(tx *txn.Tx, found trail.Session) (story.Telling, error) {
	s, err := tx.CatchUp(found)
	if err != nil {
		return story.Telling{}, err
	}
	s.Roots = found.Roots
	thread, err := tx.ThreadOf(s.Session, s.Steps)
	return story.Telling{Thread: thread, End: trail.Origin{Session: s.Key()}}, err
}

// OfTask returns the brief of a task. If the task is zero or finished, and the caller did not name it,
// the result is that of [ForFreshSession]. But a session with no task yet gets the work that it is part of.
func OfTask(tx *txn.Tx, task ledger.Record, opts Options) (Brief, error) {
	own, err := tx.CurrentThread()
	if err != nil {
		return Brief{}, err
	}
	goesOn := task.ID == "" && (len(own.Unbound) > 0 || hasBegun(tx.CallerPreview()))
	if task.ID == "" && !goesOn {
		states, err := SharedFor(tx, task)
		if err != nil {
			return Brief{}, err
		}
		goesOn = len(states) > 0
	}
	if !task.Status.Live() && !goesOn && tx.NamedTask() == "" {
		return ForFreshSession(tx, Request{Options: opts})
	}
	var background sync.WaitGroup
	defer background.Wait()
	askStatus(tx, &background) // git works while the trail is loaded
	steps, err := TaskSteps(tx, task)
	if err != nil {
		return Brief{}, err
	}
	req := Request{Options: opts, Task: task, ID: task.Ref, Steps: steps}
	if task.ID != "" && tx.NamedTask() == "" {
		life, err := tx.LifeOf(task)
		if err != nil {
			return Brief{}, err
		}
		req.ListTasks = !life.HasWork // whoever asks may be looking for other work than this
	}
	return Write(tx, req)
}

// hasBegun reports whether a session of the user's has edited a file, or has had more than its first request.
func hasBegun(s *agent.Preview) bool {
	edited := slices.ContainsFunc(s.Steps, func(step trail.Step) bool { return len(step.Files) > 0 })
	return s.Role != trail.Delegated && (edited || len(infer.Talk(s.Steps).Exchanges) > 1)
}

// Validate refuses a negative budget, and a size limit that no brief fits in.
func (opts Options) Validate() error {
	if opts.Budget < 0 || (opts.MaxBytes != 0 && opts.MaxBytes < 1000) {
		return ledger.Invalidf("a budget is a positive number of tokens, like 2000, " +
			"and a size limit is at least 1000 bytes")
	}
	return nil
}

// Whole returns the brief of a handoff or a task with nothing of the trail left out.
func Whole(tx *txn.Tx, r ledger.Record) (string, error) {
	if r.Entry.IsShare() {
		s, err := sharedOf(tx, r)
		return s.Whole(tx.Now), err
	}
	req := Request{Options: Options{Budget: brief.Unlimited}, Task: r, ID: r.Ref}
	var err error
	if r.Kind == ledger.Task {
		req.Steps, err = TaskSteps(tx, r)
	} else {
		req.Task, req.Steps, err = handedOver(tx, r)
	}
	if err != nil {
		return "", err
	}
	whole, err := Write(tx, req)
	return whole.Text, err
}
