package entries

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Reviewers returns the keys that are listed. Once there are any, a shared event
// counts as a person's only if one of them signed it.
func Reviewers(ctx context.Context, l *txn.Ledger) (list []Key, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		roster, err := tx.Store.Roster()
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
// the key that [SignWith] chose. Any person may start the list, and is then on it.
func AddReviewer(ctx context.Context, l *txn.Ledger, key string) error {
	return changeReviewers(ctx, l, func(ledger.Roster) (add, remove []pubkey.Key, err error) {
		add, err = publicKeys(l, key)
		return add, nil, err
	})
}

// RemoveReviewer is the inverse of [AddReviewer], and also takes a fingerprint.
// What the key has signed stands, as far as this clone has seen it.
func RemoveReviewer(ctx context.Context, l *txn.Ledger, key string) error {
	return changeReviewers(ctx, l, func(roster ledger.Roster) (add, remove []pubkey.Key, err error) {
		var named []pubkey.Key
		if !isFingerprint(key) {
			named, err = publicKeys(l, key)
			if err != nil {
				return nil, nil, err
			}
		}
		for _, listed := range roster.Keys {
			if listed.Fingerprint() == key || slices.Contains(named, listed) {
				remove = append(remove, listed)
			}
		}
		if len(remove) == 0 {
			return nil, nil, ledger.NotFoundf("that key is not a reviewer's; baton review --reviewers lists them")
		}
		return nil, remove, nil
	})
}

// A rosterChange says which keys to add to the reviewers, and which to remove.
type rosterChange func(ledger.Roster) (add, remove []pubkey.Key, err error)

func changeReviewers(ctx context.Context, l *txn.Ledger, change rosterChange) error {
	if !l.Actor.Person {
		return ledger.NeedsPerson("change the reviewers")
	}
	if joined, _ := syncer.EffectServer(l); joined != nil {
		return ledger.Refusedf("this project's reviewers are listed by an admin of its server, at %s/reviewers",
			joined.Server.URL)
	}
	key, err := l.ReviewerKey()
	if err != nil {
		return err
	}
	if key == nil {
		return ledger.Refusedf("a reviewer signs with an SSH key; " +
			"choose yours first: baton key --ssh ~/.ssh/id_ed25519.pub")
	}
	return l.Write(ctx, func(tx *txn.Tx) error {
		roster, err := tx.Store.Roster()
		if err != nil {
			return err
		}
		unsynced, err := view.Unsynced(tx)
		if err != nil {
			return err
		}
		if unsynced {
			return ledger.Refusedf("this project may have reviewers already; run baton sync first")
		}
		add, remove, err := change(roster)
		if err != nil {
			return err
		}
		if l.Host != nil && slices.Contains(remove, key.Public()) {
			return ledger.Refusedf("that is the server's key, with which it signs for reviewers who have signed in")
		}
		claimed, err := tx.Store.Claimed()
		if err != nil {
			return err
		}
		events, err := ledger.PlanReviewers(roster, key.Public(), add, remove, claimed)
		if err != nil {
			return err
		}
		return tx.Append(events, "")
	})
}

// publicKeys reads a public key, or a file of them. Its errors do not repeat what was
// given, which may be a private key.
func publicKeys(l *txn.Ledger, given string) ([]pubkey.Key, error) {
	if l.Host == nil { // a server must not read a file that a caller names
		given = fileOrText(l, given)
	}
	notKeys := ledger.Invalidf("that is neither a public SSH key nor a file of only such keys; " +
		"name a file like id_ed25519.pub")
	var keys []pubkey.Key
	for line := range strings.Lines(strings.TrimPrefix(given, "\uFEFF")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key, err := pubkey.Parse(line)
		if err != nil {
			return nil, notKeys
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, notKeys
	}
	return keys, nil
}
