// Package unshare erases the states that this clone has shared, once they are replaced or what they quote is erased.
// A state holds only parts of the trail's texts, so erasing those texts wherever they stand whole would miss it.
package unshare

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/share"
	"github.com/baton/baton/internal/ops/txn"
)

// State erases one state. From an agent that is only a request.
func State(tx *txn.Tx, r ledger.Record) error {
	events, err := ledger.PlanVerdict(r, ledger.OpRedact, tx.Actor.Person)
	if err != nil {
		return err
	}
	return tx.Append(events, r.Scope.Task())
}

// Quoting erases this clone's states that quote one of some texts, and names those of other clones.
func Quoting(tx *txn.Tx, texts []string) error {
	if len(texts) == 0 || tx.Host != nil {
		return nil
	}
	quotes := func(r ledger.Record) bool { return share.Parse(r.Entry.Why).Quotes(texts) }
	own, err := tx.Shared().Own()
	if err != nil {
		return err
	}
	for _, r := range own {
		if !quotes(r) {
			continue
		}
		if err := State(tx, r); err != nil {
			return err
		}
		if !tx.Actor.Person {
			tx.Note("the state shared with %s has some of the erased words; erase it with: baton redact %s",
				r.Entry.Branch, r.Ref)
			continue
		}
		tx.Note("the state that you shared with %s had some of those words, and is erased too; "+
			"baton sync takes it back, and baton share shares it without them", r.Entry.Branch)
	}
	others, err := tx.Shared().Others()
	for _, r := range others {
		if quotes(r) {
			tx.Note("a state shared from another clone has some of those words; "+
				"to erase that too: baton redact %s", r.Ref)
		}
	}
	return err
}

// Erased is [Quoting] for the steps that still hold an erased text. Call it before they are masked.
func Erased(tx *txn.Tx) error {
	own, err := tx.Shared().Own()
	if err != nil || len(own) == 0 {
		return err
	}
	erased, err := tx.Store.Erased()
	if err != nil {
		return err
	}
	steps, _, err := tx.Store.StepsHolding(erased)
	if err != nil {
		return err
	}
	var texts []string
	for _, s := range steps {
		for _, said := range s.Texts() {
			if erased.Holds(said) {
				texts = append(texts, said)
			}
		}
	}
	return Quoting(tx, texts)
}

// Session is [Quoting] for all that was said in the session with a number.
func Session(tx *txn.Tx, n int64) error {
	own, err := tx.Shared().Own()
	if err != nil || len(own) == 0 {
		return err
	}
	steps, err := tx.Store.Steps(n)
	if err != nil {
		return err
	}
	var texts []string
	for _, s := range steps {
		texts = append(texts, s.Said()...)
	}
	return Quoting(tx, texts)
}
