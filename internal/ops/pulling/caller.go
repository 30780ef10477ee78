package pulling

import (
	"context"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// WithOwnSession returns l with the session that calls an MCP server, if its client does not say which that is.
// It takes the client's session here that the user has prompted last.
func WithOwnSession(ctx context.Context, l *txn.Ledger) (*txn.Ledger, error) {
	const longestWait = time.Hour // between a prompt and the call, as for the user's approval
	if l.Actor.Session != "" {
		return l, nil
	}
	actor, latest := l.Actor, time.Now().Add(-longestWait)
	for _, s := range agent.Recent(l.Env, l.Tree.Root, l.Tree.Owns, latest) {
		if s.Client != actor.Client || s.Role == trail.Delegated {
			continue
		}
		for _, step := range agent.Peek(s).Steps {
			if step.Kind == trail.Turn && step.At.After(latest) {
				actor.Session, latest = txn.Identifier(s.ID), step.At
			}
		}
	}
	return l.As(actor), ctx.Err()
}
