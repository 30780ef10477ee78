package txn

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// This file decides what a caller may see. The rule is that a subagent sees no private
// entry, and that the words of one leave the clone only if the entry does.

// IsSubagent reports whether the caller is known to be a subagent.
func (tx *Tx) IsSubagent() bool { return tx.sub || tx.CallerPreview().Role == trail.Delegated }

// SeesPrivate reports whether the caller may see private entries.
func (tx *Tx) SeesPrivate() bool { return !tx.IsSubagent() }

// MaySee reports whether the caller may see a record.
func (tx *Tx) MaySee(r ledger.Record) bool { return !r.Private || tx.SeesPrivate() }

// Visible drops the records that the caller may not see.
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
// leaves is true. leaves may be nil. A distilled entry is no secret: its words are the trail's own.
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

// Censor returns steps without the words that [Tx.PrivateTexts] gives. The trail may
// have seen the command that recorded them.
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
