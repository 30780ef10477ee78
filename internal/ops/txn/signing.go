package txn

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
)

func (l *Ledger) SigningKey() (signer.Signer, error) {
	s, err := signer.Chosen(l.StoreDir, l.Env)
	return s, store.Explain(l.StoreDir, err)
}

// ReviewerKey returns the key with which the caller would sign, or nil. The clone's own
// is none, because any agent here can read it. A server signs for those who have signed in.
func (l *Ledger) ReviewerKey() (signer.Signer, error) {
	if l.Host != nil {
		return l.Host.Reviewer, nil
	}
	key, err := l.SigningKey()
	if _, theirs := key.(signer.SSH); err != nil || !theirs {
		return nil, err
	}
	return key, nil
}

// signAsReviewer names the caller's key in those of a person's events that need a reviewer's
// signature, and returns what signs them. From a person who is no reviewer they are an
// agent's, or are refused if they could mean nothing as an agent's.
func (tx *Tx) signAsReviewer(events []ledger.Event) (func(ledger.Event) ([]byte, error), error) {
	if !tx.Actor.Person || !slices.ContainsFunc(events, func(e ledger.Event) bool { return !e.Private }) {
		return nil, nil
	}
	roster, err := tx.Store.Roster()
	if err != nil || !roster.Listed() && events[0].Op != ledger.OpReviewers {
		return nil, err
	}
	key, err := tx.ReviewerKey()
	if err != nil {
		return nil, err
	}
	const fix = "choose your listed key with baton key --ssh FILE, or ask a reviewer to list it"
	for i, e := range events {
		switch {
		case e.Private:
		case key != nil && (!roster.Listed() || roster.Has(key.Public())):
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
