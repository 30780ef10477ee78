package txn

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
)

// This file decides who the caller is.

// IsPerson reports whether the caller counts as a person. This is a guard rail
// against a helpful agent, not a wall against a hostile one.
func (l *Ledger) IsPerson() bool { return l.Actor.Person }

// caller works out who is calling, from the options and the environment.
func (l *Ledger) caller() ledger.Actor {
	client, session := l.Env.Caller()
	if known, _ := agent.Named(client); known.SetsUsersShell && l.Opts.Terminal {
		client, session = l.Env.Without(known.SessionVar).Caller()
	}
	if known, ok := agent.Named(l.Opts.Client); ok {
		if known.Name != client {
			session = "" // the environment is that of another agent, which started this one
		}
		client = known.Name
	} else if client == "" {
		client = l.Opts.Client
	}
	if client == "" && l.Opts.CommandLine && !l.Opts.Terminal { // such a client gives its commands no terminal
		client = agent.CallerByProcess()
	}
	session = cmp.Or(l.Opts.Session, session)
	if session != "" {
		client = cmp.Or(client, "agent")
	}
	return ledger.Actor{
		Person:  l.Opts.Terminal && client == "",
		Client:  Identifier(client),
		Session: Identifier(session),
	}
}

// Identifier makes a name safe to put in an event, from which it can never be erased. It keeps
// the first 128 bytes, redacts secrets, and turns all but visible ASCII into dashes.
func Identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r > ' ' && r <= '~' {
			return r
		}
		return '-'
	}, secret.Redact(name[:min(len(name), 128)]))
}

// CallerSession returns the caller's session, with only its client and id. The id is empty
// if the caller has no session.
func (l *Ledger) CallerSession() trail.Session {
	return trail.Session{Client: l.Actor.Client, ID: l.Actor.Session}
}

// CallerPreview returns what is known of the caller's session, and never nil. It looks at the
// transcript only if the store has no task for the session yet, and once in a transaction.
func (tx *Tx) CallerPreview() *agent.Preview {
	if tx.callerPreview == nil {
		tx.callerPreview = new(tx.previewCaller())
	}
	return tx.callerPreview
}

func (tx *Tx) previewCaller() agent.Preview {
	session := tx.CallerSession()
	if session.ID == "" {
		return agent.Preview{Session: session}
	}
	stored, _, err := tx.Store.Session(session.Key())
	if err == nil && stored.Task != "" {
		return agent.Preview{Session: stored.Session}
	}
	if found := tx.TranscriptOf(session); found.Path != "" {
		return agent.Peek(found)
	}
	return agent.Preview{Session: session}
}

// becomeAnswerer makes the caller the person who answers questions in an MCP client. The caller
// stays an agent unless the user's own settings allow that, and their verdict would count.
func (l *Ledger) becomeAnswerer(ctx context.Context) error {
	allowed, ignored := config.ReviewInClient(l.Tree.Root, l.Tree.InGit(), l.Env.Get)
	if !allowed {
		if ignored != nil {
			l.Notify("%v", ignored)
		}
		return nil
	}
	return l.Read(ctx, func(tx *Tx) error {
		roster, err := tx.Store.Roster()
		if err != nil {
			return err
		}
		if roster.Listed() {
			key, err := l.ReviewerKey()
			if err != nil {
				return err
			}
			if key == nil || !roster.Has(key.Public()) {
				tx.Note("the user was not asked, since this project lists reviewers " +
					"and this clone signs with none of their keys")
				return nil
			}
		}
		// The terminal is the client's, so ssh-keygen must not wait there for a passphrase.
		l.Env = append(slices.Clone(l.Env), "SSH_ASKPASS_REQUIRE=force")
		l.Actor = ledger.Actor{Person: true, Client: l.Actor.Client}
		return nil
	})
}
