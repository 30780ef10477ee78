package txn

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// This file decides what a caller may see. The rule has two parts. A subagent sees no private
// entry. And the words of a private entry leave the clone only if the entry itself does.

// IsSubagent reports whether the caller is known to be a subagent.
func (tx *Tx) IsSubagent() bool { return tx.subagent || tx.CallerPreview().Role == trail.Delegated }

// SeesPrivate reports whether the caller may see private entries.
func (tx *Tx) SeesPrivate() bool { return !tx.IsSubagent() }

// MaySee reports whether the caller may see a record.
func (tx *Tx) MaySee(r ledger.Record) bool { return !r.Private || tx.SeesPrivate() }

// Visible returns the records that the caller may see. It reuses the slice, as [slices.DeleteFunc] does.
func (tx *Tx) Visible(records []ledger.Record) []ledger.Record {
	return slices.DeleteFunc(records, func(r ledger.Record) bool { return !tx.MaySee(r) })
}

// OnlyVisible narrows a query to the records that the caller may see.
func (tx *Tx) OnlyVisible(q store.Query) store.Query {
	if !tx.SeesPrivate() {
		q.Shared = true
	}
	return q
}

// PrivateTexts returns the words of the private entries of any task, except those for which
// leaves, which may be nil, says that they leave the clone. It also skips distilled entries,
// whose words came from the trail in the first place.
func (tx *Tx) PrivateTexts(leaves func(ledger.Hash) bool) ([]string, error) {
	private, err := tx.Store.Records(store.Query{Kinds: ledger.Authored(), Private: true})
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, r := range private {
		if r.Distilled || leaves != nil && leaves(r.ID) {
			continue
		}
		texts = append(texts, r.Entry.DistinctTexts()...)
	}
	return texts, nil
}

// Censor returns steps without the words that [Tx.PrivateTexts] gives. Steps can hold them,
// since the trail may include the command that recorded a private entry. It does not change steps.
func (tx *Tx) Censor(steps []trail.Step, leaves func(ledger.Hash) bool) ([]trail.Step, error) {
	texts, err := tx.PrivateTexts(leaves)
	if err != nil {
		return nil, err
	}
	censored := make([]trail.Step, len(steps))
	for i, s := range steps {
		censored[i] = s.Without(texts)
	}
	return censored, nil
}
