package hooks

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

const (
	ofContext = "context window"
	ofPlan    = "plan's limit"

	whatToRecord = "record what only you know, with baton's record tool or `baton add`: your decisions with their reasons, " +
		"dead ends with what you observed, and the next step."
)

// rotate tells a session, once for each limit, that it is near its end.
func (a *call) rotate(tx *txn.Tx) error {
	own, _, err := tx.Store.Session(tx.CallerSession().Key())
	if err != nil || a.Mute || a.briefDue == OnCompacted {
		return err
	}
	u := view.UsageOf(tx, own.Session, a.state.Usage)
	for _, limit := range []struct {
		of         string
		used, most float64
	}{{ofContext, u.Percent(), a.settings.Rotation.Context}, {ofPlan, u.Plan, a.settings.Rotation.Plan}} {
		if limit.most > 0 && limit.used >= limit.most && !slices.Contains(a.state.Warned, limit.of) {
			a.state.Warned = append(a.state.Warned, limit.of)
			a.tell(fmt.Sprintf("baton: %.0f%% of the %s is used, so another session may have to take over. Now %s Then go on with the work.\n", limit.used, limit.of, whatToRecord))
			a.Line = fmt.Sprintf("baton: %.0f%% of the %s is used; baton pass hands the task over", limit.used, limit.of)
		}
	}
	return nil
}

// askToRecord forces one more turn, if the user has asked for that, after a turn
// that did some work and recorded nothing.
func (a *call) askToRecord(tx *txn.Tx) error {
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil || !a.settings.Hooks.AskAtStop || a.Forced {
		return err
	}
	var turn trail.Step
	worked := false
	for _, s := range own.Steps {
		if s.Kind == trail.Turn && !s.MidTurn {
			turn, worked = s, false
		}
		worked = worked || len(s.Files) > 0 || s.Kind == trail.Command && !shell.Parse(s.Text, s.Dir).OnlyLooks()
	}
	if !worked || turn.Seq == a.state.Asked {
		return nil
	}
	events, err := tx.Store.ArrivedAfter(a.state.Arrivals, 300)
	if !slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Kind.IsAuthored() && e.Actor.Client == tx.Actor.Client }) {
		a.state.Asked, a.Continue = turn.Seq, trail.Nudge+" Before you stop, "+whatToRecord+" If there is nothing new, say so in one word."
	}
	return err
}
