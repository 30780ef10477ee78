package ops

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// This file decides what a caller may see. The rule is that a subagent sees no private
// entry, and that the words of one leave the clone only if the entry does.

// isSubagent reports whether the caller is known to be a subagent.
func (o *op) isSubagent() bool { return o.sub || o.callerGlimpse().Role == trail.Delegated }

// seesPrivate reports whether the caller may see private entries.
func (o *op) seesPrivate() bool { return !o.isSubagent() }

// maySee reports whether the caller may see a record.
func (o *op) maySee(r ledger.Record) bool { return !r.Private || o.seesPrivate() }

// visible drops the records that the caller may not see.
func (o *op) visible(records []ledger.Record) []ledger.Record {
	return slices.DeleteFunc(records, func(r ledger.Record) bool { return !o.maySee(r) })
}

// onlyVisible narrows a query to the records that the caller may see.
func (o *op) onlyVisible(q store.Query) store.Query {
	if !o.seesPrivate() {
		q.Shared = true
	}
	return q
}

// privateTexts returns the words of the private entries of any task, except those for which
// leaves is true. leaves may be nil. A distilled entry is no secret: its words are the trail's own.
func (o *op) privateTexts(leaves func(ledger.Hash) bool) ([]string, error) {
	private, err := o.tx.Records(store.Query{Kinds: ledger.Authored(), Private: true})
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

// censor returns steps without the words that [op.privateTexts] gives. The trail may
// have seen the command that recorded them.
func (o *op) censor(steps []trail.Step, leaves func(ledger.Hash) bool) ([]trail.Step, error) {
	texts, err := o.privateTexts(leaves)
	if err != nil {
		return nil, err
	}
	censored := make([]trail.Step, len(steps))
	for i, s := range steps {
		censored[i] = s.Without(texts)
	}
	return censored, nil
}
