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
	Client string
	Env    []string
}

func (p *Project) HookedClaude() HookedSession {
	return HookedSession{Project: p, Transcript: p.Claude(), Client: "claude"}
}

func (h HookedSession) Ledger() *txn.Ledger {
	return h.Open(txn.Options{Client: h.Client, Session: h.ID}, h.Env...)
}

func (h HookedSession) At(m hooks.Event) hooks.Reply {
	h.Helper()
	m.Transcript = h.Path
	advice, err := hooks.Handle(h.Context(), h.Ledger(), m)
	h.Must(err)
	return advice
}

func (h HookedSession) On(event string) string {
	h.Helper()
	return h.At(hooks.Event{Kind: event}).Context
}
