package txn

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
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

// signAsReviewer prepares a person's shared events for a project that lists reviewers. It names
// the caller's key in them, and returns the function that signs them, or nil if none is needed.
//
// If the person is not a reviewer, the events count as an agent's. Those that only a person can
// make are then refused.
func (tx *Tx) signAsReviewer(events []ledger.Event) (func(ledger.Event) ([]byte, error), error) {
	if !tx.Actor.Person || !slices.ContainsFunc(events, func(e ledger.Event) bool { return !e.Private }) {
		return nil, nil
	}
	roster, err := tx.Store.Roster()
	if err != nil {
		return nil, err
	}
	if !roster.Listed() && events[0].Op != ledger.OpReviewers {
		return nil, nil
	}
	key, err := tx.ReviewerKey()
	if err != nil {
		return nil, err
	}
	isReviewer := key != nil && (!roster.Listed() || roster.Has(key.Public()))
	const fix = "choose your listed key with baton key --ssh FILE, or ask a reviewer to list it"
	for i, e := range events {
		switch {
		case e.Private: // it never leaves the clone, so nobody checks a signature
		case isReviewer:
			events[i].Signer = key.Public()
		case e.NeedsPerson():
			return nil, ledger.Refusedf("this project lists reviewers, and only they can do that; %s", fix)
		default:
			events[i].Actor.Person = false
			tx.Note("this project lists reviewers, so what you write counts as an agent's; %s", fix)
		}
	}
	return func(e ledger.Event) ([]byte, error) { return key.Sign(tx.Ctx, roster.Statement(e)) }, nil
}
