package ops

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/local/signer"
)

// Reviewers returns the keys that are listed. Once there are any, a shared event
// counts as a person's only if one of them signed it.
func (l *Ledger) Reviewers(ctx context.Context) (list []Key, err error) {
	err = l.read(ctx, func(o *op) error {
		roster, err := o.tx.Roster()
		list = keysOf(roster)
		return err
	})
	return list, err
}

func keysOf(r ledger.Roster) []Key {
	list := make([]Key, len(r.Keys))
	for i, key := range r.Keys {
		list[i] = Key{Public: string(key), Fingerprint: key.Fingerprint()}
	}
	return list
}

// AddReviewer lists a public SSH key, or those in a file. It is for a reviewer, with
// the key that [Ledger.SignWith] chose. Any person may start the list, and is then on it.
func (l *Ledger) AddReviewer(ctx context.Context, key string) error {
	return l.changeReviewers(ctx, func(ledger.Roster) (list, _ []pubkey.Key, err error) {
		list, err = l.publicKeys(key)
		return list, nil, err
	})
}

// RemoveReviewer is the inverse of [Ledger.AddReviewer], and also takes a fingerprint.
// What the key has signed stands, as far as this clone has seen it.
func (l *Ledger) RemoveReviewer(ctx context.Context, key string) error {
	return l.changeReviewers(ctx, func(r ledger.Roster) (_, unlist []pubkey.Key, err error) {
		var named []pubkey.Key
		if !strings.HasPrefix(key, "SHA256:") {
			named, err = l.publicKeys(key)
		}
		unlist = slices.DeleteFunc(slices.Clone(r.Keys), func(k pubkey.Key) bool { return k.Fingerprint() != key && !slices.Contains(named, k) })
		if err == nil && len(unlist) == 0 {
			err = ledger.NotFoundf("that key is not a reviewer's; baton review --reviewers lists them")
		}
		return nil, unlist, err
	})
}

func (l *Ledger) changeReviewers(ctx context.Context, change func(ledger.Roster) (list, unlist []pubkey.Key, err error)) error {
	if !l.actor.Person {
		return ledger.NeedsPerson("change the reviewers")
	}
	if x, _ := l.effectServer(); x != nil {
		return ledger.Refusedf("this project's reviewers are listed by an admin of its server, at %s/reviewers", x.server.URL)
	}
	key, err := l.reviewerKey()
	if err != nil {
		return err
	}
	if key == nil {
		return ledger.Refusedf("a reviewer signs with an SSH key; choose yours first: baton key --ssh ~/.ssh/id_ed25519.pub")
	}
	return l.write(ctx, func(o *op) error {
		roster, err := o.tx.Roster()
		if err != nil {
			return err
		}
		if unsynced, err := o.unsynced(); err != nil || unsynced {
			return cmp.Or(err, ledger.Refusedf("this project may have reviewers already; run baton sync first"))
		}
		list, unlist, err := change(roster)
		if err != nil {
			return err
		}
		if l.host != nil && slices.Contains(unlist, key.Public()) {
			return ledger.Refusedf("that is the server's key, with which it signs for reviewers who have signed in")
		}
		claimed, err := o.tx.Claimed()
		if err != nil {
			return err
		}
		events, err := ledger.PlanReviewers(roster, key.Public(), list, unlist, claimed)
		if err != nil {
			return err
		}
		return o.append(events, "")
	})
}

// publicKeys reads a public key, or a file of them. Its errors do not repeat what was
// given, which may be a private key.
func (l *Ledger) publicKeys(given string) (keys []pubkey.Key, _ error) {
	if l.host == nil { // a server reads no file on a caller's word
		if data, err := os.ReadFile(l.abs(given)); err == nil {
			given = string(data)
		}
	}
	for line := range strings.Lines(strings.TrimPrefix(given, "\uFEFF")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, err := pubkey.Parse(line)
		if err != nil {
			keys = nil
			break
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, ledger.Invalidf("that is neither a public SSH key nor a file of only such keys; name a file like id_ed25519.pub")
	}
	return keys, nil
}

// reviewerKey returns the key with which the caller would sign, or nil. The clone's own
// is none, because any agent here can read it. A server signs for those who have signed in.
func (l *Ledger) reviewerKey() (signer.Signer, error) {
	if l.host != nil {
		return l.host.Reviewer, nil
	}
	key, err := l.signer()
	if _, theirs := key.(signer.SSH); err != nil || !theirs {
		return nil, err
	}
	return key, nil
}

// vouch names the caller's key in those of a person's events that need a reviewer's
// signature, and returns what signs them. From a person who is no reviewer they are an
// agent's, or are refused if they could mean nothing as an agent's.
func (o *op) vouch(events []ledger.Event) (func(ledger.Event) ([]byte, error), error) {
	if !o.actor.Person || !slices.ContainsFunc(events, func(e ledger.Event) bool { return !e.Private }) {
		return nil, nil
	}
	roster, err := o.tx.Roster()
	if err != nil || !roster.Listed() && events[0].Op != ledger.OpReviewers {
		return nil, err
	}
	key, err := o.reviewerKey()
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
			o.note("this project lists reviewers, so what you write counts as an agent's; %s", fix)
		}
	}
	return func(e ledger.Event) ([]byte, error) { return key.Sign(o.ctx, roster.Statement(e)) }, nil
}

// weighedHistory returns an entry's events with the actors that they count as having.
func (o *op) weighedHistory(id ledger.Hash) ([]ledger.Event, error) {
	roster, err := o.tx.Roster()
	if err != nil {
		return nil, err
	}
	events, err := o.tx.History(id)
	return roster.Weighed(events), err
}
