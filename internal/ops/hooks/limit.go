package hooks

import (
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// This file tells the user of a session that has met a usage limit how to go on.

// noteLimit notes the limit that the event tells of. A client may tell of it at each try, but the user is told once.
func (a *call) noteLimit(tx *txn.Tx) error {
	if a.Limit == "" || !a.state.Limit.Met.IsZero() {
		return nil
	}
	usage := trail.Usage{Plan: a.state.Usage.Plan, Resets: a.state.Usage.Resets}
	a.state.Limit = relay.LimitOf(a.Limit, usage, tx.Now.Local())
	a.Line = a.limitLine(tx)
	return nil
}

// leaveLimit forgets the limit once the session goes on. If the line could not be shown then, it is now.
func (a *call) leaveLimit(tx *txn.Tx) error {
	client, _ := agent.Named(a.Actor.Client)
	if a.Kind == OnPrompt && client.Hooks.HidesLimitLine && a.state.Limit.Holds(tx.Now) {
		a.Line = a.limitLine(tx)
	}
	a.state.Limit = relay.Limit{}
	return nil
}

func (a *call) limitLine(tx *txn.Tx) string {
	const lead = "baton: this session met a usage limit. To go on "
	if a.wayOn != "" {
		return lead + a.wayOn
	}
	agents, limits := source.Installed(a.Ledger)
	agents = slices.DeleteFunc(agents, func(name string) bool { return name == a.Actor.Client })
	a.wayOn = "in a chat, copy a brief with: baton pass --copy"
	if len(agents) > 0 {
		next := relay.Freest(agents, limits, tx.Now)
		a.wayOn = "with " + agent.Title(next) + ", run: baton pass " + next
	}
	return lead + a.wayOn
}
