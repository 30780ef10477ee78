package everywhere

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Records returns the entries for all projects, withdrawn ones too, the newest first. They lack the
// strings that were erased in the project of tx.
func Records(tx *txn.Tx) ([]ledger.Record, error) {
	records, _, err := read(tx)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	erased, err := tx.Store.ErasedStrings()
	for i := range records {
		records[i].Entry = records[i].Entry.Masked(erased.Mask)
	}
	return records, err
}

// Censor returns steps without the words of the entries for all projects, even of those that were redacted.
// A trail holds them wherever an agent was shown a brief. It changes steps in place.
func Censor(tx *txn.Tx, steps []trail.Step) ([]trail.Step, error) {
	records, erased, err := read(tx)
	if err != nil || len(records) == 0 {
		return steps, err
	}
	var texts []string
	for _, r := range records {
		texts = append(texts, r.Entry.DistinctTexts()...)
		texts = append(texts, asBriefed(r.Entry)...)
	}
	for i, s := range steps {
		steps[i] = s.Without(texts).Masked(erased.Mask)
	}
	return steps, nil
}

// asBriefed returns the texts of e as a brief spells them.
func asBriefed(e ledger.Entry) (texts []string) {
	for _, t := range e.DistinctTexts() {
		texts = append(texts, quote.Inline(t))
	}
	return texts
}

func read(tx *txn.Tx) (records []ledger.Record, erased *erasure.Set, err error) {
	if !Exists(tx.Ledger) {
		return nil, nil, nil
	}
	dir := dirOf(tx.Ledger)
	err = store.Read(tx.Ctx, dir, func(own *store.Tx) (err error) {
		records, err = own.Records(store.Query{Kinds: []ledger.Kind{ledger.Constraint, ledger.Profile}})
		if err != nil {
			return err
		}
		erased, err = own.Erased()
		return err
	})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read your rules for all projects in %s: %w", dir, err)
	}
	// With BATON_DIR, anybody can write to that folder as to a project's.
	strays := func(r ledger.Record) bool { return r.Scope != ledger.Everywhere || r.Authority != ledger.ByUser }
	return slices.DeleteFunc(records, strays), erased, nil
}
