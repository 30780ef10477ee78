package syncer

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file handles the listings of reviewers that a sync brings.

// keepWhatCounts sees to it that what counts as a person's word in this clone still does once incoming is merged.
func keepWhatCounts(tx *txn.Tx, incoming []ledger.Event) error {
	isNoListing := func(e ledger.Event) bool { return e.Op != ledger.OpReviewers }
	listings := slices.DeleteFunc(slices.Clone(incoming), isNoListing)
	if len(listings) == 0 {
		return nil
	}
	rules, err := tx.Store.Rules()
	if err != nil {
		return err
	}
	personal, err := tx.Store.Claimed()
	if err != nil {
		return err
	}
	before, after := ledger.RosterOf(rules), ledger.RosterOf(rules, listings)
	keeps := ledger.PlanKeep(before, after, personal)
	if len(keeps) > 0 {
		tx.Note("what people decided about %s still holds in this clone; elsewhere it waits for a reviewer",
			text.Count(len(keeps), "entry"))
	}
	stopsCounting := func(e ledger.Event) bool {
		return e.Op == ledger.OpPolicy && before.ByPerson(e) && !after.ByPerson(e)
	}
	if slices.ContainsFunc(rules, stopsCounting) {
		records, err := tx.Store.Records(store.Query{Kinds: ledger.Authored()})
		if err != nil {
			return err
		}
		keeps = append(keeps, ledger.PlanPolicyKeeps(records)...)
		tx.Note("for new entries, the policy of review is now the one that reviewers set")
	}
	return tx.Append(keeps, "")
}

// trustedListings returns the listings of reviewers that no incoming log may undo. A clone that has none
// takes the list that comes, but does not choose between rivals: their order is by clocks, which a forger picks.
func trustedListings(tx *txn.Tx, logs []snapshot.Log, opts Options) ([]ledger.Event, error) {
	rules, err := tx.Store.Rules()
	if err != nil {
		return nil, err
	}
	listed := ledger.RosterOf(rules).Listed()
	if listed && opts.NewReviewers {
		return nil, nil
	}
	if listed {
		return rules, nil
	}
	var rivals []ledger.Event
	for _, log := range logs {
		rivals = append(rivals, ledger.FirstListings(log.Events())...)
	}
	slices.SortFunc(rivals, ledger.Compare)
	var starters []string
	for _, first := range rivals {
		if first.Signer.Fingerprint() == opts.Trust {
			return []ledger.Event{first}, nil
		}
		starters = append(starters, first.Signer.Fingerprint())
	}
	if len(rivals) < 2 && opts.Trust == "" {
		return nil, nil
	}
	if len(rivals) == 0 {
		return nil, ledger.Refusedf("nothing was merged, since the remote has no list of reviewers; " +
			"have a teammate who has the list sync first")
	}
	return nil, ledger.Refusedf("nothing was merged: the remote has lists of reviewers started by %s, and one may be "+
		"forged; ask a teammate for the key that started yours, and run: baton sync --trust FINGERPRINT",
		strings.Join(starters, " and "))
}

// noteReviewers tells of a change to the reviewers, and of people's words that have come unconfirmed.
func noteReviewers(tx *txn.Tx, events []ledger.Event, before ledger.Roster) error {
	after, err := tx.Store.Roster()
	if err != nil {
		return err
	}
	if !slices.Equal(before.Keys, after.Keys) {
		var names []string
		for _, key := range after.Keys {
			names = append(names, key.Fingerprint())
		}
		tx.Note("the reviewers are now %s", strings.Join(names, ", "))
	}
	if after.Rivals > before.Rivals {
		tx.Note("somebody has started another list of reviewers, which has no effect here")
	}
	for _, e := range events {
		if e.Op != ledger.OpRedact || !e.Actor.Person {
			continue
		}
		r, _, err := tx.Store.Record(e.Entry)
		if err != nil {
			return err
		}
		if r.Status != ledger.Redacted && r.Pending() {
			tx.Note("no reviewer signed the redaction of %s; this clone does not send its text "+
				"until one approves or rejects that", r.Ref)
		}
	}
	return nil
}
