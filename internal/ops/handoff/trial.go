package handoff

import (
	"context"
	"os/exec"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/ops/txn"
)

// MayRefuse reports whether an agent is unlikely to take a handoff, since it needs a terminal and the caller
// has none. It is still worth starting, because the program of that name may be the user's own script.
func MayRefuse(l *txn.Ledger, to string, args []string) bool {
	client, _ := agent.Named(to)
	return !l.Opts.Terminal && client.NeedsTerminal && !client.AsksForHeadless(args)
}

// runOnTrial runs the agent, and records the handoff once a session has the brief, or the agent has ended well.
func (h *Handoff) runOnTrial(ctx context.Context, cmd *exec.Cmd) (int, error) {
	began := time.Now()
	ended := make(chan error, 1)
	go func() { ended <- cmd.Run() }()
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case err := <-ended:
			if err == nil || h.wasTaken(began) {
				h.recordPending(ctx)
			}
			if h.pending != nil {
				h.ledger.Notify("nothing was handed over; %s needs a terminal, so run this in one", agent.Title(h.To))
			}
			return h.statusOf(ctx, err)
		case <-tick.C:
			if h.pending != nil && h.wasTaken(began) {
				h.recordPending(ctx)
			}
		}
	}
}

// wasTaken reports whether a session that has changed since a time has the brief.
func (h *Handoff) wasTaken(since time.Time) bool {
	l := h.ledger
	for _, s := range agent.Recent(l.Env, l.Tree.Root, l.Tree.Owns, since.Add(-2*time.Second)) {
		if s.Client == h.To && slices.Contains(txn.MarkersOf(agent.Peek(s).Steps), h.Ref) {
			return true
		}
	}
	return false
}

// recordPending only remarks on a failure, since the agent is already at work.
func (h *Handoff) recordPending(ctx context.Context) {
	if h.pending == nil {
		return
	}
	if err := h.ledger.Write(context.WithoutCancel(ctx), h.pending); err != nil {
		h.ledger.Notify("the handoff was not recorded: %v", err)
	}
	h.pending = nil
}
