package ops

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Usage is how near a session is to its limits. What its client does not say is zero.
type Usage struct {
	Tokens int `json:"tokens,omitzero"` // in its context
	Window int `json:"window,omitzero"` // the size of that context, in tokens
	// Plan is the percentage used of the tightest limit of the user's plan.
	Plan   float64   `json:"plan_percent,omitzero"`
	Resets time.Time `json:"plan_resets,omitzero"` // when that limit resets
}

// update takes what a hook's input says. Tokens are the transcript's to tell, where
// it can, since only it knows of every compaction.
func (u *Usage) update(said Usage) {
	u.Window = cmp.Or(said.Window, u.Window)
	if said.Plan > 0 {
		u.Plan, u.Resets = said.Plan, said.Resets.UTC()
	}
}

// usageOf joins what a session's transcript and its hooks have said.
func (o *op) usageOf(s trail.Session, said Usage) Usage {
	u := Usage{Tokens: s.Usage.Tokens, Window: s.Usage.Window, Plan: s.Usage.Plan, Resets: s.Usage.Resets}
	if u.update(said); !u.Resets.IsZero() && u.Resets.Before(o.now) {
		u.Plan, u.Resets = 0, time.Time{}
	}
	return u
}

// Percent returns how much of the window is used, or 0 if that is not known.
func (u Usage) Percent() float64 {
	if u.Window <= 0 {
		return 0
	}
	return 100 * float64(u.Tokens) / float64(u.Window)
}

const (
	ofContext = "context window"
	ofPlan    = "plan's limit"

	whatToRecord = "record what only you know, with baton's record tool or `baton add`: your decisions with their reasons, " +
		"dead ends with what you observed, and the next step."
)

// rotate tells a session, once for each limit, that it is near its end.
func (a *attendance) rotate(o *op) error {
	own, _, err := o.tx.Session(o.callerSession().Key())
	if err != nil || a.Mute || a.waking == OnCompacted {
		return err
	}
	u := o.usageOf(own.Session, a.watch.Usage)
	for _, limit := range []struct {
		of         string
		used, most float64
	}{{ofContext, u.Percent(), a.settings.Rotation.Context}, {ofPlan, u.Plan, a.settings.Rotation.Plan}} {
		if limit.most > 0 && limit.used >= limit.most && !slices.Contains(a.watch.Warned, limit.of) {
			a.watch.Warned = append(a.watch.Warned, limit.of)
			a.tell(fmt.Sprintf("baton: %.0f%% of the %s is used, so another session may have to take over. Now %s Then go on with the work.\n", limit.used, limit.of, whatToRecord))
			a.Line = fmt.Sprintf("baton: %.0f%% of the %s is used; baton pass hands the task over", limit.used, limit.of)
		}
	}
	return nil
}

// askToRecord forces one more turn, if the user has asked for that, after a turn
// that did some work and recorded nothing.
func (a *attendance) askToRecord(o *op) error {
	own, err := o.session(o.callerSession().Key())
	if err != nil || !a.settings.Hooks.AskAtStop || a.Forced {
		return err
	}
	var turn trail.Step
	worked := false
	for _, s := range own.steps {
		if s.Kind == trail.Turn && !s.MidTurn {
			turn, worked = s, false
		}
		worked = worked || len(s.Files) > 0 || s.Kind == trail.Command && !shell.Parse(s.Text, s.Dir).OnlyLooks()
	}
	if !worked || turn.Seq == a.watch.Asked {
		return nil
	}
	events, err := o.tx.ArrivedAfter(a.watch.Arrivals, 300)
	if !slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Kind.IsAuthored() && e.Actor.Client == o.actor.Client }) {
		a.watch.Asked, a.Continue = turn.Seq, trail.Nudge+" Before you stop, "+whatToRecord+" If there is nothing new, say so in one word."
	}
	return err
}
