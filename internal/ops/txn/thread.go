package txn

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn/wish"
)

// This file decides which task a session belongs to. A session that goes on with earlier work must
// get that work's task, and two sessions in one checkout must not come to share one by accident.

// A Thread is the work that a session is part of.
type Thread struct {
	// Task is zero if the work has none yet. It may be finished.
	Task ledger.Record
	// Unbound are the earlier sessions of the work that have no task, as when no hook saw them.
	Unbound []trail.Session
}

// ThreadOf returns the thread of a session, of which it needs only the first and the last steps.
// It writes nothing. In order, the task is:
//
//  1. the one that the session, or else the session that delegated to it, is bound to;
//  2. that of the last brief that it got;
//  3. that of the session which it is a fork of, or follows;
//  4. the unfinished task of its branch, if that is a topic branch or no session has worked on the task;
//  5. that of the last unfinished work here, if the user opened by asking to go on.
func (tx *Tx) ThreadOf(s trail.Session, steps []trail.Step) (t Thread, err error) {
	t.Task, err = tx.boundTask(s)
	if err != nil || t.Task.ID != "" {
		return t, err
	}
	return tx.ThreadOfNew(s, steps)
}

// ThreadOfNew is [Tx.ThreadOf] as if the session were not bound to a task.
func (tx *Tx) ThreadOfNew(s trail.Session, steps []trail.Step) (t Thread, err error) {
	const longest = 50 // sessions that are followed back
	passed := []string{s.Key()}
	for range longest {
		task, earlier, err := tx.leadOf(s, steps, passed)
		if err != nil || earlier.ID == "" {
			t.Task = task
			return t, err
		}
		t.Task, err = tx.boundTask(earlier)
		if err != nil || t.Task.ID != "" {
			return t, err
		}
		s, steps, err = tx.glimpse(earlier)
		if err != nil {
			return t, err
		}
		t.Unbound = append(t.Unbound, s)
		passed = append(passed, s.Key())
	}
	return t, nil
}

// boundTask returns the task that a session, or else the one that delegated to it, is bound to. A session
// may have been given a task before its transcript said that it is a fork, or follows another. That does not count.
func (tx *Tx) boundTask(s trail.Session) (ledger.Record, error) {
	task, err := tx.StoredTask(s)
	if err != nil {
		return task, err
	}
	if task.ID == "" {
		return tx.StoredTask(trail.Session{Client: s.Client, ID: s.Parent})
	}
	if s.Predecessor().ID == "" {
		return task, nil
	}
	before, err := tx.StoredTask(s.Predecessor())
	if err != nil || !before.Status.Live() {
		return task, err
	}
	provisional, err := tx.IsOnlyOf(task, s)
	if provisional {
		return before, err
	}
	return task, err
}

// StoredTask returns the task that a session is bound to.
func (tx *Tx) StoredTask(s trail.Session) (ledger.Record, error) {
	if s.ID == "" {
		return ledger.Record{}, nil
	}
	stored, _, err := tx.Store.Session(s.Key())
	if err != nil || stored.Task == "" {
		return ledger.Record{}, err
	}
	task, _, err := tx.Store.Record(stored.Task)
	return task, err
}

// IsOnlyOf reports whether a task holds nothing but one session: nobody has named it, recorded
// anything for it, or handed it on.
func (tx *Tx) IsOnlyOf(task ledger.Record, s trail.Session) (bool, error) {
	if !task.Private {
		return false, nil
	}
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return false, err
	}
	isOther := func(other store.StoredSession) bool { return other.Key() != s.Key() && other.Role != trail.Delegated }
	if slices.ContainsFunc(sessions, isOther) {
		return false, nil
	}
	recorded, handed, err := tx.recordOf(task)
	return !recorded && !handed, err
}

// leadOf returns the task of a session that is not bound to one, or else the earlier session whose task
// it shares. Both are zero for new work. It leads to none of the sessions whose keys are passed.
func (tx *Tx) leadOf(s trail.Session, steps []trail.Step, passed []string) (ledger.Record, trail.Session, error) {
	var none trail.Session
	for _, id := range slices.Backward(MarkersOf(steps)) {
		task, err := tx.MarkedTask(id)
		if err != nil || task.ID != "" {
			return task, none, err
		}
	}
	if s.Role == trail.Imported { // it was never in this worktree
		return ledger.Record{}, none, nil
	}
	before, err := tx.predecessorOf(s, steps)
	if err != nil || before.ID != "" && !slices.Contains(passed, before.Key()) {
		return ledger.Record{}, before, err
	}
	task, unworked, err := tx.taskOfBranch(s)
	if err != nil || unworked {
		return task, none, err
	}
	earlier, err := tx.unboundOnBranch(s, passed)
	if err != nil || earlier.ID != "" || task.ID != "" {
		return task, earlier, err
	}
	intent, about := infer.Opening(steps)
	if intent != prose.GoOn && intent != prose.GoOnIfSuch {
		return task, none, nil
	}
	named, _ := agent.Named(infer.WhoStopped(steps))
	w := wish.Wish{Intent: intent, About: about, Client: named.Name, At: tx.beginOf(s), By: s.Key(), Passed: passed}
	earlier, err = tx.lastUnfinished(w)
	if err == nil && earlier.ID == "" && intent == prose.GoOn {
		task, err = tx.Shared().Task()
	}
	return task, earlier, err
}

