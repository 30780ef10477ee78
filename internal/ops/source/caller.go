package source

import (
	"context"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// This file finds the session that calls an MCP server. A client may name it only in the server's
// environment, which outlasts the session, or not at all.

// FollowCaller returns l with the session that has taken the place of the one in its environment,
// as when the user has cleared the context.
func FollowCaller(ctx context.Context, l *txn.Ledger) (*txn.Ledger, error) {
	const longest = 1000 // sessions that are followed
	if l.Opts.Session != "" || l.Actor.Session == "" || l.Host != nil {
		return l, nil
	}
	actor := l.Actor
	err := l.Read(ctx, func(tx *txn.Tx) error {
		s := l.CallerSession()
		for range longest {
			actor.Session = s.ID
			ending, err := tx.EndingOf(s)
			if err != nil || ending.At.IsZero() || ending.Guessed || lastPrompt(l.TranscriptOf(s)).After(ending.At) {
				return err
			}
			next, known, err := tx.Store.Session(ending.Next)
			if err != nil || !known {
				actor.Session = lastPrompted(l, ending.At, s.ID)
				return err
			}
			s = next.Session
		}
		return nil
	})
	return l.As(actor), err
}

// GuessCaller returns l with a session, if it has none: that of its client here which was prompted last.
func GuessCaller(l *txn.Ledger) *txn.Ledger {
	const longestWait = time.Hour // between a prompt and the call, as for the user's approval
	actor := l.Actor
	if actor.Session == "" {
		actor.Session = lastPrompted(l, time.Now().Add(-longestWait), "")
	}
	return l.As(actor)
}

// lastPrompted returns the id of the session of the caller's client here that was prompted last, if that
// was after since. Otherwise it returns fallback.
func lastPrompted(l *txn.Ledger, since time.Time, fallback string) string {
	id := fallback
	for _, s := range agent.Recent(l.Env, l.Tree.Root, l.Tree.Owns, since) {
		if s.Client != l.Actor.Client || s.Role == trail.Delegated {
			continue
		}
		if at := lastPrompt(s); at.After(since) {
			id, since = txn.Identifier(s.ID), at
		}
	}
	return id
}

// lastPrompt returns the time of the last turn in a session's transcript, or zero.
func lastPrompt(s trail.Session) (at time.Time) {
	if s.Path == "" {
		return at
	}
	for _, step := range agent.Peek(s).Steps {
		if step.Kind == trail.Turn {
			at = step.At
		}
	}
	return at
}
