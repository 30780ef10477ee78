package hooks

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/arrival"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file decides when a session gets a brief from a hook. brief.go writes it.

// start answers the event by which a client says that a session begins, or goes on.
func (a *call) start(tx *txn.Tx) error {
	repeated := a.state.Started == a.Kind && tx.Now.Sub(a.state.StartedAt) < time.Minute // by a second hook file
	if repeated || a.Kind == OnStart && a.state.HasBrief {
		return nil
	}
	launched, err := a.wasLaunched(tx)
	if err != nil {
		return err
	}
	if launched && a.Kind == OnStart {
		return nil // its prompt, which comes next, shows whether it has a brief
	}
	a.state.Started = a.Kind
	a.state.StartedAt = tx.Now.UTC()
	switch {
	case launched:
		err := a.claimBrief(tx, OnResume)
		a.briefDue = "" // what is new is in its prompt
		return err
	case a.Kind != OnAttach:
		return a.claimBrief(tx, a.Kind)
	case a.state.HasBrief:
		return a.claimBrief(tx, OnCompacted)
	}
	return a.claimBrief(tx, OnStart)
}

// wasLaunched reports whether this seems to be the session that baton has just started or resumed
// with a brief in its prompt, in a client that gets no variable to say so.
func (a *call) wasLaunched(tx *txn.Tx) (bool, error) {
	launch := arrival.Launch{Client: a.Actor.Client, Dir: a.Opts.Dir}
	switch a.Kind {
	case OnStart:
	case OnResume:
		launch.Resumes = a.Actor.Session
	default:
		return false, nil
	}
	awaited, err := arrival.Awaited(tx, launch)
	if err != nil || !awaited {
		return false, err
	}
	a.changed = true
	if !a.writing {
		return true, nil
	}
	return true, arrival.Record(tx, launch)
}

// briefIfDue gives the brief that a client with no event at a start, or none after a compaction,
// would otherwise miss.
func (a *call) briefIfDue(tx *txn.Tx) error {
	switch {
	case a.Mute:
		return nil
	case !a.state.HasBrief:
		return a.claimBrief(tx, OnStart)
	case a.state.Lost:
		return a.claimBrief(tx, OnCompacted)
	case a.state.Summary == view.CompactionsAnnounced:
		return nil
	}
	compacted, err := tx.Store.CompactedAfter(tx.CallerSession().Key(), a.state.Summary)
	if err != nil || !compacted {
		return err
	}
	return a.claimBrief(tx, OnCompacted)
}

// noteCompaction notes that a compaction has begun. Since this client announces them, baton
// stops looking for summaries in its trail, which would brief the session twice.
func (a *call) noteCompaction(*txn.Tx) error {
	a.state.Lost = true
	a.state.Summary = view.CompactionsAnnounced
	a.state.Started = ""
	return nil
}

// claimBrief makes the brief for a kind of event due, unless the session was started with one.
// It changes the state, so that no other hook gives the same brief.
func (a *call) claimBrief(tx *txn.Tx, kind string) error {
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	state := &a.state
	if a.Kind == OnCompacted {
		state.Summary = view.CompactionsAnnounced
	} else if state.Summary != view.CompactionsAnnounced {
		state.Summary = own.Length()
	}
	if kind != OnResume || !state.HasBrief { // what came during a resumed session's last turn is still news
		state.Arrivals, err = tx.Store.Arrivals()
		if err != nil {
			return err
		}
		if a.brief != nil { // and so is what has come since the brief was written
			state.Arrivals = a.arrivals
		}
	}
	state.HasBrief = true
	state.Lost = false
	a.briefDue = kind
	switch kind {
	case OnResume:
		state.Resumed = cmp.Or(own.Last, own.Seen)
		state.Briefed = tx.Now.UTC()
	case OnCompacted:
		state.Warned = slices.DeleteFunc(state.Warned, func(limit string) bool { return limit == contextLimit })
		return nil
	case OnFork: // it has all that the session which it came from had
		a.briefDue = ""
	}

	handed, err := a.wasHanded(tx)
	if err != nil {
		return err
	}
	if handed {
		a.briefDue = ""
	}
	if !a.writing {
		return nil
	}
	_, err = tx.WorkingTask()
	return err
}

// wasHanded reports whether the session has just been given a brief in its prompt.
// The variable of a handoff lasts as long as the client's process, so it counts
// only for the first session that meets it.
func (a *call) wasHanded(tx *txn.Tx) (bool, error) {
	if len(trail.Briefs(a.Prompt)) > 0 {
		return true, nil
	}
	handoff, err := tx.MarkedRecord(tx.Env.Get(txn.HandoffVar))
	if err != nil || handoff.ID == "" {
		return false, err
	}
	first, err := a.key().MayTake(tx, handoff.ID)
	if err != nil || !first {
		a.Env = append(slices.Clone(a.Env), txn.HandoffVar+"=")
		return false, err
	}
	task, err := tx.MarkedTask(handoff.Ref)
	if err != nil {
		return false, err
	}
	tx.OwnTask = &task
	if !a.writing {
		return true, nil
	}
	return true, a.key().Take(tx, handoff.ID)
}
