package ops

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/config"
)

// becomeAnswerer makes the caller the person who answers questions in an MCP client. The caller
// stays an agent unless the user's own settings allow that, and their verdict would count.
func (l *Ledger) becomeAnswerer(ctx context.Context) error {
	on, ignored := config.ReviewInClient(l.tree.Root, l.tree.InGit(), l.env.Get)
	if !on {
		if ignored != nil {
			l.notify("%v", ignored)
		}
		return nil
	}
	return l.read(ctx, func(o *op) error {
		roster, err := o.tx.Roster()
		if err != nil {
			return err
		}
		if roster.Listed() {
			key, err := l.reviewerKey()
			if err != nil {
				return err
			}
			if key == nil || !roster.Has(key.Public()) {
				o.note("the user was not asked, since this project lists reviewers and this clone signs with none of their keys")
				return nil
			}
		}
		// The terminal is the client's, so ssh-keygen must not wait there for a passphrase.
		l.env = append(slices.Clone(l.env), "SSH_ASKPASS_REQUIRE=force")
		l.actor = ledger.Actor{Person: true, Client: l.actor.Client}
		return nil
	})
}
