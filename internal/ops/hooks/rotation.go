package hooks

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file gets a session to record what it knows, before another has to take over.

// The names of a session's limits. They are shown, and also stored in [view.HookState.Warned].
const (
	contextLimit = "context window"
	planLimit    = "plan's limit"
)

const whatToRecord = "record what only you know, with baton's record tool or `baton add`: " +
	"your decisions with their reasons, dead ends with what you observed, and the next step."

// warnOfLimits tells a session, once for each limit, that it is near its end.
func (a *call) warnOfLimits(tx *txn.Tx) error {
	own, _, err := tx.Store.Session(tx.CallerSession().Key())
	if err != nil || a.Mute || a.briefDue == OnCompacted {
		return err
	}
	usage := view.UsageOf(tx, own.Session, a.state.Usage)
	a.warnOfLimit(contextLimit, usage.Percent(), a.settings.Rotation.Context)
	a.warnOfLimit(planLimit, usage.Plan, a.settings.Rotation.Plan)
	return nil
}

// warnOfLimit warns if the percentage that is used has reached a threshold. A threshold of 0 is off.
func (a *call) warnOfLimit(limit string, used, threshold float64) {
	reached := threshold > 0 && used >= threshold
	if !reached || slices.Contains(a.state.Warned, limit) {
		return
	}
	a.state.Warned = append(a.state.Warned, limit)
	warning := fmt.Sprintf("baton: %.0f%% of the %s is used", used, limit)
	a.tell(warning + ", so another session may have to take over. Now " + whatToRecord + " Then go on with the work.\n")
	a.Line = warning + "; baton pass hands the task over"
}

// askToRecord forces one more turn, if the user has asked for that, after a turn
// that did some work and recorded nothing.
func (a *call) askToRecord(tx *txn.Tx) error {
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil || !a.settings.Hooks.AskAtStop || a.Forced {
		return err
	}
	turn, worked := lastTurn(own.Steps)
	if !worked || turn == a.state.Asked {
		return nil
	}
	events, err := tx.Store.ArrivedAfter(a.state.Arrivals, maxArrivals)
	if err != nil {
		return err
	}
	for _, e := range events {
		if e.Kind.IsAuthored() && e.Actor.Client == tx.Actor.Client {
			return nil
		}
	}
	a.state.Asked = turn
	a.Continue = trail.Nudge + " Before you stop, " + whatToRecord + " If there is nothing new, say so in one word."
	return nil
}

// lastTurn returns the number of the step that began the last turn, and whether the agent has
// since changed a file or run a command that does more than look.
func lastTurn(steps []trail.Step) (seq int, worked bool) {
	for _, s := range steps {
		if s.Kind == trail.Turn && !s.MidTurn {
			seq, worked = s.Seq, false
		}
		worked = worked || len(s.Files) > 0 || s.Kind == trail.Command && !shell.Parse(s.Text, s.Dir).OnlyLooks()
	}
	return seq, worked
}
