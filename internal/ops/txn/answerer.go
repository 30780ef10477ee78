package txn

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/config"
)

// becomeAnswerer makes the caller the person who answers questions in an MCP client. The caller
// stays an agent unless the user's own settings allow that, and their verdict would count.
func (l *Ledger) becomeAnswerer(ctx context.Context) error {
	on, ignored := config.ReviewInClient(l.Tree.Root, l.Tree.InGit(), l.Env.Get)
	if !on {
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
				tx.Note("the user was not asked, since this project lists reviewers and this clone signs with none of their keys")
				return nil
			}
		}
		// The terminal is the client's, so ssh-keygen must not wait there for a passphrase.
		l.Env = append(slices.Clone(l.Env), "SSH_ASKPASS_REQUIRE=force")
		l.Actor = ledger.Actor{Person: true, Client: l.Actor.Client}
		return nil
	})
}
