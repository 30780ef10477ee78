package txn

import (
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// SigningKey returns the key that this clone signs with: the SSH key that the user chose,
// or else the clone's own.
func (l *Ledger) SigningKey() (signer.Signer, error) {
	if err := l.MayCreate(); err != nil {
		return nil, err
	}
	s, err := signer.Chosen(l.StoreDir, l.Env)
	return s, store.Explain(l.StoreDir, err)
}

// ReviewerKey returns the key with which the caller would sign as a reviewer, or nil. The clone's
// own key does not count, because any agent here can read it. A server signs for a reviewer who
// has signed in.
func (l *Ledger) ReviewerKey() (signer.Signer, error) {
	if l.Host != nil {
		return l.Host.Reviewer, nil
	}
	if worktree.Gone(l.StoreDir) { // no key was chosen, and asking would make the clone's own
		return nil, nil
	}
	key, err := l.SigningKey()
	if err != nil {
		return nil, err
	}
	if _, isUsers := key.(signer.SSH); !isUsers {
		return nil, nil
	}
	return key, nil
}
