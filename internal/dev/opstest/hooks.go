package opstest

import (
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/txn"
)

// A HookedSession is a session whose client runs hooks.
type HookedSession struct {
	*Project
	*agenttest.Transcript
	Client string   // the client's name
	Env    []string // what its hooks have in their environment, besides [Project.Env]
}

// HookedClaude starts a session of Claude Code that runs hooks.
func (p *Project) HookedClaude() HookedSession {
	return HookedSession{Project: p, Transcript: p.Claude(), Client: "claude"}
}

// Ledger opens the ledger as the session's hooks do.
func (h HookedSession) Ledger() *txn.Ledger {
	return h.Open(txn.Options{Client: h.Client, Session: h.ID}, h.Env...)
}

// At runs the hook for an event, with the session's transcript, and returns its reply.
func (h HookedSession) At(event hooks.Event) hooks.Reply {
	h.Helper()
	event.Transcript = h.Path
	reply, err := hooks.Handle(h.Context(), h.Ledger(), event)
	h.Must(err)
	return reply
}

// On runs the hook for a kind of event, and returns what the agent is told.
func (h HookedSession) On(kind string) string {
	h.Helper()
	return h.At(hooks.Event{Kind: kind}).Context
}
