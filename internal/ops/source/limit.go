package source

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file knows which sessions stopped at a usage limit, and which agents could take over.

// LimitOf returns the limit at which a transcript ends, or a zero one.
func LimitOf(s agent.Preview) relay.Limit {
	stop := infer.Talk(s.Steps).Stop
	if stop == nil || stop.Outcome != trail.Limit {
		return relay.Limit{}
	}
	return relay.LimitOf(stop.Text, s.Usage, stop.At.Local())
}

// stoppedByHooks returns c.Stopped, or that c is at a limit if only its hooks have said so. A client that waits
// for the limit to pass may write nothing meanwhile.
func stoppedByHooks(tx *txn.Tx, c Candidate) (string, error) {
	state, err := view.HookKeyOf(c.Preview.Session, "").Load(tx)
	if err != nil || state.Limit.Met.IsZero() || WentOnAfter(c.Preview.Steps, state.Limit.Met) {
		return c.Stopped, err
	}
	return string(trail.Limit), nil
}

// WentOnAfter reports whether a session had a prompt or an answer after a time.
func WentOnAfter(steps []trail.Step, t time.Time) bool {
	return slices.ContainsFunc(steps, func(s trail.Step) bool {
		isTalk := s.Kind == trail.Reply || s.Kind == trail.Turn || s.Kind == trail.Marker
		return s.At.After(t) && (isTalk || s.IsToolUse())
	})
}

// Installed returns the agents that baton can start and that are on the PATH, those that were last used in this
// worktree first. It also returns the limit at which each one's latest session there ends.
func Installed(l *txn.Ledger) (agents []string, limits map[string]relay.Limit) {
	limits = map[string]relay.Limit{}
	var used []string
	for _, s := range agent.Recent(l.Env, l.Tree.Root, l.Tree.Owns, time.Now().Add(-txn.LookBack)) {
		if !slices.Contains(used, s.Client) {
			used = append(used, s.Client)
			limits[s.Client] = LimitOf(agent.Peek(s))
		}
	}
	for _, name := range append(used, StartableAgents()...) {
		client, _ := agent.Named(name)
		_, err := client.Program(l.Env.Get)
		if err == nil && client.Startable() && !slices.Contains(agents, name) {
			agents = append(agents, name)
		}
	}
	return agents, limits
}
