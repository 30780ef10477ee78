package hooks

import (
	"slices"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
)

// This file ties sessions to the work that they go on with. [txn.Tx.ThreadOf] has the rules.

// findThread moves a new session to the task of earlier work, once its first request or its transcript
// shows that it goes on with that. Such a session may have been given a task of its own before that.
func (a *call) findThread(tx *txn.Tx) error {
	if a.state.Placed && !prose.MeansEarlierSession(a.typed()) || tx.NamedTask() != "" {
		return nil
	}
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	opened, _ := infer.Opening(own.Steps)
	a.state.Placed = !own.IsHookOnly() && opened != prose.Greeting

	session := own.Session
	session.Client, session.ID = tx.Actor.Client, tx.Actor.Session
	if session.Predecessor().ID == "" && opensWithPlan(own.Steps) {
		session.Follows = a.state.Planner
	}
	if session.Predecessor().ID == "" {
		twin, err := tx.TwinOf(session, own.Steps)
		if err != nil {
			return err
		}
		session.ForkOf = twin.ID
	}
	steps := a.withPrompt(own.Steps)
	handed := len(txn.MarkersOf(steps))+len(trail.Briefs(a.Prompt)) > 0
	if handed && session.ForkOf == "" {
		return nil
	}
	current, err := tx.StoredTask(session)
	if err != nil {
		return err
	}
	if current.ID != "" {
		provisional, err := tx.IsOnlyOf(current, session)
		if err != nil || !provisional {
			return err
		}
	}
	intent, _ := infer.Opening(steps)
	a.goesOn = intent == prose.GoOn || intent == prose.GoOnIfSuch || session.Predecessor().ID != ""
	thread, err := tx.ThreadOfNew(session, steps)
	if err != nil {
		return err
	}
	if thread.Task.ID == "" {
		thread.Task = current
	}
	isNew := thread.Task.ID != current.ID && thread.Task.Status.Live() || len(thread.Unbound) > 0
	if !isNew {
		return nil
	}
	a.state.WentOn = session.Predecessor().ID == "" && a.goesOn && !worktree.MayBeTopic(tx.Tree.Branch)
	return a.moveTo(tx, thread, session.ForkOf != "" || session.Follows != "" && session.Follows == a.state.Planner)
}

// opensWithPlan reports whether a session's first turn is its client's order to carry out a plan.
func opensWithPlan(steps []trail.Step) bool {
	first := slices.IndexFunc(steps, func(s trail.Step) bool { return s.Kind == trail.Turn })
	return first >= 0 && steps[first].Source == trail.ApprovedPlan
}

// leaveIfTakenBack gives a session a task of its own, if the user has rewound the "continue" by which it
// joined another, and has asked for something else.
func (a *call) leaveIfTakenBack(tx *txn.Tx) error {
	if !a.state.WentOn {
		return nil
	}
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	rewound := slices.ContainsFunc(own.Steps, func(s trail.Step) bool { return s.Kind == trail.Rewind })
	if intent, _ := infer.Opening(own.Steps); !rewound || intent != prose.NewWork {
		return nil
	}
	a.state.WentOn = false
	if !a.writing {
		return nil
	}
	kept := infer.Kept(own.Steps)
	request := slices.IndexFunc(kept, func(s trail.Step) bool { return s.Kind == trail.Turn })
	return tx.StartAfresh(kept[request].Seq)
}

// moveTo makes a thread the session's. It is then due a brief, unless it knows the work already.
func (a *call) moveTo(tx *txn.Tx, thread txn.Thread, knowsIt bool) error {
	tx.TakeThread(thread)
	a.changed = true
	if !knowsIt {
		a.state.HasBrief = false
	}
	if !a.writing {
		return nil
	}
	_, err := tx.EnsureTask("", tx.Tree.Branch)
	return err
}

// withPrompt returns a session's steps with the prompt of the event, which its transcript may not have yet.
func (a *call) withPrompt(steps []trail.Step) []trail.Step {
	if a.Kind != OnPrompt || a.typed() == "" {
		return steps
	}
	return append(slices.Clone(steps), trail.Step{Kind: trail.Turn, Text: a.typed()})
}

// onlyGreeted reports whether the user has said something to the session, and asked for nothing.
func (a *call) onlyGreeted(own *txn.Session) bool {
	steps := a.withPrompt(own.Steps)
	intent, _ := infer.Opening(steps)
	isTurn := func(s trail.Step) bool { return s.Kind == trail.Turn }
	worked := slices.ContainsFunc(steps, func(s trail.Step) bool { return len(s.Files) > 0 })
	return intent == prose.Greeting && slices.ContainsFunc(steps, isTurn) && !worked
}

// adoptAll gives tasks to sessions that no hook saw, so that somebody can take them up. They come
// with the latest first, and a later one may go on with an earlier one.
func adoptAll(tx *txn.Tx, sessions []trail.Session) error {
	defer func() { tx.Notes = nil }() // they would not be about the caller's session
	for _, found := range slices.Backward(sessions) {
		s, err := tx.LoadSession(found.Key())
		if err != nil {
			return err
		}
		if s.Task != "" || isOld(tx, s.Session) || len(infer.Talk(s.Steps).Exchanges) == 0 {
			continue
		}
		if err := adopt(tx, s); err != nil {
			return err
		}
	}
	return nil
}

func adopt(tx *txn.Tx, s *txn.Session) error {
	thread, err := tx.ThreadOf(s.Session, s.Steps)
	if err != nil {
		return err
	}
	task, err := taskToAdopt(tx, thread.Task, s)
	if err != nil {
		return err
	}
	current, err := tx.Store.CurrentTask(tx.Tree.Root, s.Branch)
	if err != nil {
		return err
	}
	if current == "" && s.Branch != "" {
		if err := tx.SetTaskOn(s.Branch, task); err != nil {
			return err
		}
	}
	return tx.Bind(task, append(thread.Unbound, s.Session)...)
}

// taskToAdopt returns the task that a session would have taken, which may be zero. It starts a new one if
// there is none, or if somebody has started that task since the session ended and not worked on it yet.
func taskToAdopt(tx *txn.Tx, task ledger.Record, s *txn.Session) (ledger.Record, error) {
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return task, err
	}
	hasBegun := len(sessions) > 0 || len(txn.MarkersOf(s.Steps)) > 0 || !task.Added.After(s.Last)
	if task.ID != "" && hasBegun {
		return task, nil
	}
	name, err := tx.NewTaskName(s.Branch)
	if err != nil {
		return task, err
	}
	task, _, err = tx.JoinTask(name)
	return task, err
}
