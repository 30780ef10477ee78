// Package pulling puts a running session on the task of another, which is a handoff seen from the receiver.
package pulling

import (
	"context"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// Latest stands for whichever other session a handoff would choose.
const Latest = "latest"

// Pull hands a session over to the caller, whose own session is on that task from its current request on.
// from is an agent, the start of a session's id, or [Latest]. It is never the caller's own session.
func Pull(ctx context.Context, l *txn.Ledger, from string, opts briefing.Options) (*handoff.Handoff, error) {
	found, err := choose(ctx, l, strings.TrimSpace(from))
	if err != nil {
		return nil, err
	}
	// With the caller's session, the handoff would bring that session's earlier work along.
	sender := l.As(ledger.Actor{Client: l.Actor.Client})
	h, err := handoff.Pass(ctx, sender, handoff.PassOptions{Options: opts, Session: found.ID})
	if err != nil {
		return nil, err
	}
	err = l.Write(ctx, func(tx *txn.Tx) error {
		task, err := tx.MarkedTask(h.ID)
		if err != nil {
			return err
		}
		return turnTo(tx, task)
	})
	return h, err
}

func choose(ctx context.Context, l *txn.Ledger, from string) (trail.Session, error) {
	own := l.CallerSession().Key()
	choice := source.Choice{Skip: own}
	switch name := agentCalled(from); {
	case name != "":
		choice.From = name
	case !strings.EqualFold(from, Latest):
		choice.Session = from
	}
	if err := choice.Validate(); err != nil {
		return trail.Session{}, err
	}
	found, err := source.Choose(ctx, l, choice)
	switch {
	case err != nil && choice.Session != "":
		return found, ledger.NotFoundf("%v; or name one of these agents, or %s: %s",
			err, Latest, agent.Names(agent.Client.Readable))
	case err != nil:
		return found, err
	case found.ID == "":
		return found, ledger.NotFoundf("no other session was found in %s", l.Tree.Root)
	case found.Key() == own:
		return found, ledger.Invalidf("%s is this very session; name another, or an agent", found.ID)
	}
	return found, nil
}

// agentCalled returns the name of the agent that has words as its name or its title, or "".
func agentCalled(words string) string {
	for _, c := range agent.Clients() {
		if strings.EqualFold(words, c.Name) || strings.EqualFold(words, c.Title) {
			return c.Name
		}
	}
	return ""
}