// predecessorOf returns the session that s is a fork of, or follows. It is zero if there is none,
// or if that has left neither a trail nor a transcript.
func (tx *Tx) predecessorOf(s trail.Session, steps []trail.Step) (trail.Session, error) {
	before := s.Predecessor()
	if before.ID == "" {
		return tx.TwinOf(s, steps)
	}
	stored, known, err := tx.Store.Session(before.Key())
	if err != nil || known {
		return stored.Session, err
	}
	if found := tx.TranscriptOf(before); found.Path != "" {
		return found, nil
	}
	return trail.Session{}, nil
}

// TwinOf returns a session that opens with the same record as s, or a zero one. It prefers one that has a task.
func (tx *Tx) TwinOf(s trail.Session, steps []trail.Step) (twin trail.Session, err error) {
	const slack = time.Hour // between a session's first record and its first turn
	if s.First.IsZero() {
		return twin, nil
	}
	others, err := tx.latestSessions()
	if err != nil {
		return twin, err
	}
	for _, other := range others {
		if other.Client != s.Client || other.ID == s.ID || other.First.Sub(s.First).Abs() > slack {
			continue
		}
		_, theirs, err := tx.glimpse(other)
		if err != nil {
			return twin, err
		}
		if !trail.BeginAlike(steps, theirs) {
			continue
		}
		twin = other
		task, err := tx.StoredTask(other)
		if err != nil || task.ID != "" {
			return twin, err
		}
	}
	return twin, nil
}

// beginOf returns when a session began, which is now if it has no step yet.
func (tx *Tx) beginOf(s trail.Session) time.Time {
	if s.First.IsZero() {
		return tx.Now
	}
	return s.First
}

// BranchOf returns the branch that a session works on, as far as that is known.
func (tx *Tx) BranchOf(s trail.Session) string {
	if s.Branch == "" || s.Key() == tx.CallerSession().Key() {
		return tx.Tree.Branch
	}
	return s.Branch
}

// taskOfBranch returns the task that a session takes by being where it is, if any. unworked
// says that the task waits for its first session, so that earlier ones are no part of it.
func (tx *Tx) taskOfBranch(s trail.Session) (task ledger.Record, unworked bool, err error) {
	branch := tx.BranchOf(s)
	if !worktree.MayBeTopic(branch) {
		branch = tx.Tree.Branch // some transcripts name only the branch that the session began on
	}
	task, err = tx.lastTaskOn(branch)
	if err == nil && task.ID == "" {
		task, err = tx.Shared().TaskOfTopic(tx.BranchOf(s))
	}
	if err != nil || !task.Status.Live() {
		return ledger.Record{}, false, err
	}
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return ledger.Record{}, false, err
	}
	ranHere := func(other store.StoredSession) bool { return other.Role != trail.Imported }
	if !slices.ContainsFunc(sessions, ranHere) {
		return task, true, nil
	}
	if branch != tx.BranchOf(s) || !tx.Tree.IsTopic(tx.Ctx, branch) {
		return ledger.Record{}, false, nil
	}
	merged, err := tx.IsMerged(task)
	if err != nil || merged {
		return ledger.Record{}, false, err
	}
	return task, false, nil
}

// unboundOnBranch returns the session that worked on the same topic branch just before s, if that has no
// task.
func (tx *Tx) unboundOnBranch(s trail.Session, passed []string) (trail.Session, error) {
	branch := tx.BranchOf(s)
	if !worktree.MayBeTopic(branch) {
		return trail.Session{}, nil
	}
	for _, other := range tx.previews() {
		if other.Branch != branch || other.First.After(tx.beginOf(s)) || slices.Contains(passed, other.Key()) {
			continue
		}
		task, err := tx.StoredTask(other.Session)
		if err != nil || task.ID != "" || !tx.Tree.IsTopic(tx.Ctx, branch) {
			return trail.Session{}, err
		}
		return other.Session, nil
	}
	return trail.Session{}, nil
}

// previews returns the sessions that transcripts show in this worktree, the latest first.
// It looks once in a transaction. A limited ledger does not look: a hook saves the recent sessions first.
func (tx *Tx) previews() []agent.Preview {
	if tx.Host != nil || tx.IsLimited() || tx.found != nil {
		return tx.found
	}
	tx.found = []agent.Preview{}
	places, err := tx.Places()
	if err != nil { // the ledger cannot be read, which the caller's next query reports
		return tx.found
	}
	places.UseCache(tx.StoreDir)
	for _, s := range places.Find(tx.Env).Sessions {
		here := s.Place.MayBeMeant(tx.Tree.Root)
		if client, _ := agent.Named(s.Client); here && !client.InWorktree { // that may be somebody else's
			tx.found = append(tx.found, s.Preview)
		}
	}
	slices.SortStableFunc(tx.found, func(a, b agent.Preview) int { return b.Last.Compare(a.Last) })
	return tx.found
}

// glimpse returns a session with its first and last steps, from the store or else from its transcript.
func (tx *Tx) glimpse(s trail.Session) (trail.Session, []trail.Step, error) {
	stored, _, err := tx.Store.Session(s.Key())
	if err != nil {
		return s, nil, err
	}
	if stored.Forgotten || stored.Revision > 0 && !agent.Behind(stored.Session) {
		steps, err := tx.someSteps(stored)
		return stored.Session, steps, err
	}
	if s.Path == "" {
		s = tx.TranscriptOf(s)
	}
	preview := agent.Peek(s).Concealed(tx.Secrets.Known())
	steps, err := tx.Store.WithoutErased(preview.Steps)
	return preview.Session, steps, err
}

// someSteps returns the latest stored steps of a session, and the first of its turns.
func (tx *Tx) someSteps(stored store.StoredSession) ([]trail.Step, error) {
	steps, err := tx.Store.SomeSteps(stored.N, RecentSteps)
	s := Session{StoredSession: stored, Steps: steps}
	s.LabelSteps()
	return s.Steps, err
}
